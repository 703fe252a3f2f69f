package server

import (
	"context"
	"sync"
	"time"

	"github.com/karmada-guard/karmada-guard/pkg/audit"
	"github.com/karmada-guard/karmada-guard/pkg/internal/informer"
	"github.com/karmada-guard/karmada-guard/pkg/internal/queue"
	"github.com/karmada-guard/karmada-guard/pkg/policy"
)

const (
	firstRepairDelay, maxRepairDelay = 250 * time.Millisecond, 30 * time.Second
	// usualFailures are not logged: a new config has to reach the API server and the peers.
	usualFailures = 5
)

// keepLabels labels the namespaces that admission has not: those older than the
// guard or the config, and those written while the guard was down.
func (s *server) keepLabels(ctx context.Context, namespaces *informer.Informer[*policy.Object]) {
	// Execution spaces queue apart. There can be thousands, and Karmada never propagates them.
	urgent, spaces := queue.New[string](firstRepairDelay, maxRepairDelay), queue.New[string](firstRepairDelay, maxRepairDelay)
	enqueue := func(changed ...*policy.Object) {
		p := s.policy.Current()
		for _, namespace := range changed {
			if namespace == nil || len(p.LabelEdits(namespace)) == 0 {
				continue
			}
			if role, _ := p.Role(namespace); role == policy.ExecutionRole {
				spaces.Add(namespace.Name)
			} else {
				urgent.Add(namespace.Name)
			}
		}
	}
	s.policy.changed.Subscribe(ctx, func() { enqueue(namespaces.Items()...) })
	var workers sync.WaitGroup
	defer workers.Wait()
	for _, q := range []queue.Queue[string]{urgent, spaces} {
		workers.Go(func() {
			q.Run(ctx, func(ctx context.Context, name string) error {
				return s.relabel(ctx, namespaces.Get(name), q.NumRequeues(name))
			})
		})
	}
	namespaces.RunAndLog(ctx, s.log, "namespaces", func(name string) { enqueue(namespaces.Get(name)) })
}

func (s *server) relabel(ctx context.Context, namespace *policy.Object, failures int) error {
	p := s.policy.Current()
	if namespace == nil || len(p.LabelEdits(namespace)) == 0 {
		return nil
	}
	err := audit.RepairNamespace(ctx, s.client, p, namespace.Name)
	if err == nil {
		s.log.Info("repaired the labels of a namespace", "namespace", namespace.Name)
	} else if ctx.Err() == nil && failures%10 == usualFailures {
		s.log.Warn("cannot repair the labels of a namespace; will keep trying", "namespace", namespace.Name, "error", err)
	}
	return err
}
