package controller

import (
	"context"
	"strings"

	"github.com/karmada-guard/karmada-guard/pkg/internal/queue"
	"github.com/karmada-guard/karmada-guard/pkg/policy"
)

// Members counts the held members, on the leader, and writes nothing.
type Members struct{ Shared }

// Run keeps the Clusters in the cache while the config can hold a member.
func (c *Members) Run(ctx context.Context) {
	c.Client.Cache.Namespaces.Subscribe(ctx, c.Log, func(string) {})
	q := queue.New[string](0, 0)
	c.Config.Subscribe(ctx, func() { q.Add("config") })
	var watching toggle
	q.Run(ctx, func(ctx context.Context, _ string) error {
		watching.set(ctx, canHold(c.Config.Current()), func(ctx context.Context) {
			c.Client.Cache.Clusters.Subscribe(ctx, c.Log, func(string) {})
		})
		return nil
	})
}

func canHold(p *policy.Policy) bool { return p.Protection.Members == policy.Deny }

// Held is nil unless the count is known.
func (c *Members) Held() *int {
	p := c.Config.Current()
	clusters, namespaces := c.Client.Cache.Clusters.Current(), c.Client.Cache.Namespaces.Current()
	if !canHold(p) || !clusters.Listed() || !namespaces.Listed() {
		return nil
	}
	count := 0
	for _, space := range namespaces.Items() {
		if p.Holds(space, clusters.Get(strings.TrimPrefix(space.Name, policy.ExecutionPrefix))) {
			count++
		}
	}
	return &count
}
