package server

import (
	"context"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"

	"github.com/karmada-guard/karmada-guard/pkg/audit"
	"github.com/karmada-guard/karmada-guard/pkg/cluster"
	"github.com/karmada-guard/karmada-guard/pkg/policy"
)

const maxRepairDelay = 30 * time.Second

// keepLabels labels the namespaces that admission has not: those older than the
// guard or the config, and those written while the guard was down.
func (s *server) keepLabels(ctx context.Context, namespaces *cluster.Mirror[*policy.Object]) {
	var seenPolicy *policy.Policy
	var seenRevision uint64
	// pending holds the namespaces that resisted. Each backs off by itself, so that it delays no other.
	pending := map[string]*retry{}
	wait.UntilWithContext(ctx, func(ctx context.Context) {
		p, revision := s.policy.Current(), namespaces.Revision()
		if p != seenPolicy {
			clear(pending)
		} else if revision == seenRevision && len(pending) == 0 {
			return
		}
		seenPolicy, seenRevision = p, revision

		stillPending := map[string]*retry{}
		for _, namespace := range mislabelled(p, namespaces.Items()) {
			r := pending[namespace.Name]
			if r == nil {
				r = &retry{}
			}
			// A long round gives way to a new policy.
			if time.Now().Before(r.next) || p != s.policy.Current() || !s.relabel(ctx, p, namespace.Name, r) {
				stillPending[namespace.Name] = r
			}
		}
		pending = stillPending
	}, pollPeriod)
}

// mislabelled puts execution spaces last. There can be thousands, and Karmada never propagates them.
func mislabelled(p *policy.Policy, namespaces []*policy.Object) []*policy.Object {
	var urgent, later []*policy.Object
	for _, namespace := range namespaces {
		switch role, _ := p.Role(namespace); {
		case len(p.LabelEdits(namespace)) == 0:
		case role == policy.ExecutionRole:
			later = append(later, namespace)
		default:
			urgent = append(urgent, namespace)
		}
	}
	return append(urgent, later...)
}

func (s *server) relabel(ctx context.Context, p *policy.Policy, name string, r *retry) (done bool) {
	err := audit.RepairNamespace(ctx, s.client, p, name)
	switch {
	case err == nil:
		s.log.Info("repaired the labels of a namespace", "namespace", name)
	case ctx.Err() != nil:
	default:
		if r.failed() {
			s.log.Warn("cannot repair the labels of a namespace; will keep trying", "namespace", name, "error", err)
		}
		return false
	}
	return true
}

type retry struct {
	failures int
	next     time.Time
}

// failed plans the next attempt, and reports whether this failure is worth a log line.
// The first few are usual, while a new config reaches the API server and the peers.
func (r *retry) failed() bool {
	const usual = 10
	r.failures++
	r.next = time.Now().Add(min(time.Duration(r.failures-usual)*pollPeriod, maxRepairDelay))
	return r.failures%usual == 0
}
