package server

import (
	"context"
	"strings"

	"github.com/karmada-guard/karmada-guard/pkg/internal/queue"
	"github.com/karmada-guard/karmada-guard/pkg/policy"
)

// watchMembers follows the Clusters while the config can hold a member.
func (s *server) watchMembers(ctx context.Context) {
	defer s.clusters.Store(nil)
	stop := func() {}
	reloads := queue.New[string](0, 0)
	s.policy.reloaded.Subscribe(ctx, func() { reloads.Add("config") })
	reloads.Run(ctx, func(ctx context.Context, _ string) error {
		stop()
		s.clusters.Store(nil)
		if s.policy.Current().Protection.Members == policy.Deny {
			clusters := s.client.ClusterInformer()
			s.clusters.Store(clusters)
			ctx, stop = context.WithCancel(ctx)
			go clusters.RunAndLog(ctx, s.log, "Clusters, to count the held members", func(string) {})
		}
		return nil
	})
}

// heldMembers is nil unless it is known.
func (s *server) heldMembers(p *policy.Policy, namespaces []*policy.Object) (count *int) {
	clusters := s.clusters.Load()
	if clusters == nil || !clusters.Listed() {
		return nil
	}
	count = new(0)
	for _, space := range namespaces {
		if p.Holds(space, clusters.Get(strings.TrimPrefix(space.Name, policy.ExecutionPrefix))) {
			*count++
		}
	}
	return count
}
