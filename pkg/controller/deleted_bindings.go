package controller

import (
	"cmp"
	"context"
	"slices"
	"time"

	"golang.org/x/time/rate"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/karmada-guard/karmada-guard/pkg/karmada"
	"github.com/karmada-guard/karmada-guard/pkg/logging"
	"github.com/karmada-guard/karmada-guard/pkg/policy"
	"github.com/karmada-guard/karmada-guard/pkg/watch"
)

// deletionPeriod is how long Karmada is left to finish a deletion by itself.
const deletionPeriod = 15 * time.Second

// DeletedBindings has Karmada finish deleting a workload's binding, on the leader. During an outage, that deletion can wait for
// the guard to list the workload's data. If karmada-controller-manager restarts meanwhile, it skips each binding that has no
// member until its spec changes. The binding would stay for ever, and a new workload of that name would never be delivered.
type DeletedBindings struct {
	Shared
	Bindings *BindingCache
}

// mayBeSkipped is true for a deleted binding that Karmada would not look at after a restart.
func mayBeSkipped(stored *unstructured.Unstructured) bool {
	if stored.GetDeletionTimestamp() == nil || !slices.Contains(stored.GetFinalizers(), karmada.DependenciesFinalizer) {
		return false
	}
	members, _, _ := unstructured.NestedSlice(stored.Object, "spec", "clusters")
	return len(members) == 0
}

// Run implements Controller. It goes on during a pause, which often follows an outage.
func (c *DeletedBindings) Run(ctx context.Context) {
	q := watch.NewQueue[string](time.Second, time.Minute)
	c.Config.Subscribe(ctx, func() { q.Add(everyBinding) })

	isDeleted := func(binding *policy.Object) bool { return binding.Terminating }
	// The patch is a change too, so it is repeated until the binding has gone.
	changed := func(key string) {
		if key == everyBinding {
			q.Add(key)
		} else if c.Bindings.get(key, isDeleted) != nil {
			q.AddAfter(key, deletionPeriod)
		}
	}

	var watching toggle
	patches := rate.NewLimiter(entriesPerSecond, entriesPerSecond)
	retries := logging.RetryLogger{Log: c.Log, Failing: "cannot have Karmada finish deleting a binding", Recovered: "having Karmada finish deleting bindings again"}
	q.Run(ctx, func(ctx context.Context, key string) error {
		if key == everyBinding {
			p := c.Config.Current()
			watching.set(ctx, p.OnControlPlane() && p.Protection.KeepData, func(ctx context.Context) { c.Bindings.subscribe(ctx, c.Log, changed) })
			for _, binding := range c.Bindings.all(isDeleted) {
				q.AddAfter(keyOf(binding.Reference()), deletionPeriod)
			}
			return nil
		}
		binding := c.Bindings.get(key, isDeleted)
		if binding == nil {
			return nil
		}
		err := cmp.Or(patches.Wait(ctx), c.Client.TouchDeletedBinding(ctx, binding))
		if ctx.Err() == nil {
			retries.Report(err)
		}
		return err
	})
}
