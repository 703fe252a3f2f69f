package controller

import (
	"context"
	"errors"
	"sync/atomic"
	"time"

	"golang.org/x/time/rate"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/karmada-guard/karmada-guard/pkg/cluster"
	"github.com/karmada-guard/karmada-guard/pkg/internal/informer"
	"github.com/karmada-guard/karmada-guard/pkg/internal/override"
	"github.com/karmada-guard/karmada-guard/pkg/internal/queue"
	"github.com/karmada-guard/karmada-guard/pkg/logging"
	"github.com/karmada-guard/karmada-guard/pkg/policy"
	"github.com/karmada-guard/karmada-guard/pkg/registration"
)

// overrideWritePeriod is the least time between two changes of the pair. Each makes Karmada render every binding again.
const overrideWritePeriod = 500 * time.Millisecond

// OverridePolicy writes the guard's two ClusterOverridePolicies, on the leader.
type OverridePolicy struct {
	Shared
	status atomic.Pointer[override.Status]
}

// Status is nil unless the controller runs.
func (c *OverridePolicy) Status() *override.Status { return c.status.Load() }

// Run implements Controller.
func (c *OverridePolicy) Run(ctx context.Context) {
	c.status.Store(&override.Status{State: override.Pending})
	defer c.status.Store(nil)
	q := queue.New[string](overrideWritePeriod, informer.RetryPeriod)
	enqueue := func() { q.Add(override.Name) }
	c.Config.Subscribe(ctx, enqueue)
	c.Client.Cache.Validating.Subscribe(ctx, c.Log, func(string) { enqueue() })

	writer := &overrideWriter{
		Shared: c.Shared,
		watch:  override.NewWatch(c.Client.Dynamic, enqueue),
		writes: rate.NewLimiter(rate.Every(overrideWritePeriod/2), len(override.Names)),
	}
	retries := logging.RetryLogger{
		Log:       c.Log,
		Failing:   "cannot keep the override policy, so Works with excluded keys may depend on the guard",
		Recovered: "the override policy is as configured again",
	}
	var registered *policy.Policy
	q.Run(ctx, func(ctx context.Context, _ string) error {
		if p := c.Config.Current(); c.isRegistered(p) {
			registered = p
		}
		if registered == nil {
			return nil
		}
		state, err := writer.reconcile(ctx, registered)
		// A conflict means that the watch is about to report a change.
		if errors.Is(err, informer.ErrNotListed) || apierrors.IsConflict(err) || ctx.Err() != nil {
			return err
		}
		if err != nil {
			state, err = override.Explain(err)
		}
		retries.Report(err)
		c.status.Store(&override.Status{State: state, Contested: len(writer.contested)})
		return err
	})
}

// isRegistered is false while webhooks of another config are stored, or are about to be. When a key
// leaves the list, the old ones would strip it from the Works that Karmada renders again.
func (c *OverridePolicy) isRegistered(p *policy.Policy) bool {
	// The leader writes this configuration last.
	stored := c.Client.Cache.Validating.Current().Get(cluster.Name)
	return p.Hash == c.Config.File().Hash && (stored == nil || stored.Annotations[registration.HashAnnotation] == p.Hash)
}

// overrideWriter holds what one term of leadership knows.
type overrideWriter struct {
	Shared
	watch     *override.Watch
	writes    *rate.Limiter
	contested override.Contested
}

func (w *overrideWriter) reconcile(ctx context.Context, p *policy.Policy) (override.State, error) {
	if !p.OnControlPlane() && !w.watch.Started() {
		return override.Off, nil
	}
	keys, state := p.OverriddenKeys(), override.Current
	if len(keys) == 0 {
		state = override.Off
	}
	stored, err := w.watch.Own(ctx, override.Name)
	// Turning the policy off needs no rights, unless there is known to be one.
	isOff := func(stored *unstructured.Unstructured, err error) bool {
		return err != nil && state == override.Off && (stored == nil || apierrors.IsNotFound(err))
	}
	if isOff(stored, err) {
		return override.Off, nil
	}
	if err != nil {
		return state, err
	}
	contested, err := w.watch.Contested(ctx, p)
	if err != nil {
		return state, err
	}
	w.logNewlyContested(contested)
	if err := w.write(ctx, override.Name, stored, override.Manifest(contested.Without(keys))); err != nil {
		return state, err
	}

	// The second policy is made from the first as it is now stored, and so always comes after it.
	first, _ := w.watch.Own(ctx, override.Name) // A failure since the last call shows in the next round.
	stored, err = w.watch.Own(ctx, override.NamespacesName)
	if isOff(stored, err) {
		return override.Off, nil
	}
	if err == nil {
		err = w.write(ctx, override.NamespacesName, stored, override.NamespacesManifest(first))
	}
	return state, err
}

func (w *overrideWriter) logNewlyContested(contested override.Contested) {
	for key := range contested {
		if w.contested[key] == nil {
			w.Log.Warn("another override policy needs an excluded key, so only the guard removes it",
				"field", key.Field, "key", key.Name, "policies", contested.Policies(key))
		}
	}
	w.contested = contested
}

func (w *overrideWriter) write(ctx context.Context, name string, stored, want *unstructured.Unstructured) error {
	wrote, err := override.Store(ctx, w.Client.Dynamic, stored, want)
	if !wrote {
		return err
	}
	w.Log.Info("changed an override policy", "name", name, "deleted", want == nil)
	w.watch.AwaitChange(ctx, name, stored)
	return w.writes.Wait(ctx)
}
