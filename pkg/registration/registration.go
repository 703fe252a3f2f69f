// Package registration has what the guard stores in the cluster about itself, and reads it back:
// its two webhook configurations, the leader's report, and the Events about repeated refusals.
package registration

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/karmada-guard/karmada-guard/pkg/cluster"
	"github.com/karmada-guard/karmada-guard/pkg/config"
	"github.com/karmada-guard/karmada-guard/pkg/policy"
)

const (
	// HashAnnotation says which config a webhook configuration was built from.
	HashAnnotation = "karmada-guard.io/config-hash"
	// ConfigAnnotation holds the leader's config, on the mutating configuration. Every replica judges by it.
	ConfigAnnotation = "karmada-guard.io/config"
	// LeaseAnnotation is on the validating configuration, and says where the Lease is.
	// Anyone could put a Lease of that name in a namespace of their own.
	LeaseAnnotation = "karmada-guard.io/lease-namespace"
)

// ErrNoConfig is in the error for a cluster in which no usable config is published.
var ErrNoConfig = errors.New("no config is published in this cluster")

// Registration is the pair of webhook configurations. Either is nil if it is missing.
type Registration struct {
	Mutating   *admissionv1.MutatingWebhookConfiguration
	Validating *admissionv1.ValidatingWebhookConfiguration
}

// Read gets both from the API server.
func Read(ctx context.Context, client *cluster.Client) (r Registration, err error) {
	ctx, cancel := context.WithTimeout(ctx, cluster.RequestTimeout)
	defer cancel()
	if r.Mutating, err = orNil(client.Admission.MutatingWebhookConfigurations().Get(ctx, cluster.Name, metav1.GetOptions{})); err != nil {
		return Registration{}, err
	}
	r.Validating, err = orNil(client.Admission.ValidatingWebhookConfigurations().Get(ctx, cluster.Name, metav1.GetOptions{}))
	return r, err
}

// ReadLeaseNamespace reads only the validating configuration, which the guard's own user may get.
// After an error it returns the default.
func ReadLeaseNamespace(ctx context.Context, client *cluster.Client) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, cluster.RequestTimeout)
	defer cancel()
	stored, err := orNil(client.Admission.ValidatingWebhookConfigurations().Get(ctx, cluster.Name, metav1.GetOptions{}))
	return Registration{Validating: stored}.LeaseNamespace(), err
}

func orNil[T any](stored *T, err error) (*T, error) {
	switch {
	case apierrors.IsNotFound(err):
		return nil, nil
	case err != nil:
		return nil, err
	}
	return stored, nil
}

// Cached returns what the cache holds. It is known once both have been listed.
func Cached(cache *cluster.Cache) (r Registration, known bool) {
	known = cache.Mutating.Listed() && cache.Validating.Listed()
	return Registration{Mutating: cache.Mutating.Get(cluster.Name), Validating: cache.Validating.Get(cluster.Name)}, known
}

func (r Registration) onMutating(annotation string) string {
	if r.Mutating == nil {
		return ""
	}
	return r.Mutating.Annotations[annotation]
}

func (r Registration) onValidating(annotation string) string {
	if r.Validating == nil {
		return ""
	}
	return r.Validating.Annotations[annotation]
}

// Exists is true if both do.
func (r Registration) Exists() bool { return r.Mutating != nil && r.Validating != nil }

// HasWebhooks is true if either has any.
func (r Registration) HasWebhooks() bool { return len(r.ClientConfigs()) > 0 }

// Enforcing is true if the validating one, which is written last, has webhooks.
func (r Registration) Enforcing() bool { return r.Validating != nil && len(r.Validating.Webhooks) > 0 }

// Complete is true if both exist, and are empty only for a pause.
func (r Registration) Complete() bool { return r.Exists() && (r.Enforcing() || r.Paused()) }

// AppliedByOthers is true if no guard has written the registration, as with --register=false.
func (r Registration) AppliedByOthers() bool {
	return r.Mutating != nil && r.onValidating(ValidityAnnotation) == ""
}

// LeaseNamespace is where the guard says that its Lease is, or else the default.
func (r Registration) LeaseNamespace() string {
	return cmp.Or(r.onValidating(LeaseAnnotation), metav1.NamespaceSystem)
}

// Discovered returns the value of cluster.DiscoveredAnnotation.
func (r Registration) Discovered() string { return r.onValidating(cluster.DiscoveredAnnotation) }

// Hash is that of the config that is enforced. It changes last.
func (r Registration) Hash() string { return r.onValidating(HashAnnotation) }

// Config returns the published one.
func (r Registration) Config() (*policy.Policy, error) {
	if r.Mutating == nil {
		return nil, fmt.Errorf("%w, since no guard is registered", ErrNoConfig)
	}
	settings := r.onMutating(ConfigAnnotation)
	if settings == "" {
		return nil, fmt.Errorf("%w, as by release 0.1.0", ErrNoConfig)
	}
	p, err := config.FromSettings(settings)
	if err != nil {
		return nil, fmt.Errorf("%w that this release can read (%w)", ErrNoConfig, err)
	}
	return p, nil
}

// IsFor is true if both were built from the policy's config.
// The stored hash cannot always tell, since another release may hash the same config differently.
func (r Registration) IsFor(p *policy.Policy) bool {
	if r.onMutating(HashAnnotation) != r.Hash() {
		return false
	}
	if published, err := r.Config(); err == nil {
		return published.Hash == p.Hash
	}
	return r.Hash() == p.Hash
}

// Written is when either last changed, by the API server's clock.
func (r Registration) Written() time.Time {
	return r.lastWrite(func(string) bool { return true }).Time.Time
}

// OtherWriter names the field manager that wrote last, the guard aside. One that only removes leaves no trace.
func (r Registration) OtherWriter() string {
	return r.lastWrite(func(manager string) bool { return manager != cluster.Name && r.Exists() }).Manager
}

func (r Registration) lastWrite(counts func(manager string) bool) metav1.ManagedFieldsEntry {
	var entries []metav1.ManagedFieldsEntry
	if r.Mutating != nil {
		entries = append(entries, r.Mutating.ManagedFields...)
	}
	if r.Validating != nil {
		entries = append(entries, r.Validating.ManagedFields...)
	}
	last := metav1.ManagedFieldsEntry{Manager: "unknown", Time: &metav1.Time{}}
	for _, entry := range entries {
		if counts(entry.Manager) && last.Time.Before(entry.Time) {
			last = entry
		}
	}
	return last
}
