package policy

import (
	"fmt"
	"strings"
)

// HoldAnnotation is on the execution space of a held member. The leader writes it when the Cluster is deleted,
// and removes it when the hold ends. It is the last known state, and holds what the way back must restore.
const HoldAnnotation = "karmada-guard.io/held-cluster"

// HoldConsequences says why a hold needs a decision soon.
const HoldConsequences = "its workloads stay and still get edits, but none of them can be moved or scaled"

var protectMembers = setting{"protection.members", func(p *Policy) Action { return p.Protection.Members }}

// Holds is true for a locked execution space whose Cluster is terminating or, if cluster is nil, gone.
// It cannot tell a Cluster that is gone from one that is yet to be made; IsHeld can.
func (p *Policy) Holds(space *Object, cluster *Member) bool {
	return onControlPlane(p) && protectMembers.denies(p) && p.mayHold(space) && (cluster == nil || cluster.Terminating)
}

// IsHeld is true from the Cluster's deletion until the hold ends, which is a while after the member is back.
func (p *Policy) IsHeld(space *Object, cluster *Member) bool {
	if space.Has(Annotations, HoldAnnotation) {
		return p.Holds(space, nil)
	}
	return cluster != nil && p.Holds(space, cluster)
}

func (p *Policy) mayHold(space *Object) bool {
	return p.isExecutionSpace(space.Name) && !space.Terminating && !space.Unlocked()
}

// FinishUnjoin gives the command that ends a hold, and lets the member be emptied.
func FinishUnjoin(space *Object) string {
	return "to finish the unjoin, run: " + unlockCommand(NamespaceResource, space)
}

// WaysOutOfHold names both.
func WaysOutOfHold(space *Object) string {
	return "to take the member back, follow the steps that karmada-guard status gives; " + FinishUnjoin(space)
}

// hold is why a member must keep its objects.
type hold struct {
	space  *Object
	isBack bool
}

// findHold returns nil unless the member is held, or would be under Deny.
func (p *Policy) findHold(member string, r Request) (*hold, error) {
	cluster, clusterErr := detailsOf(r.Live).Cluster(member)
	isLive := cluster != nil && !cluster.Terminating
	if isLive && !cluster.New {
		return nil, nil
	}
	space, err := r.Old, error(nil)
	if r.Resource != NamespaceResource {
		space, err = r.Live.Namespace(ExecutionPrefix + member)
	}
	switch {
	case err != nil && has(p.Held, member):
		return &hold{space: &Object{Name: ExecutionPrefix + member}, isBack: isLive}, nil
	case err != nil:
		return nil, err
	case space == nil || !p.mayHold(space):
		return nil, nil
	case space.Has(Annotations, HoldAnnotation):
		return &hold{space: space, isBack: isLive}, nil
	case clusterErr != nil || isLive:
		return nil, clusterErr
	case r.Resource == WorkResource:
		return &hold{space: space}, nil
	}
	// 'karmadactl unregister' deletes the Works first, and a failed 'register' leaves a space that never had any.
	if hasWorks, err := fleetOf(r.Live).HasWorks(space.Name); !hasWorks && err == nil {
		return nil, nil
	}
	return &hold{space: space}, nil
}

// decide takes the words that go before the member's name. A nil hold lets the request pass.
func (h *hold) decide(p *Policy, lead string) Decision {
	if h == nil {
		return Decision{}
	}
	problem := fmt.Sprintf("%s member cluster %s", lead, quoted(strings.TrimPrefix(h.space.Name, ExecutionPrefix)))
	decision := protectMembers.refuseOrWarn(p, problem+", whose Cluster was deleted, and the member would lose its workloads",
		"the member is held: "+HoldConsequences+"; "+WaysOutOfHold(h.space))
	if h.isBack {
		decision = protectMembers.refuseOrWarn(p, problem+", which has only just joined again", fmt.Sprintf(
			"the hold ends %d minutes after the join, or run: %s", NewClusterMinutes, unlockCommand(NamespaceResource, h.space)))
	}
	decision.Cause = protectMembers.path
	return decision
}
