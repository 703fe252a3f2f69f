package registration

import (
	"context"
	"crypto/x509"
	"log/slog"
	"maps"
	"sync"
	"time"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/karmada-guard/karmada-guard/pkg/cluster"
	"github.com/karmada-guard/karmada-guard/pkg/internal/informer"
	"github.com/karmada-guard/karmada-guard/pkg/internal/queue"
	"github.com/karmada-guard/karmada-guard/pkg/logging"
	"github.com/karmada-guard/karmada-guard/pkg/policy"
)

const (
	// writePause follows each write, and lets the informers see it.
	writePause = 250 * time.Millisecond
	// recheckPeriod paces retries, and checks for a new certificate. A check costs no request.
	recheckPeriod = 2 * time.Second
	// A kubelet takes a minute or two to give every replica a new certificate.
	retiredCAGrace = time.Hour
)

// Keeper keeps the registration applied.
type Keeper struct {
	client       *cluster.Client
	log          *slog.Logger
	mutating     *informer.Informer[*admissionv1.MutatingWebhookConfiguration]
	validating   *informer.Informer[*admissionv1.ValidatingWebhookConfiguration]
	certificates Certificates
	changed      *queue.Notifier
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
		client:       client,
		log:          log,
		certificates: certificates,
		changed:      new(queue.Notifier),
		mutating:     informer.New(client.Admission.MutatingWebhookConfigurations(), cluster.Name, (*admissionv1.MutatingWebhookConfiguration).DeepCopy),
		validating:   informer.New(client.Admission.ValidatingWebhookConfigurations(), cluster.Name, (*admissionv1.ValidatingWebhookConfiguration).DeepCopy),
	}
}

func (k *Keeper) live() (r Registration, known bool) {
	known = k.mutating.Listed() && k.validating.Listed()
	return Registration{Mutating: k.mutating.Get(cluster.Name), Validating: k.validating.Get(cluster.Name)}, known
}

// Trusts reports whether the API server is known to accept certificates from these CAs.
func (k *Keeper) Trusts(authorities Bundle) bool {
	live, known := k.live()
	return known && live.trusts(authorities)
}

// InSync reports whether the stored webhooks are the ones for this policy, and trust this replica.
func (k *Keeper) InSync(p *policy.Policy, endpoint Endpoint) bool {
	live, known := k.live()
	if !known || live.Mutating == nil || live.Validating == nil || len(live.clientConfigs()) == 0 {
		return false
	}
	want := Build(p, endpoint, live.clientConfigs()[0].CABundle)
	return live.trusts(k.certificates.Authorities()) &&
		equality.Semantic.DeepEqual(live.Mutating.Webhooks, want.Mutating.Webhooks) &&
		equality.Semantic.DeepEqual(live.Validating.Webhooks, want.Validating.Webhooks)
}

// Follow runs on every replica. It watches the registration and adds this
// replica's CAs, and changes nothing else: its config may be newer or older
// than the leader's.
func (k *Keeper) Follow(ctx context.Context) {
	var informers sync.WaitGroup
	defer informers.Wait()
	changed := func(string) { k.Recheck() }
	informers.Go(func() { k.mutating.RunAndLog(ctx, k.log, "the mutating webhook configuration", changed) })
	informers.Go(func() { k.validating.RunAndLog(ctx, k.log, "the validating webhook configuration", changed) })

	k.maintain(ctx, "caBundle", func(live Registration) Registration {
		own := k.certificates.Authorities()
		if live.trusts(own) {
			return live
		}
		want := Registration{Mutating: live.Mutating.DeepCopy(), Validating: live.Validating.DeepCopy()}
		for _, client := range want.clientConfigs() {
			client.CABundle = ParseBundle(client.CABundle).Union(own).PEM()
		}
		return want
	})
}

// Source supplies the policy to register.
type Source interface {
	Current() *policy.Policy
	// Recall is given the stored cluster.DiscoveredAnnotation before each write,
	// so that a new leader does not drop names that it cannot look up just now.
	Recall(annotation string)
}

// Recheck tells the Keeper that the policy has changed. It would find out within two seconds anyway.
func (k *Keeper) Recheck() { k.changed.Notify() }

// Lead runs on the leader alone, and writes the whole registration.
func (k *Keeper) Lead(ctx context.Context, source Source, endpoint Endpoint) {
	// lastNeeded outlives the configurations, so that putting them back keeps the peers' CAs.
	lastNeeded := map[string]time.Time{}
	var built Registration
	var builtFrom *policy.Policy
	k.maintain(ctx, "registration", func(live Registration) Registration {
		if live.Validating != nil {
			source.Recall(live.Validating.Annotations[cluster.DiscoveredAnnotation])
		}
		if p := source.Current(); p != builtFrom {
			built, builtFrom = Build(p, endpoint, nil), p
		}
		caBundle := retain(lastNeeded, live, k.certificates.Authorities(), time.Now()).PEM()
		for _, client := range built.clientConfigs() {
			client.CABundle = caBundle
		}
		built.Validating.Annotations[ValidityAnnotation] = formatValidity(k.certificates.Leaf())
		return built
	})
}

// retain returns the leader's own CAs, and any other for a grace period.
func retain(lastNeeded map[string]time.Time, live Registration, own Bundle, now time.Time) Bundle {
	published := Bundle{}
	for _, client := range live.clientConfigs() {
		maps.Copy(published, ParseBundle(client.CABundle))
	}
	for der := range published.Union(own) {
		if _, seen := lastNeeded[der]; !seen || own[der] {
			lastNeeded[der] = now
		}
	}
	kept := Bundle{}
	for der, at := range lastNeeded {
		if now.Sub(at) < retiredCAGrace {
			kept[der] = true
		} else {
			// A peer that still needs it adds it again, which starts another grace period.
			delete(lastNeeded, der)
		}
	}
	return kept
}

// maintain stores what want returns, whenever the registration or the policy has changed.
func (k *Keeper) maintain(ctx context.Context, what string, want func(live Registration) Registration) {
	trouble := logging.Trouble{Log: k.log, Failing: "cannot write the " + what, Recovered: "the " + what + " is current again"}
	q := queue.New[string](recheckPeriod, recheckPeriod)
	k.changed.Subscribe(ctx, func() { q.Add(what) })
	q.Run(ctx, func(ctx context.Context, _ string) error {
		q.AddAfter(what, recheckPeriod)
		live, known := k.live()
		if !known {
			return nil
		}
		wrote, err := store(ctx, k.client, live, want(live))
		// A conflict means that an informer is about to change.
		if !apierrors.IsConflict(err) && ctx.Err() == nil {
			trouble.Report(err)
		}
		if wrote && err == nil {
			k.log.Info("wrote the " + what)
		}
		if wrote {
			time.Sleep(writePause)
		}
		return err
	})
}
