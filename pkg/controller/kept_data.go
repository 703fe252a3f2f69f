package controller

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"golang.org/x/time/rate"

	"github.com/karmada-guard/karmada-guard/pkg/cluster"
	"github.com/karmada-guard/karmada-guard/pkg/karmada"
	"github.com/karmada-guard/karmada-guard/pkg/logging"
	"github.com/karmada-guard/karmada-guard/pkg/policy"
	"github.com/karmada-guard/karmada-guard/pkg/rules"
	"github.com/karmada-guard/karmada-guard/pkg/watch"
)

// entriesPerSecond bounds the patches. Each makes Karmada render the binding's Works again.
const entriesPerSecond = 40

// KeptData keeps the guard's entry in each data binding as it should be, on the leader. It lists the members that
// admission has missed, notes since when each copy is kept, and takes out the members that have left the fleet.
// With protection.keepData off, it takes out all but the kept copies.
type KeptData struct {
	Shared
	Bindings *BindingCache
}

// everyBinding is the key for a new config, a new list, or a member that has left.
const everyBinding = ""

// Run implements Controller.
func (c *KeptData) Run(ctx context.Context) {
	q := watch.NewQueue[string](250*time.Millisecond, time.Minute)
	c.Config.Subscribe(ctx, func() { q.Add(everyBinding) })
	namespaces := c.Client.Cache.Namespaces
	namespaces.Subscribe(ctx, c.Log, func(name string) {
		if name == "" || strings.HasPrefix(name, karmada.ExecutionPrefix) && namespaces.Get(name) == nil {
			q.Add(everyBinding)
		}
	})

	changed := func(key string) {
		if key == everyBinding || c.Bindings.get(key, mayBeData) != nil {
			q.Add(key)
		}
		// A dependency does not change when the binding that requires it drops a setting.
		if c.Bindings.namespaced.Count(key) > 0 {
			q.Add(everyBinding)
		}
	}

	var watching toggle
	// isUnused is set once the setting is off, and no entry is left.
	var isUnused bool
	patches := rate.NewLimiter(entriesPerSecond, entriesPerSecond)
	retries := logging.RetryLogger{Log: c.Log, Failing: "cannot update what a binding keeps", Recovered: "updating what bindings keep again"}
	q.Run(ctx, func(ctx context.Context, key string) error {
		p := c.Config.Current()
		if key == everyBinding {
			isUnused = !p.Protection.KeepData && (isUnused || c.Bindings.hasNoEntry())
			watching.set(ctx, p.OnControlPlane() && !isUnused, func(ctx context.Context) { c.Bindings.subscribe(ctx, c.Log, changed) })
			for _, binding := range c.Bindings.all(mayBeData) {
				q.Add(keyOf(binding.Reference()))
			}
			return nil
		}
		// The end of a pause queues every binding again.
		binding := c.Bindings.get(key, mayBeData)
		if c.Config.Paused() || binding == nil || !c.mayNeedPatch(p, binding) {
			return nil
		}
		err := cmp.Or(patches.Wait(ctx), c.reconcile(ctx, p, binding.Reference()))
		if ctx.Err() == nil {
			retries.Report(err)
		}
		return err
	})
}

// mayNeedPatch goes by the cache alone.
func (c *KeptData) mayNeedPatch(p *policy.Policy, binding *policy.Object) bool {
	namespaces := c.Client.Cache.Namespaces
	hasLeft := func(member string) bool {
		return namespaces.Listed() && namespaces.Get(karmada.ExecutionPrefix+member) == nil
	}
	read := func(at karmada.Reference) *policy.Object { return c.Bindings.namespaced.Get(keyOf(at)).object }
	return len(c.patchFor(p, binding, hasLeft, read)) > 0
}

// reconcile asks the API server about all that could lose a copy.
func (c *KeptData) reconcile(ctx context.Context, p *policy.Policy, at karmada.Reference) error {
	return c.Client.PatchBinding(ctx, at, func(binding *policy.Object) ([]policy.PatchOperation, error) {
		// After a lookup has failed, Err keeps the patch from being sent.
		lookups := c.Client.Lookups(ctx, cluster.RequestTimeout)
		// While a member has its execution space, as a held one does, taking it out would delete its Work and its copy.
		hasLeft := func(member string) bool {
			if c.Client.Cache.Namespaces.Get(karmada.ExecutionPrefix+member) != nil {
				return false
			}
			space, _ := lookups.Namespace(karmada.ExecutionPrefix + member)
			if space != nil {
				return false
			}
			isLive, _ := lookups.ClusterIsLive(member)
			return !isLive
		}
		read := func(at karmada.Reference) *policy.Object {
			other, _ := lookups.Binding(at)
			return other
		}
		patch := c.patchFor(p, binding, hasLeft, read)
		return patch, lookups.Err()
	})
}

func (c *KeptData) patchFor(
	p *policy.Policy, binding *policy.Object, hasLeft func(member string) bool, read func(karmada.Reference) *policy.Object,
) []policy.PatchOperation {
	kept := rules.KeptCopies(binding.Binding)
	members := slices.DeleteFunc(rules.EntryFor(binding, p.Protection.KeepData), func(member string) bool {
		return slices.Contains(kept, member) && hasLeft(member)
	})
	now := c.Client.Now().UTC().Format(time.RFC3339)
	return append(rules.EntryPatch(binding, members, now), resetInherited(binding, read)...)
}

// DataCounts is what KeptData sees.
type DataCounts struct{ KeptCopies, UnkeptBindings int }

// Counts is nil unless the bindings are watched, and have been listed.
func (c *KeptData) Counts() *DataCounts {
	if !c.Bindings.listed() {
		return nil
	}
	var counts DataCounts
	keepsData := c.Config.Current().Protection.KeepData
	for _, binding := range c.Bindings.all(mayBeData) {
		counts.KeptCopies += len(rules.KeptCopies(binding.Binding))
		if keepsData && rules.IsUnkept(binding) {
			counts.UnkeptBindings++
		}
	}
	return &counts
}
