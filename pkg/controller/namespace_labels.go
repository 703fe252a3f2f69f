package controller

import (
	"context"
	"sync"
	"time"

	"github.com/karmada-guard/karmada-guard/pkg/policy"
	"github.com/karmada-guard/karmada-guard/pkg/rules"
	"github.com/karmada-guard/karmada-guard/pkg/watch"
)

const (
	firstLabelRetry, longestLabelRetry = 250 * time.Millisecond, 30 * time.Second
	// usualFailures are not logged: a new config has to reach the API server and the peers.
	usualFailures = 5
)

// NamespaceLabels patches, on the leader, the namespaces that admission has not labelled:
// those older than the guard or the config, and those written while the guard was down.
type NamespaceLabels struct{ Shared }

// Run implements Controller.
func (c *NamespaceLabels) Run(ctx context.Context) {
	urgent := watch.NewQueue[string](firstLabelRetry, longestLabelRetry)
	// Execution spaces queue apart. There can be thousands, and Karmada never propagates them.
	spaces := watch.NewQueue[string](firstLabelRetry, longestLabelRetry)
	enqueue := func(namespace *policy.Object) {
		if !c.isMislabelled(namespace) {
			return
		}
		if role, _ := c.Config.Current().Role(namespace); role == policy.ExecutionRole {
			spaces.Add(namespace.Name)
		} else {
			urgent.Add(namespace.Name)
		}
	}
	namespaces := c.Client.Cache.Namespaces
	namespaces.Subscribe(ctx, c.Log, func(name string) { enqueue(namespaces.Get(name)) })
	c.Config.Subscribe(ctx, func() {
		for _, namespace := range namespaces.Items() {
			enqueue(namespace)
		}
	})

	var workers sync.WaitGroup
	defer workers.Wait()
	for _, q := range []watch.Queue[string]{urgent, spaces} {
		workers.Go(func() {
			q.Run(ctx, func(ctx context.Context, name string) error { return c.reconcile(ctx, name, q.NumRequeues(name)) })
		})
	}
}

func (c *NamespaceLabels) isMislabelled(namespace *policy.Object) bool {
	return namespace != nil && len(rules.LabelEdits(c.Config.Current(), namespace)) > 0
}

func (c *NamespaceLabels) reconcile(ctx context.Context, name string, failures int) error {
	// A repair needs the webhooks. The end of a pause queues every namespace again.
	if c.Config.Paused() || !c.isMislabelled(c.Client.Cache.Namespaces.Get(name)) {
		return nil
	}
	err := c.Client.RepairNamespace(ctx, c.Config.Current(), name)
	if err == nil {
		c.Log.Info("repaired the labels of a namespace", "namespace", name)
	} else if ctx.Err() == nil && failures%10 == usualFailures {
		c.Log.Warn("cannot repair the labels of a namespace; will keep trying", "namespace", name, "error", err)
	}
	return err
}
