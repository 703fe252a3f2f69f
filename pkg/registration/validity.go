package registration

import (
	"crypto/x509"
	"strings"
	"time"
)

// ValidityAnnotation publishes the life of the leader's certificate, for those who cannot reach the guard.
const ValidityAnnotation = "karmada-guard.io/certificate-validity"

func formatValidity(leaf *x509.Certificate) string {
	return leaf.NotBefore.UTC().Format(time.RFC3339) + "/" + leaf.NotAfter.UTC().Format(time.RFC3339)
}

// ParseValidity reads a ValidityAnnotation.
func ParseValidity(annotation string) (from, until time.Time, err error) {
	first, last, _ := strings.Cut(annotation, "/")
	if from, err = time.Parse(time.RFC3339, first); err == nil {
		until, err = time.Parse(time.RFC3339, last)
	}
	return from, until, err
}
