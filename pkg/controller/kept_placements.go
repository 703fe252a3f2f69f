package controller

import (
	"cmp"
	"context"
	"slices"
	"time"

	"golang.org/x/time/rate"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/tools/record"

	"github.com/karmada-guard/karmada-guard/pkg/karmada"
	"github.com/karmada-guard/karmada-guard/pkg/logging"
	"github.com/karmada-guard/karmada-guard/pkg/policy"
	"github.com/karmada-guard/karmada-guard/pkg/rules"
	"github.com/karmada-guard/karmada-guard/pkg/watch"
)

const (
	// reschedulePeriod is the least time between two requests to the scheduler for one binding.
	reschedulePeriod = 15 * time.Second
	// maxReschedules bounds them. The scheduler leaves a binding as it is if a member fits but lacks capacity.
	maxReschedules = 4
	// placementEventPeriod is half the time for which the API server keeps an Event by default.
	placementEventPeriod = 30 * time.Minute
)

// KeptPlacements looks after the bindings whose placement the guard keeps, on the leader. The scheduler does not look at one
// again by itself, so this asks it to after an unlock, and when a member is leaving. It also gives each an Event with the remedy.
type KeptPlacements struct {
	Shared
	Bindings *BindingCache
}

// keptPlacement is what one term of leadership knows of one.
type keptPlacement struct {
	lastEvent   time.Time
	reschedules int
}

// Run implements Controller. It goes on during a pause, and with the setting off, since an unjoin would otherwise hang.
func (c *KeptPlacements) Run(ctx context.Context) {
	q := watch.NewQueue[string](250*time.Millisecond, reschedulePeriod)
	c.Config.Subscribe(ctx, func() { q.Add(everyBinding) })

	var watchingBindings, watchingCauses toggle
	// isUnused is set once the setting is off, and no kept placement is left.
	var isUnused bool
	known, events := map[string]*keptPlacement{}, c.Client.Events(ctx)
	patches := rate.NewLimiter(entriesPerSecond, entriesPerSecond)
	retries := logging.RetryLogger{Log: c.Log, Failing: "cannot have a binding scheduled again", Recovered: "having bindings scheduled again"}
	q.Run(ctx, func(ctx context.Context, key string) error {
		p := c.Config.Current()
		if key == everyBinding {
			isUnused = !rules.KeepsPlacements(p) && (isUnused || c.Bindings.listed() && len(c.Bindings.all(rules.IsPlacementKept)) == 0)
			watchingBindings.set(ctx, p.OnControlPlane() && !isUnused, func(ctx context.Context) { c.Bindings.subscribe(ctx, c.Log, q.Add) })
			for _, binding := range c.Bindings.all(c.isKept) {
				q.Add(keyOf(binding.Reference()))
			}
			return nil
		}
		binding := c.Bindings.get(key, c.isKept)
		if binding == nil {
			delete(known, key)
		} else {
			known[key] = cmp.Or(known[key], &keptPlacement{})
		}
		watchingCauses.set(ctx, len(known) > 0, func(ctx context.Context) { c.subscribeToCauses(ctx, func() { q.Add(everyBinding) }) })
		if binding == nil {
			return nil
		}
		again, err := c.reconcile(ctx, p, binding, known[key], events, patches)
		if again > 0 {
			q.AddAfter(key, again)
		}
		if ctx.Err() == nil && (err != nil || q.NumRequeues(key) > 0) {
			retries.Report(err)
		}
		return err
	})
}

func (c *KeptPlacements) reconcile(
	ctx context.Context, p *policy.Policy, binding *policy.Object, kept *keptPlacement, events record.EventRecorder, patches *rate.Limiter,
) (again time.Duration, err error) {
	now := c.Client.Now()
	if !rules.MayLeaveAMember(p, binding, c.cachedState(binding)) {
		if kept.reschedules = 0; now.Sub(kept.lastEvent) >= placementEventPeriod {
			kept.lastEvent = now
			sendPlacementEvents(events, binding)
		}
		return kept.lastEvent.Add(placementEventPeriod).Sub(now), nil
	}
	asked, _ := time.Parse(time.RFC3339, binding.Binding.RescheduleTriggeredAt) // A missing one counts as long ago.
	if left := asked.Add(reschedulePeriod).Sub(now); left > 0 || kept.reschedules == maxReschedules {
		return left, nil
	}
	if err := cmp.Or(patches.Wait(ctx), c.reschedule(ctx, binding.Reference())); err != nil {
		return 0, err
	}
	kept.reschedules++
	return 0, nil
}

