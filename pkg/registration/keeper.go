package registration

import (
	"context"
	"crypto/x509"
	"log/slog"
	"time"

	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/karmada-guard/karmada-guard/pkg/cluster"
	"github.com/karmada-guard/karmada-guard/pkg/internal/queue"
	"github.com/karmada-guard/karmada-guard/pkg/logging"
	"github.com/karmada-guard/karmada-guard/pkg/policy"
)

// recheckPeriod paces retries, and checks for a new certificate. A check costs no request.
const recheckPeriod = 2 * time.Second

// Keeper keeps the registration applied.
type Keeper struct {
	// Namespaces may be set before the Keeper runs. Without it, a platform's exclusions are judged by name alone.
	Namespaces interface{ Items() []*policy.Object }
	// LeaseNamespace may be set too. It is published for status.
	LeaseNamespace string

	client         *cluster.Client
	log            *slog.Logger
	certificates   Certificates
	rechecks       *queue.Notifier
	repairs        *repairs
	retiredCAGrace time.Duration
}

// Certificates are a replica's own.
type Certificates interface {
	// Authorities returns the CAs that it needs the API server to trust.
	Authorities() Bundle
	Leaf() *x509.Certificate
}

// NewKeeper returns a Keeper that does nothing until it is run.
func NewKeeper(client *cluster.Client, log *slog.Logger, certificates Certificates) *Keeper {
	return &Keeper{
		client:         client,
		log:            log,
		certificates:   certificates,
		rechecks:       new(queue.Notifier),
		repairs:        new(repairs),
		retiredCAGrace: retiredCAGrace,
	}
}

// live returns what the cache holds. It is known once both configurations have been listed.
func (k *Keeper) live() (r Registration, known bool) {
	mutating, validating := k.client.Cache.Mutating.Current(), k.client.Cache.Validating.Current()
	known = mutating.Listed() && validating.Listed()
	return Registration{Mutating: mutating.Get(cluster.Name), Validating: validating.Get(cluster.Name)}, known
}

func (k *Keeper) subscribe(ctx context.Context, enqueue func()) {
	k.client.Cache.Mutating.Subscribe(ctx, k.log, func(string) { enqueue() })
	k.client.Cache.Validating.Subscribe(ctx, k.log, func(string) { enqueue() })
	k.rechecks.Subscribe(ctx, enqueue)
}

// Watch calls visit with the stored registration, at each change until ctx ends. Either configuration may be missing.
func (k *Keeper) Watch(ctx context.Context, visit func(stored Registration)) {
	q := queue.New[string](0, 0)
	k.subscribe(ctx, func() { q.Add(cluster.Name) })
	q.Run(ctx, func(context.Context, string) error {
		if live, known := k.live(); known {
			visit(live)
		}
		return nil
	})
}

// Rival names the field manager that keeps editing the registration, if one does.
func (k *Keeper) Rival() string { return k.repairs.rival(time.Now()) }

func (k *Keeper) namespaces() []*policy.Object {
	if k.Namespaces == nil {
		return nil
	}
	return k.Namespaces.Items()
}

// Trusts reports whether the API server is known to accept certificates from these CAs.
func (k *Keeper) Trusts(authorities Bundle) bool {
	live, known := k.live()
	return known && live.trusts(authorities)
}

// InSync reports whether the stored webhooks are the ones for this policy, and trust this replica.
func (k *Keeper) InSync(p *policy.Policy, endpoint Endpoint) bool {
	live, known := k.live()
	watching := k.client.Cache.Mutating.Current().Err() == nil && k.client.Cache.Validating.Current().Err() == nil
	if !known || !watching || !live.complete() || len(live.clientConfigs()) == 0 {
		return false
	}
	want := Build(p, endpoint, live.clientConfigs()[0].CABundle)
	keepExclusions(want, live, p, k.namespaces)
	return live.trusts(k.certificates.Authorities()) &&
		equality.Semantic.DeepEqual(live.Mutating.Webhooks, want.Mutating.Webhooks) &&
		equality.Semantic.DeepEqual(live.Validating.Webhooks, want.Validating.Webhooks)
}

// Follow runs on every replica. It adds this replica's CAs to the registration,
// and changes nothing else: its file may be newer or older than the leader's.
func (k *Keeper) Follow(ctx context.Context) {
	writer := &caBundleWriter{Keeper: k}
	k.run(ctx, "caBundle", writer.reconcile)
}

// Source supplies the policy to register.
type Source interface {
	Current() *policy.Policy
	// Recall is given the stored cluster.DiscoveredAnnotation before each write,
	// so that a new leader does not drop names that it cannot look up just now.
	Recall(annotation string)
}

// Recheck tells the Keeper that the policy has changed. It would find out within two seconds anyway.
func (k *Keeper) Recheck() { k.rechecks.Notify() }

// Lead runs on the leader alone, and writes the whole registration.
func (k *Keeper) Lead(ctx context.Context, source Source, endpoint Endpoint) {
	writer := &webhooksWriter{Keeper: k, source: source, endpoint: endpoint, lastNeeded: map[string]time.Time{}}
	k.run(ctx, "registration", writer.reconcile)
}

// run reconciles whenever the registration or the policy has changed. reconcile returns a delay if it has put off a repair.
func (k *Keeper) run(ctx context.Context, what string, reconcile func(context.Context, Registration) (time.Duration, error)) {
	retries := logging.RetryLogger{Log: k.log, Failing: "cannot write the " + what, Recovered: "the " + what + " is current again"}
	q := queue.New[string](recheckPeriod, recheckPeriod)
	k.subscribe(ctx, func() { q.Add(what) })
	q.Run(ctx, func(ctx context.Context, _ string) error {
		q.AddAfter(what, recheckPeriod)
		live, known := k.live()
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
