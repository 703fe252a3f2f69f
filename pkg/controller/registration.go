package controller

import (
	"context"
	"crypto/x509"
	"time"

	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/karmada-guard/karmada-guard/pkg/logging"
	"github.com/karmada-guard/karmada-guard/pkg/registration"
	"github.com/karmada-guard/karmada-guard/pkg/watch"
)

const (
	// recheckPeriod paces retries, and checks for a new certificate. A check costs no request.
	recheckPeriod = 2 * time.Second
	// A kubelet takes a minute or two to give every replica a new certificate.
	retiredCAGrace = time.Hour
)

// Certificates are a replica's own.
type Certificates interface {
	// Authorities returns the CAs that it needs the API server to trust.
	Authorities() registration.Bundle
	Leaf() *x509.Certificate
}

// Registration writes the two webhook configurations, on the leader.
type Registration struct {
	Shared
	endpoint       registration.Endpoint
	certificates   Certificates
	leaseNamespace string
	retiredCAGrace time.Duration
	edits          *repairs
}

// NewRegistration publishes the Lease's namespace too, for the commands.
func NewRegistration(shared Shared, endpoint registration.Endpoint, certificates Certificates, leaseNamespace string) *Registration {
	return &Registration{
		Shared: shared, endpoint: endpoint, certificates: certificates, leaseNamespace: leaseNamespace,
		retiredCAGrace: retiredCAGrace, edits: newRepairs(),
	}
}

// Run implements Controller.
func (c *Registration) Run(ctx context.Context) {
	// The namespaces show whether a platform's edit of a namespaceSelector is harmless.
	c.Client.Cache.Namespaces.Subscribe(ctx, c.Log, func(string) {})
	writer := &registrationWriter{Registration: c, lastNeeded: map[string]time.Time{}, deletions: newRepairs()}
	c.followRegistration(ctx, "registration", writer.reconcile)
}

// InSync is true, on any replica, if the stored webhooks are those that it would write, and trust it.
func (c *Registration) InSync() bool {
	p, cache := c.Config.Current(), c.Client.Cache
	live, _ := registration.Cached(cache)
	isCurrent := cache.Mutating.Err() == nil && cache.Validating.Err() == nil
	if !isCurrent || !live.Exists() || !live.HasWebhooks() || p.Hash != c.Config.File().Hash {
		return false
	}
	want := registration.Build(p, c.endpoint, live.ClientConfigs()[0].CABundle)
	registration.KeepExclusions(want, live, p, cache.Namespaces.Items)
	return live.Trusts(c.certificates.Authorities()) &&
		equality.Semantic.DeepEqual(live.Mutating.Webhooks, want.Mutating.Webhooks) &&
		equality.Semantic.DeepEqual(live.Validating.Webhooks, want.Validating.Webhooks)
}

// CompetingWriter names the field manager that keeps editing the webhook configurations, if one does.
func (c *Registration) CompetingWriter() string { return c.edits.competingWriter(time.Now()) }

// followRegistration reconciles whenever the registration or the config has changed.
// reconcile returns a delay if it has put off a repair.
func (s Shared) followRegistration(
	ctx context.Context, what string, reconcile func(context.Context, registration.Registration) (time.Duration, error),
) {
	retries := logging.RetryLogger{Log: s.Log, Failing: "cannot write the " + what, Recovered: "the " + what + " is current again"}
	q := watch.NewQueue[string](recheckPeriod, recheckPeriod)
	s.Client.Cache.Mutating.Subscribe(ctx, s.Log, func(string) { q.Add(what) })
	s.Client.Cache.Validating.Subscribe(ctx, s.Log, func(string) { q.Add(what) })
	s.Config.Subscribe(ctx, func() { q.Add(what) })
	q.Run(ctx, func(ctx context.Context, _ string) error {
		q.AddAfter(what, recheckPeriod)
		live, known := registration.Cached(s.Client.Cache)
		if !known {
			return nil
		}
		delay, err := reconcile(ctx, live)
		switch {
		case delay > 0:
			q.AddAfter(what, delay)
		// A conflict means that the cache is about to change.
		case !apierrors.IsConflict(err) && ctx.Err() == nil:
			retries.Report(err)
		}
		return err
	})
}
