package rules

import (
	"slices"
	"strings"

	"github.com/karmada-guard/karmada-guard/pkg/karmada"
	"github.com/karmada-guard/karmada-guard/pkg/match"
	"github.com/karmada-guard/karmada-guard/pkg/policy"
)

// ObjectDeletion refuses to delete what the config lists in protection.objects, and a CRD that would take any of it along.
const ObjectDeletion policy.Rule = "object-deletion"

var objectDeletion = rule{
	name:     ObjectDeletion,
	setting:  protectNamespaces,
	requests: listedResources,
	validating: &phase{
		condition: func(p *policy.Policy) string {
			return match.All(match.Not(emptiesNamespaceCEL), mayDeleteListedObjectCEL(p))
		},
		failClosed: protectNamespaces.denies,
		second: &secondWebhook{
			suffix:    byController,
			condition: func(p *policy.Policy) string { return match.All(emptiesNamespaceCEL, mayDeleteListedObjectCEL(p)) },
		},
		decide:        judgeObjectDeletion,
		skipsUnlocked: true,
	},
	rights: func(p *policy.Policy) []Right { return append(namespaceLookup(p), contentLookups(p)...) },
}

// emptiesNamespaceCEL is true for a deletion such as the namespace controller's, which must not wait for the guard.
var emptiesNamespaceCEL = match.All(oldNamespaceCEL+` != ""`, match.Not(isNamedCEL))

func listedResources(p *policy.Policy) (matches []ResourceRule) {
	for _, entry := range p.Objects {
		resources := entry.Resources
		if slices.ContainsFunc(resources, mayBeCustom) {
			resources = append(slices.Clone(resources), karmada.CRDs)
		}
		for _, resource := range resources {
			matches = append(matches, ResourceRule{
				Operations: deletes, Resource: resource, AnyVersion: true, Namespaced: resource == karmada.AnyNamespaced,
			})
		}
	}
	return distinct(matches, func(m ResourceRule) karmada.Resource { return m.Resource })
}

// builtInControllers begins the names of kube-controller-manager's users. The CronJob controller deletes as kubectl does.
var builtInControllers = []string{"system:kube-controller-manager", policy.ServiceAccountPrefix + "kube-system:"}

// isDeletedByOwner is true if the owner's controller or the garbage collector may have sent the deletion.
func isDeletedByOwner(r policy.Request) bool {
	isBuiltIn := slices.ContainsFunc(builtInControllers, func(prefix string) bool { return strings.HasPrefix(r.User, prefix) })
	return r.Old.OwnerCount > 0 && (!r.SetsPropagation || r.SetsPreconditions || isBuiltIn)
}

var isDeletedByOwnerCEL = match.All(hasOwnerCEL, match.Any(
	match.Not(setsOptionCEL("propagationPolicy")), setsOptionCEL("preconditions"), userStartsWithCEL(builtInControllers...)))

func mayDeleteListedObjectCEL(p *policy.Policy) string {
	return match.All(hasOldObjectCEL, match.Any(isListedCEL(p), mayDefineListedObjectsCEL(p)), match.Not(isDeletedByOwnerCEL), wasLockedCEL)
}

func judgeObjectDeletion(p *policy.Policy, r policy.Request) policy.Decision {
	if r.Old.Unlocked() || isDeletedByOwner(r) {
		return policy.Decision{}
	}
	found, cause := riskToListedObject(p, r)
	if found == (risk{}) {
		return policy.Decision{}
	}
	switch terminating, err := inTerminatingNamespace(r.Old, r.Lookups); {
	case err != nil:
		return protectNamespaces.uncheckedDeletion(p, r, notChecked("its namespace", err))
	case terminating:
		return policy.Decision{}
	}
	decision := protectNamespaces.protect(p, r, found)
	decision.Cause = cause
	return decision
}

func riskToListedObject(p *policy.Policy, r policy.Request) (_ risk, cause string) {
	cause, isListed := ProtectsObject(p, r.Resource, r.Old)
	if !isListed {
		return riskToCustomResources(p, r)
	}
	loss := "is protected by " + cause
	if r.Resource == karmada.CRDs {
		loss += ", and deleting it deletes every object of that kind"
	}
	return risk{loss: loss, wayOut: onPurpose}, cause
}
