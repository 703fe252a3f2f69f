package policy

import (
	"fmt"
	"strings"

	"github.com/karmada-guard/karmada-guard/pkg/internal/cel"
)

// No webhook is called for a Cluster, so its deletion cannot be refused. These two hold the
// member's workloads in place. They are two rules, since only the first fails closed.
const (
	HeldSpace Rule = "held-space"
	HeldWorks Rule = "held-works"
)

var protectMembers = setting{"protection.members", func(p *Policy) Action { return p.Protection.Members }}

var heldSpace = rule{
	name:     HeldSpace,
	setting:  protectMembers,
	requests: protectMembers.covers(NamespaceResource, "v1"),
	validating: &phase{
		condition: func(p *Policy) string {
			return cel.All(p.executionSpaceExpression("oldObject.metadata.name"), unlockValue+" != oldObject.metadata.name")
		},
		failClosed: protectMembers.denies, decide: judgeHeldSpace,
	},
	// The watch is for the count of held members.
	rights:   func(p *Policy) []Right { return append(clusterLookups(p), may(true, clusters, "list", "watch")...) },
	overlaps: true,
}

// Karmada takes the cluster out of each binding and deletes those Works itself, so every shape of deletion counts.
var heldWorks = rule{
	name:         HeldWorks,
	setting:      protectMembers,
	requests:     protectMembers.covers(WorkResource, "v1alpha1"),
	validating:   whileLocked(mayDeleteHeldWork, nil, judgeHeldWork),
	rights:       clusterLookups,
	verifyRights: func(*Policy) []Right { return may(true, WorkResource, "list", "delete") },
	overlaps:     true,
}

func mayDeleteHeldWork(p *Policy) string {
	return cel.All(p.executionSpaceExpression(oldNamespace), isOutbound("oldObject"))
}

// Holds is true for an execution space that waits for someone to decide. cluster is nil if it is gone.
func (p *Policy) Holds(space *Object, cluster *Member) bool {
	return onControlPlane(p) && protectMembers.denies(p) && p.mayHold(space) && (cluster == nil || cluster.Terminating)
}

func (p *Policy) mayHold(space *Object) bool {
	return p.isExecutionSpace(space.Name) && !space.Terminating && !space.Unlocked()
}

// HoldPrice says why a hold is an emergency.
const HoldPrice = "every binding that included it is frozen on all members, and the hold is lost if the guard is down when Karmada retries"

// WaysOutOfHold gives the commands for both.
func WaysOutOfHold(space *Object) string {
	member := ShellWord(strings.TrimPrefix(space.Name, ExecutionPrefix))
	return fmt.Sprintf(`to take the member back, run: kubectl patch cluster %[1]s --type=merge --patch '{"metadata":{"finalizers":null}}', `+
		"then: karmadactl join %[1]s --cluster-kubeconfig=FILE, and restart karmada-controller-manager when the karmada-impersonator Works go; "+
		"to finish the unjoin, run: %s", member, unlockCommand(NamespaceResource, space))
}

func judgeHeldSpace(p *Policy, r Request) Decision {
	if !p.mayHold(r.Old) {
		return Decision{}
	}
	member := strings.TrimPrefix(r.Old.Name, ExecutionPrefix)
	cluster, err := detailsOf(r.Live).Cluster(member)
	if err != nil {
		return protectMembers.protect(p, r, unknown("may hold every workload of member cluster "+quoted(member), "that Cluster", err))
	}
	return p.hold(r.Old, r.Old, cluster)
}

func judgeHeldWork(p *Policy, r Request) Decision {
	work := r.Old
	if !outbound(work) || !p.isExecutionSpace(work.Namespace) {
		return Decision{}
	}
	cluster, err := detailsOf(r.Live).Cluster(work.Member())
	if err != nil {
		return unchecked(work, "its Cluster", err)
	}
	if cluster != nil && !cluster.Terminating && !cluster.New {
		return Decision{}
	}
	switch space, err := r.Live.Namespace(work.Namespace); {
	case err != nil:
		return unchecked(work, "its namespace", err)
	case space != nil && p.mayHold(space):
		return p.hold(work, space, cluster)
	}
	return Decision{}
}

func (p *Policy) hold(deleted, space *Object, cluster *Member) (decision Decision) {
	belongs := fmt.Sprintf("%s is for member cluster %s", deleted, quoted(strings.TrimPrefix(space.Name, ExecutionPrefix)))
	switch {
	case cluster == nil || cluster.Terminating:
		decision = protectMembers.refuseOrWarn(p, belongs+", whose Cluster was deleted, and the member would lose its workloads",
			"the member is held: "+HoldPrice+"; "+WaysOutOfHold(space))
	// Until the scheduler's next pass, the bindings still lack the cluster.
	case cluster.New && cluster.Created > space.Created:
		decision = protectMembers.refuseOrWarn(p, belongs+", which has only just joined again",
			fmt.Sprintf("the hold ends %d minutes after the join, or run: %s", NewClusterMinutes, unlockCommand(NamespaceResource, space)))
	default:
		return Decision{}
	}
	decision.Cause = protectMembers.path
	return decision
}
