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
	"github.com/karmada-guard/karmada-guard/pkg/internal/report"
	"github.com/karmada-guard/karmada-guard/pkg/logging"
	"github.com/karmada-guard/karmada-guard/pkg/policy"
)

const (
	// writePause follows each write, and lets the informers see it.
	writePause = 250 * time.Millisecond
	// publishPause lets every replica see a new config, before the API server calls any for it.
	publishPause = 500 * time.Millisecond
	// recheckPeriod paces retries, and checks for a new certificate. A check costs no request.
	recheckPeriod = 2 * time.Second
	// A kubelet takes a minute or two to give every replica a new certificate.
	retiredCAGrace = time.Hour
)

// Keeper keeps the registration applied.
type Keeper struct {
	// Namespaces may be set before the Keeper runs. Without it, a platform's exclusions are judged by name alone.
	Namespaces interface{ Items() []*policy.Object }
	// LeaseNamespace may be set too. It is published for status.
	LeaseNamespace string

	client       *cluster.Client
	log          *slog.Logger
	mutating     *informer.Informer[*admissionv1.MutatingWebhookConfiguration]
	validating   *informer.Informer[*admissionv1.ValidatingWebhookConfiguration]
	certificates Certificates
	changed      *queue.Notifier
	repairs      *repairs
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
		repairs:      new(repairs),
		mutating:     informer.New(client.Admission.MutatingWebhookConfigurations(), cluster.Name, (*admissionv1.MutatingWebhookConfiguration).DeepCopy),
		validating:   informer.New(client.Admission.ValidatingWebhookConfigurations(), cluster.Name, (*admissionv1.ValidatingWebhookConfiguration).DeepCopy),
	}
}

func (k *Keeper) live() (r Registration, known bool) {
	known = k.mutating.Listed() && k.validating.Listed()
	return Registration{Mutating: k.mutating.Get(cluster.Name), Validating: k.validating.Get(cluster.Name)}, known
}

// Watch calls visit with the stored registration, at each change until ctx ends. Either configuration may be missing.
func (k *Keeper) Watch(ctx context.Context, visit func(stored Registration)) {
	q := queue.New[string](0, 0)
	k.changed.Subscribe(ctx, func() { q.Add(cluster.Name) })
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
	if !known || live.Mutating == nil || live.Validating == nil || len(live.clientConfigs()) == 0 || k.mutating.Err() != nil || k.validating.Err() != nil {
		return false
	}
	want := Build(p, endpoint, live.clientConfigs()[0].CABundle)
	keepExclusions(want, live, p, k.namespaces)
	return live.trusts(k.certificates.Authorities()) &&
		equality.Semantic.DeepEqual(live.Mutating.Webhooks, want.Mutating.Webhooks) &&
		equality.Semantic.DeepEqual(live.Validating.Webhooks, want.Validating.Webhooks)
}

// Follow runs on every replica. It watches the registration and adds this
// replica's CAs, and changes nothing else: its file may be newer or older
// than the leader's.
func (k *Keeper) Follow(ctx context.Context) {
	var informers sync.WaitGroup
	defer informers.Wait()
	changed := func(string) { k.Recheck() }
	informers.Go(func() { k.mutating.RunAndLog(ctx, k.log, "the mutating webhook configuration", changed) })
	informers.Go(func() { k.validating.RunAndLog(ctx, k.log, "the validating webhook configuration", changed) })

	k.maintain(ctx, "caBundle", new(repairs), func(live Registration) (Registration, revision) {
		own := k.certificates.Authorities()
		want := live
		if !live.trusts(own) {
			want = Registration{Mutating: live.Mutating.DeepCopy(), Validating: live.Validating.DeepCopy()}
			for _, client := range want.clientConfigs() {
				client.CABundle = ParseBundle(client.CABundle).Union(own).PEM()
			}
		}
		return want, revision{details: string(own.PEM())}
	})
}

// Source supplies the policy to register.
type Source interface {
	Current() *policy.Policy
	// Recall is given the stored cluster.DiscoveredAnnotation before each write,
	// so that a new leader does not drop names that it cannot look up just now.
	Recall(annotation string)
}

