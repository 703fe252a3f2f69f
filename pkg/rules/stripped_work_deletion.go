package rules

import (
	"fmt"

	"github.com/karmada-guard/karmada-guard/pkg/karmada"
	"github.com/karmada-guard/karmada-guard/pkg/match"
	"github.com/karmada-guard/karmada-guard/pkg/message"
	"github.com/karmada-guard/karmada-guard/pkg/policy"
)

// StrippedWorkDeletion keeps a workload on its old member while the guard could not admit it to a new one.
// To move it, Karmada deletes the old Work first, and stops if it cannot. Under Strip, it is enough that the guard answers.
const StrippedWorkDeletion policy.Rule = "stripped-work-deletion"

var strippedWorkDeletion = rule{
	name: StrippedWorkDeletion,
	requests: when(func(p *policy.Policy) bool { return p.OnControlPlane() && (deniesKeys(p) || exclusionsFailClosed(p)) },
		requestsFor(deletes, karmada.Works)...),
	validating: whileLocked(mayMoveStrippedWorkCEL, exclusionsFailClosed, judgeMove),
	rights: func(p *policy.Policy) []Right {
		return onlyIf(deniesKeys(p), append(bindingRights("get"), worksLookup...))
	},
	overlaps: true,
}

func deniesKeys(p *policy.Policy) bool { return p.Exclusions.Action == policy.Deny }

// markStripped is only for a Work of a binding, since no other is ever moved. Such a Work has one manifest.
func markStripped(work *policy.Object, removals []policy.Edit) []policy.Edit {
	if _, isBound := work.BoundBy(); !isBound || len(removals) == 0 || removals[0].Target(work).Annotations == nil {
		return nil
	}
	return []policy.Edit{{Manifest: removals[0].Manifest, Field: policy.Annotations, Key: policy.StrippedAnnotation, Value: "true"}}
}

func mayMoveStrippedWorkCEL(p *policy.Policy) string {
	if p.Exclusions.Exclude.Empty() {
		return match.False
	}
	// A Work that was stored before its key was excluded has no mark.
	holdsKey := match.All(manifestHoldsExcludedKeyCEL(p, "oldObject"), match.Not(hasTakeoverLabelCEL("oldObject")))
	needsGuard := match.Any(hasAnnotationCEL(policy.StrippedAnnotation, "true"), holdsKey)
	return match.All(isFromControllerCEL, match.Not(isFromGarbageCollectorCEL), wasBoundCEL, boundedManifestCEL("oldObject", 1, needsGuard))
}

// judgeMove is for Deny, under which a running guard would refuse the new member's Work too.
func judgeMove(p *policy.Policy, r policy.Request) policy.Decision {
	work := r.Old
	at, isBound := work.BoundBy()
	if !deniesKeys(p) || !isBound || !fromController(r) || fromGarbageCollector(r) || len(work.Manifests) != 1 {
		return policy.Decision{}
	}
	found := p.ExcludedKeys(work)
	if len(found) == 0 {
		return policy.Decision{}
	}
	switch isLast, err := isOnlyCopyOfMove(work, at, r.Lookups); {
	case err != nil:
		return policy.Decision{Refusal: fmt.Sprintf("%s %s; try again", work, couldNotRead("its binding", err))}
	case !isLast:
		return policy.Decision{}
	}
	return policy.Decision{Cause: causesOf(found), Refusal: fmt.Sprintf(
		"%s stays on member cluster %s, since its excluded %s would keep it off the new member; "+
			"remove the excluded keys from the source object, and then, to let it move, run:\n%s",
		&work.Manifests[0], message.Quote(work.Member()), policy.Key{Field: found[0].Field, Name: found[0].Key}, UnlockCommand(r.Resource, work))}
}

// isOnlyCopyOfMove is true if the binding has dropped the Work's member for others, none of which has a Work yet.
func isOnlyCopyOfMove(work *policy.Object, at karmada.Reference, lookups policy.Lookups) (bool, error) {
	binding, err := lookups.Binding(at)
	if binding == nil || binding.Terminating || binding.Wants(work.Member()) {
		return false, err
	}
	members := bindingOf(binding).Members()
	for _, member := range members {
		if works, err := lookups.WorksOf(binding, member); len(works) > 0 || err != nil {
			return false, err
		}
	}
	return len(members) > 0, nil
}
