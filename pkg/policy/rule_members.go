package policy

import (
	"cmp"
	"slices"
	"strings"

	"github.com/karmada-guard/karmada-guard/pkg/internal/cel"
)

// No webhook is called for a Cluster, so its deletion cannot be refused. These three hold the
// member's workloads in place. HeldWorks is for the Works that Karmada deletes without changing a binding.
const (
	HeldBindings Rule = "held-bindings"
	HeldSpace    Rule = "held-space"
	HeldWorks    Rule = "held-works"
)

// HoldsMembers is true for those three.
func (name Rule) HoldsMembers() bool {
	return name == HeldBindings || name == HeldSpace || name == HeldWorks
}

var heldBindings = rule{
	name:     HeldBindings,
	setting:  protectMembers,
	requests: when(protectMembers.isOn, bindingRequests(Update)...),
	validating: &phase{
		// A condition cannot see that a Cluster is being deleted, and every move drops a member.
		condition: fixed(dropsMember(stillScheduled, nil)),
		second:    &secondWebhook{suffix: "-known", condition: dropsHeldMember, failClosed: true},
		decide:    judgeHeldBinding,
	},
	rights:       holdLookups,
	verifyRights: func(*Policy) []Right { return bindingRights("list", "patch") },
	overlaps:     true,
}

var heldSpace = rule{
	name:       HeldSpace,
	setting:    protectMembers,
	requests:   protectMembers.covers(NamespaceResource, "v1"),
	validating: whileLocked(isExecutionSpace, protectMembers.denies, judgeHeldSpace),
	// The leader watches the Clusters, to record each hold.
	rights:   func(p *Policy) []Right { return append(holdLookups(p), may(true, clusters, "list", "watch")...) },
	overlaps: true,
}

// Karmada deletes Works itself, so every shape of deletion counts.
var heldWorks = rule{
	name:         HeldWorks,
	setting:      protectMembers,
	requests:     protectMembers.covers(WorkResource, "v1alpha1"),
	validating:   whileLocked(mayDeleteHeldWork, nil, judgeHeldWork),
	rights:       holdLookups,
	verifyRights: func(*Policy) []Right { return may(true, WorkResource, "list", "delete") },
	overlaps:     true,
}

func holdLookups(p *Policy) []Right {
	return append(clusterLookups(p), may(true, WorkResource, "list")...)
}

func dropsHeldMember(p *Policy) string {
	if len(p.Held) == 0 {
		return cel.False
	}
	return dropsMember(stillScheduled, p.Held)
}

func isExecutionSpace(p *Policy) string { return p.executionSpaceExpression("oldObject.metadata.name") }

func mayDeleteHeldWork(p *Policy) string {
	return cel.All(p.executionSpaceExpression(oldNamespace), isOutbound("oldObject"))
}

// judgeHeldBinding takes no unlock but that of the execution space. If a binding got through, it would freeze on its held Work.
func judgeHeldBinding(p *Policy, r Request) Decision {
	binding := r.Object.binding()
	dropped := without(r.Old.binding().Scheduled(), binding.Scheduled())
	// Those known to be held come first, since a long list may use up the time for lookups.
	others := without(dropped, p.Held)
	var firstErr error
	for _, member := range slices.Concat(without(dropped, others), others) {
		found, err := p.findHold(member, r)
		if found != nil {
			return forScheduler(found.decide(p, binding.Template().String()+" would be removed from"))
		}
		firstErr = cmp.Or(firstErr, err)
	}
	if firstErr != nil {
		return unchecked(r.Object, "whether a member that it drops is held", firstErr)
	}
	return Decision{}
}

func judgeHeldSpace(p *Policy, r Request) Decision {
	if !p.mayHold(r.Old) {
		return Decision{}
	}
	member := strings.TrimPrefix(r.Old.Name, ExecutionPrefix)
	found, err := p.findHold(member, r)
	if err != nil {
		return protectMembers.protect(p, r, unknown("may hold every workload of member cluster "+quoted(member), "that Cluster", err))
	}
	return found.decide(p, r.Old.String()+" is for")
}

func judgeHeldWork(p *Policy, r Request) Decision {
	work := r.Old
	if !outbound(work) || !p.isExecutionSpace(work.Namespace) {
		return Decision{}
	}
	found, err := p.findHold(work.Member(), r)
	if err != nil {
		return unchecked(work, "whether its member is held", err)
	}
	return found.decide(p, work.String()+" is for")
}
