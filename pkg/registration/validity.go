package registration

import (
	"crypto/x509"
	"strings"
	"time"
)

// ValidityAnnotation publishes the life of the leader's certificate, for those who cannot reach the guard.
const ValidityAnnotation = "karmada-guard.io/certificate-validity"

// FormatValidity returns the value of ValidityAnnotation.
func FormatValidity(leaf *x509.Certificate) string {
	return leaf.NotBefore.UTC().Format(time.RFC3339) + "/" + leaf.NotAfter.UTC().Format(time.RFC3339)
}

// OverdueRemedy is what to do when Certificate says so.
const OverdueRemedy = "the guard's certificate is expiring, and its renewal is overdue; look at its cert-manager Certificate"

// Certificate tells when the leader's expires. Only a guard that registers itself publishes that.
func (r Registration) Certificate(now time.Time) (expiry time.Time, overdue bool) {
	const maxNotice = 14 * 24 * time.Hour
	first, last, _ := strings.Cut(r.onValidating(ValidityAnnotation), "/")
	from, fromErr := time.Parse(time.RFC3339, first)
	until, untilErr := time.Parse(time.RFC3339, last)
	if fromErr != nil || untilErr != nil {
		return time.Time{}, false
	}
	// cert-manager renews with a third of the life left.
	return until, until.Sub(now) < min(until.Sub(from)/6, maxNotice)
}
