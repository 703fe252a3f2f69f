package registration

import (
	"context"
	"maps"
	"time"

	"github.com/karmada-guard/karmada-guard/pkg/cluster"
	"github.com/karmada-guard/karmada-guard/pkg/internal/queue"
	"github.com/karmada-guard/karmada-guard/pkg/internal/report"
	"github.com/karmada-guard/karmada-guard/pkg/policy"
)

const (
	// replicaLag lets every replica see a published config, before the API server calls any for it.
	// The replicas do not know of each other, so the leader cannot ask them.
	replicaLag = 500 * time.Millisecond
	// A kubelet takes a minute or two to give every replica a new certificate.
	retiredCAGrace = time.Hour
)

// publisher is a Source that judges by the published config.
type publisher interface {
	// File returns the policy of the config file. Current follows once that is published.
	File() *policy.Policy
}

// webhooksWriter writes both webhook configurations, for one term of leadership.
type webhooksWriter struct {
	*Keeper
	source   Source
	endpoint Endpoint

	built     Registration
	builtFrom *policy.Policy
	// lastNeeded outlives the configurations, so that putting them back keeps the peers' CAs.
	lastNeeded map[string]time.Time
	stored     revision
	// Without its configurations the guard does nothing, so a fight over edits must not delay putting them back.
	deletions repairs
}

// revision changes when the guard wants something new. A second write for the same one undoes someone else's edit.
type revision struct {
	policy             *policy.Policy
	validity, caBundle string
	paused             bool
}

func (w *webhooksWriter) reconcile(ctx context.Context, live Registration) (delay time.Duration, err error) {
	if live.Validating != nil {
		w.source.Recall(live.Validating.Annotations[cluster.DiscoveredAnnotation])
	}
	p := w.source.Current()
	if leader, publishes := w.source.(publisher); publishes && live.Mutating != nil && leader.File().Hash != p.Hash {
		return w.publish(ctx, live, leader.File())
	}
	want, next := w.desired(live, p)
	_, delay, err = w.write(ctx, live, want, next)
	return delay, err
}

// publish writes only the config. The webhooks follow once this replica, like the others, has seen it.
func (w *webhooksWriter) publish(ctx context.Context, live Registration, file *policy.Policy) (time.Duration, error) {
	published := live.Mutating.DeepCopy()
	published.Annotations = map[string]string{HashAnnotation: file.Hash, ConfigAnnotation: publishable(file)}
	wrote, delay, err := w.write(ctx, live, Registration{Mutating: published}, revision{policy: file})
	if wrote {
		queue.Delay(ctx, replicaLag)
	}
	return delay, err
}

func (w *webhooksWriter) desired(live Registration, p *policy.Policy) (Registration, revision) {
	if p != w.builtFrom {
		w.built, w.builtFrom = Build(p, w.endpoint, nil), p
	}
	keepExclusions(w.built, live, p, w.namespaces)
	caBundle := retain(w.lastNeeded, live, w.certificates.Authorities(), time.Now(), w.retiredCAGrace).PEM()
	for _, client := range w.built.clientConfigs() {
		client.CABundle = caBundle
	}
	validity := formatValidity(w.certificates.Leaf())
	w.built.Validating.Annotations[ValidityAnnotation] = validity
	w.built.Validating.Annotations[report.NamespaceAnnotation] = w.LeaseNamespace
	next := revision{policy: p, validity: validity, caBundle: string(caBundle), paused: live.paused()}
	if next.paused {
		return w.built.emptied(), next
	}
	return w.built, next
}

// write returns a delay, and writes nothing, if it is too soon for another repair.
func (w *webhooksWriter) write(ctx context.Context, live, want Registration, next revision) (wrote bool, delay time.Duration, err error) {
	isRepair, repairs := next == w.stored, w.repairs
	if !live.complete() {
		repairs = &w.deletions
	}
	if delay := repairs.wait(time.Now()); isRepair && delay > 0 {
		return false, delay, nil
	}
	if wrote, err = store(ctx, w.client, live, want); err != nil {
		return wrote, 0, err
	}
	w.stored = next
	switch {
	case wrote && isRepair:
		repairs.made(time.Now(), live.otherWriter())
		nextRepair := repairs.wait(time.Now()).Round(firstRepairDelay)
		w.log.Warn("put back the registration", "fieldManager", live.otherWriter(), "nextRepairAfter", nextRepair.String())
	case wrote:
		w.log.Info("wrote the registration")
	}
	return wrote, 0, nil
}

// retain returns the leader's own CAs, and any other for a grace period.
func retain(lastNeeded map[string]time.Time, live Registration, own Bundle, now time.Time, grace time.Duration) Bundle {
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
		if now.Sub(at) < grace {
			kept[der] = true
		} else {
			// A peer that still needs it adds it again, which starts another grace period.
			delete(lastNeeded, der)
		}
	}
	return kept
}