// publisher is a Source that judges by the published config.
type publisher interface {
	// File returns the policy of the config file. Current follows once that is published.
	File() *policy.Policy
}

// Recheck tells the Keeper that the policy has changed. It would find out within two seconds anyway.
func (k *Keeper) Recheck() { k.changed.Notify() }

// Lead runs on the leader alone, and writes the whole registration.
func (k *Keeper) Lead(ctx context.Context, source Source, endpoint Endpoint) {
	// lastNeeded outlives the configurations, so that putting them back keeps the peers' CAs.
	lastNeeded := map[string]time.Time{}
	var built Registration
	var builtFrom *policy.Policy
	leader, publishes := source.(publisher)
	k.maintain(ctx, "registration", k.repairs, func(live Registration) (Registration, revision) {
		if live.Validating != nil {
			source.Recall(live.Validating.Annotations[cluster.DiscoveredAnnotation])
		}
		p := source.Current()
		if publishes && live.Mutating != nil && p.Hash != leader.File().Hash {
			// The webhooks follow once this replica, like the others, has seen it.
			file, published := leader.File(), live.Mutating.DeepCopy()
			published.Annotations = map[string]string{HashAnnotation: file.Hash, ConfigAnnotation: publishable(file)}
			return Registration{Mutating: published}, revision{policy: file, pause: publishPause}
		}
		if p != builtFrom {
			built, builtFrom = Build(p, endpoint, nil), p
		}
		keepExclusions(built, live, p, k.namespaces)
		caBundle := retain(lastNeeded, live, k.certificates.Authorities(), time.Now()).PEM()
		for _, client := range built.clientConfigs() {
			client.CABundle = caBundle
		}
		validity := formatValidity(k.certificates.Leaf())
		built.Validating.Annotations[ValidityAnnotation] = validity
		built.Validating.Annotations[report.NamespaceAnnotation] = k.LeaseNamespace
		return built, revision{policy: p, details: validity}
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

// revision changes when the guard wants something new. A second write for the same one undoes someone else's edit.
type revision struct {
	policy  *policy.Policy
	details string
	// pause follows the write, if it is longer than writePause.
	pause time.Duration
}

// maintain stores what want returns, whenever the registration or the policy has changed.
func (k *Keeper) maintain(ctx context.Context, what string, edits *repairs, want func(live Registration) (Registration, revision)) {
	trouble := logging.Trouble{Log: k.log, Failing: "cannot write the " + what, Recovered: "the " + what + " is current again"}
	q := queue.New[string](recheckPeriod, recheckPeriod)
	k.changed.Subscribe(ctx, func() { q.Add(what) })
	var stored revision
	// Without its configurations the guard does nothing, so a fight over edits must not delay putting them back.
	deletions := new(repairs)
	q.Run(ctx, func(ctx context.Context, _ string) error {
		q.AddAfter(what, recheckPeriod)
		live, known := k.live()
		if !known {
			return nil
		}
		wanted, next := want(live)
		repairs := edits
		if live.Mutating == nil || live.Validating == nil {
			repairs = deletions
		}
		if delay := repairs.wait(time.Now()); next == stored && delay > 0 {
			q.AddAfter(what, delay)
			return nil
		}
		wrote, err := store(ctx, k.client, live, wanted)
		// A conflict means that an informer is about to change.
		if !apierrors.IsConflict(err) && ctx.Err() == nil {
			trouble.Report(err)
		}
		switch {
		case err != nil:
		case wrote && next == stored:
			repairs.made(time.Now(), live.otherWriter())
			k.log.Warn("put back the "+what, "fieldManager", live.otherWriter(), "nextRepairAfter", repairs.wait(time.Now()).Round(firstRepairDelay).String())
		case wrote:
			k.log.Info("wrote the " + what)
			fallthrough
		default:
			stored = next
		}
		if wrote {
			time.Sleep(max(writePause, next.pause))
		}
		return err
	})
}
