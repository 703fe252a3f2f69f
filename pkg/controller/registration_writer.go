package controller

import (
	"context"
	"maps"
	"time"

	"github.com/karmada-guard/karmada-guard/pkg/policy"
	"github.com/karmada-guard/karmada-guard/pkg/registration"
	"github.com/karmada-guard/karmada-guard/pkg/watch"
)

// replicaLag lets every replica see a published config, before the API server calls any for it.
// The replicas do not know of each other, so the leader cannot ask them.
const replicaLag = 500 * time.Millisecond

// registrationWriter holds what one term of leadership knows.
type registrationWriter struct {
	*Registration

	built     registration.Registration
	builtFrom *policy.Policy
	// lastNeeded outlives the configurations, so that putting them back keeps the peers' CAs.
	lastNeeded map[string]time.Time
	stored     revision
	// Without its configurations the guard does nothing, so someone's repeated edits must not delay putting them back.
	deletions *repairs
}

// revision changes when the guard wants something new. A second write for the same one undoes someone else's edit.
type revision struct {
	policy             *policy.Policy
	validity, caBundle string
	paused             bool
}

func (w *registrationWriter) reconcile(ctx context.Context, live registration.Registration) (delay time.Duration, err error) {
	if live.Validating != nil {
		// A new leader must not drop names that it cannot look up just now.
		w.Config.recall(live.Discovered())
	}
	p := w.Config.Current()
	if file := w.Config.File(); live.Mutating != nil && file.Hash != p.Hash {
		return w.publish(ctx, live, file)
	}
	want, next := w.desired(live, p)
	_, delay, err = w.write(ctx, live, want, next)
	return delay, err
}

// publish writes only the config. The webhooks follow once this replica, like the others, has seen it.
func (w *registrationWriter) publish(ctx context.Context, live registration.Registration, file *policy.Policy) (time.Duration, error) {
	published := live.Mutating.DeepCopy()
	published.Annotations = map[string]string{registration.HashAnnotation: file.Hash, registration.ConfigAnnotation: registration.Publishable(file)}
	wrote, delay, err := w.write(ctx, live, registration.Registration{Mutating: published}, revision{policy: file})
	if wrote {
		watch.Delay(ctx, replicaLag)
	}
	return delay, err
}

func (w *registrationWriter) desired(live registration.Registration, p *policy.Policy) (registration.Registration, revision) {
	if p != w.builtFrom {
		w.built, w.builtFrom = registration.Build(p, w.endpoint, nil), p
	}
	registration.KeepExclusions(w.built, live, p, w.Client.Cache.Namespaces.Items)
	caBundle := registration.FormatBundle(retain(w.lastNeeded, live, w.certificates.Authorities(), time.Now(), w.retiredCAGrace))
	for _, client := range w.built.ClientConfigs() {
		client.CABundle = caBundle
	}
	validity := registration.FormatValidity(w.certificates.Leaf())
	w.built.Validating.Annotations[registration.ValidityAnnotation] = validity
	w.built.Validating.Annotations[registration.LeaseAnnotation] = w.leaseNamespace
	next := revision{policy: p, validity: validity, caBundle: string(caBundle), paused: live.Paused()}
	if next.paused {
		return w.built.Emptied(), next
	}
	return w.built, next
}

// write returns a delay, and writes nothing, if it is too soon for another repair.
func (w *registrationWriter) write(ctx context.Context, live, want registration.Registration, next revision) (wrote bool, delay time.Duration, err error) {
	isRepair, repairs := next == w.stored, w.edits
	if !live.Exists() {
		repairs = w.deletions
	}
	if delay := repairs.wait(time.Now()); isRepair && delay > 0 {
		return false, delay, nil
	}
	if wrote, err = registration.Store(ctx, w.Client, live, want); err != nil {
		return wrote, 0, err
	}
	w.stored = next
	switch {
	case wrote && isRepair:
		repairs.made(time.Now(), live.OtherWriter())
		nextRepair := repairs.wait(time.Now()).Round(firstRepairDelay)
		w.Log.Warn("put back the registration", "fieldManager", live.OtherWriter(), "nextRepairAfter", nextRepair.String())
	case wrote:
		w.Log.Info("wrote the registration")
	}
	return wrote, 0, nil
}

// retain returns the leader's own CAs, and any other for a grace period.
func retain(lastNeeded map[string]time.Time, live registration.Registration, own registration.Bundle, now time.Time, grace time.Duration) registration.Bundle {
	published := registration.Bundle{}
	for _, client := range live.ClientConfigs() {
		maps.Copy(published, registration.ParseBundle(client.CABundle))
	}
	for der := range published.Union(own) {
		if _, seen := lastNeeded[der]; !seen || own.Has(der) {
			lastNeeded[der] = now
		}
	}
	kept := registration.Bundle{}
	for der, at := range lastNeeded {
		if now.Sub(at) < grace {
			kept.Insert(der)
		} else {
			// A peer that still needs it adds it again, which starts another grace period.
			delete(lastNeeded, der)
		}
	}
	return kept
}