// isKept is false while one of the members is held, since the hold would refuse the scheduler's update.
func (c *KeptPlacements) isKept(binding *policy.Object) bool {
	isHeld := func(member string) bool { return slices.Contains(c.Config.Current().Held, member) }
	return rules.IsPlacementKept(binding) && !slices.ContainsFunc(binding.Binding.Scheduled(), isHeld)
}

// subscribeToCauses calls changed for whatever may let a kept member go, besides a change of the binding.
func (c *KeptPlacements) subscribeToCauses(ctx context.Context, changed func()) {
	cached := c.Client.Cache
	cached.Clusters.Subscribe(ctx, c.Log, func(string) { changed() })
	cached.Namespaces.Subscribe(ctx, c.Log, func(name string) {
		if namespace := cached.Namespaces.Get(name); namespace != nil && namespace.Unlocked() {
			changed()
		}
	})
	for _, unlocks := range []*watch.Informer[bool]{cached.PolicyUnlocks, cached.ClusterPolicyUnlocks} {
		unlocks.Subscribe(ctx, c.Log, func(key string) {
			if unlocks.Get(key) {
				changed()
			}
		})
	}
}

// cachedState has what the rule looks up for this binding. Admission asks the API server itself before anything leaves.
func (c *KeptPlacements) cachedState(binding *policy.Object) policy.State {
	cached := c.Client.Cache
	namespace := cmp.Or(binding.Namespace, binding.Template().Name)
	state := policy.State{Namespaces: map[string]*policy.Object{namespace: cached.Namespaces.Get(namespace)}}
	for _, member := range binding.Binding.Scheduled() {
		cluster := cached.Clusters.Get(member)
		if !cached.Clusters.Listed() || cluster != nil && !cluster.Terminating {
			state.LiveClusters = append(state.LiveClusters, member)
		}
	}
	if claimedBy := binding.ClaimedBy(); claimedBy != nil && c.isPolicyUnlocked(keyOf(claimedBy.Reference())) {
		state.UnlockedPolicies = []karmada.Reference{claimedBy.Reference()}
	}
	return state
}

func (c *KeptPlacements) reschedule(ctx context.Context, at karmada.Reference) error {
	return c.Client.PatchBinding(ctx, at, func(binding *policy.Object) ([]policy.PatchOperation, error) {
		// For any other binding, the scheduler would divide the replicas anew.
		if !rules.IsPlacementKept(binding) {
			return nil, nil
		}
		now := c.Client.Now().UTC().Format(time.RFC3339)
		return []policy.PatchOperation{policy.NewPatchOperation("add", "/spec/rescheduleTriggeredAt", now)}, nil
	})
}

// Count is nil unless the bindings are watched, and have been listed.
func (c *KeptPlacements) Count() *int {
	if !c.Bindings.listed() {
		return nil
	}
	return new(len(c.Bindings.all(c.isKept)))
}

func sendPlacementEvents(events record.EventRecorder, binding *policy.Object) {
	template := binding.Binding.Resource
	for _, about := range []*corev1.ObjectReference{
		{APIVersion: template.APIVersion, Kind: template.Kind, Namespace: template.Namespace, Name: template.Name, UID: types.UID(template.UID)},
		{APIVersion: binding.APIVersion, Kind: binding.Kind, Namespace: binding.Namespace, Name: binding.Name, UID: types.UID(binding.UID)},
	} {
		events.Event(about, corev1.EventTypeWarning, "PlacementKept", rules.DescribeKeptPlacement(binding)+"; "+rules.KeptPlacementRemedy(binding))
	}
}
