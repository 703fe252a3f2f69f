package controller

import (
	"context"
	"errors"
	"sync/atomic"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/karmada-guard/karmada-guard/pkg/logging"
	"github.com/karmada-guard/karmada-guard/pkg/override"
	"github.com/karmada-guard/karmada-guard/pkg/policy"
	"github.com/karmada-guard/karmada-guard/pkg/registration"
	"github.com/karmada-guard/karmada-guard/pkg/watch"
)

// overrideWritePeriod is the least time between two changes of the pair. Each makes Karmada render every binding again.
const overrideWritePeriod = 500 * time.Millisecond

// OverridePolicy writes the guard's two ClusterOverridePolicies and its admission policy, on the leader.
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
	q := watch.NewQueue[string](overrideWritePeriod, watch.RetryPeriod)
	enqueue := func() { q.Add(override.Name) }
	c.Config.Subscribe(ctx, enqueue)
	c.Client.Cache.Validating.Subscribe(ctx, c.Log, func(string) { enqueue() })

	writer := newOverrideWriter(c.Shared, enqueue)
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
		if errors.Is(err, watch.ErrNotListed) || apierrors.IsConflict(err) || ctx.Err() != nil {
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

// isRegistered is false until the webhooks of this config are stored. When a key leaves
// the list, the old ones would strip it from the Works that Karmada renders again.
func (c *OverridePolicy) isRegistered(p *policy.Policy) bool {
	stored, _ := registration.Cached(c.Client.Cache)
	return p.Hash == c.Config.File().Hash && stored.Hash() == p.Hash
}
