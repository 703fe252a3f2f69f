// Package published reads what a guard has stored in its webhook configurations.
package published

import (
	"context"
	"errors"
	"fmt"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/karmada-guard/karmada-guard/pkg/cluster"
	"github.com/karmada-guard/karmada-guard/pkg/config"
	"github.com/karmada-guard/karmada-guard/pkg/policy"
	"github.com/karmada-guard/karmada-guard/pkg/registration"
)

// ErrNoConfig is in the error for a cluster in which no usable config is published.
var ErrNoConfig = errors.New("no config is published in this cluster")

// Registration holds the annotations of each configuration. They are nil for one that is missing.
type Registration struct {
	Mutating, Validating map[string]string
	// Webhooks counts those of both. Enforcing is true if the validating one, which is written last, has any.
	Webhooks  int
	Enforcing bool
	// Written is when either last changed, and ReadAt when they were read, both by the API server's clock.
	Written, ReadAt time.Time
}

// Read gets both configurations.
func Read(ctx context.Context, client *cluster.Client) (r Registration, err error) {
	ctx, cancel := context.WithTimeout(ctx, cluster.RequestTimeout)
	defer cancel()
	annotations := func(stored metav1.Object, getErr error) map[string]string {
		if getErr == nil {
			for _, entry := range stored.GetManagedFields() {
				if entry.Time != nil && entry.Time.After(r.Written) {
					r.Written = entry.Time.Time
				}
			}
			return labels.Merge(stored.GetAnnotations(), nil)
		}
		if err == nil && !apierrors.IsNotFound(getErr) {
			err = getErr
		}
		return nil
	}
	mutating, mutatingErr := client.Admission.MutatingWebhookConfigurations().Get(ctx, cluster.Name, metav1.GetOptions{})
	validating, validatingErr := client.Admission.ValidatingWebhookConfigurations().Get(ctx, cluster.Name, metav1.GetOptions{})
	r.Mutating, r.Validating = annotations(mutating, mutatingErr), annotations(validating, validatingErr)
	if mutatingErr == nil {
		r.Webhooks += len(mutating.Webhooks)
	}
	if validatingErr == nil {
		r.Webhooks += len(validating.Webhooks)
		r.Enforcing = len(validating.Webhooks) > 0
	}
	r.ReadAt = client.Now()
	return r, err
}

// Complete is true if both configurations exist, and are empty only for a pause.
func (r Registration) Complete() bool {
	return r.Mutating != nil && r.Validating != nil && (r.Enforcing || r.Paused())
}

// Paused is true from pause until resume.
func (r Registration) Paused() bool { return registration.IsPaused(r.Validating) }

// PausedRemedy ends a pause.
const PausedRemedy = "when the emergency is over, run: karmada-guard resume"

// AppliedByOthers is true if no guard has written the registration, as with --register=false.
func (r Registration) AppliedByOthers() bool {
	return r.Mutating != nil && r.Validating[registration.ValidityAnnotation] == ""
}

// Hash is that of the config that is enforced. It changes last.
func (r Registration) Hash() string { return r.Validating[registration.HashAnnotation] }

// IsFor is true if both configurations were built from the policy's config.
// The stored hash cannot always tell, since another release may hash the same config differently.
func (r Registration) IsFor(p *policy.Policy) bool {
	if r.Mutating[registration.HashAnnotation] != r.Hash() {
		return false
	}
	if published, err := r.Config(); err == nil {
		return published.Hash == p.Hash
	}
	return r.Hash() == p.Hash
}

// Config returns the published one.
func (r Registration) Config() (*policy.Policy, error) {
	if r.Mutating == nil {
		return nil, fmt.Errorf("%w, since no guard is registered", ErrNoConfig)
	}
	settings := r.Mutating[registration.ConfigAnnotation]
	if settings == "" {
		return nil, fmt.Errorf("%w, as by release 0.1.0", ErrNoConfig)
	}
	p, err := config.FromSettings(settings)
	if err != nil {
		return nil, fmt.Errorf("%w that this release can read (%w)", ErrNoConfig, err)
	}
	return p, nil
}

// OverdueRemedy is what to do when Certificate says so.
const OverdueRemedy = "the guard's certificate is expiring, and its renewal is overdue; look at its cert-manager Certificate"

// Certificate tells when the leader's expires. Only a guard that registers itself publishes that.
func (r Registration) Certificate() (expiry time.Time, overdue bool) {
	const maxNotice = 14 * 24 * time.Hour
	from, until, err := registration.ParseValidity(r.Validating[registration.ValidityAnnotation])
	if err != nil {
		return time.Time{}, false
	}
	// cert-manager renews with a third of the life left.
	return until, until.Sub(r.ReadAt) < min(until.Sub(from)/6, maxNotice)
}
