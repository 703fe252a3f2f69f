package rules

import (
	"slices"

	"github.com/karmada-guard/karmada-guard/pkg/karmada"
	"github.com/karmada-guard/karmada-guard/pkg/match"
	"github.com/karmada-guard/karmada-guard/pkg/policy"
)

// ObjectDeletion refuses to delete what the config lists in protection.objects.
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
		decide: judgeObjectDeletion,
	},
	rights: namespaceLookup,
}

// emptiesNamespaceCEL is true for a deletion such as the namespace controller's, which must not wait for the guard.
var emptiesNamespaceCEL = match.All(oldNamespaceCEL+` != ""`, match.Not(isNamedCEL))

func listedResources(p *policy.Policy) (matches []ResourceRule) {
	for _, entry := range p.Objects {
		for _, resource := range entry.Resources {
			matches = append(matches, ResourceRule{Operations: deletes, Resource: resource, AnyVersion: true})
		}
	}
	return distinct(matches, func(m ResourceRule) karmada.Resource { return m.Resource })
}

// ProtectsObject returns the entry of protection.objects that covers the object.
func ProtectsObject(p *policy.Policy, resource karmada.Resource, o *policy.Object) (cause string, found bool) {
	// Karmada must be able to take its copy off a member.
	if !p.OnControlPlane() && o.Labels[karmada.CopyLabel] == "true" {
		return "", false
	}
	for _, entry := range p.Objects {
		named := entry.Names.List() == nil || entry.Names.Matches(o.Name)
		placed := entry.Namespaces.List() == nil || o.Namespace != "" && entry.Namespaces.Matches(o.Namespace)
		if named && placed && slices.Contains(entry.Resources, resource) {
			return entry.Source, true
		}
	}
	return "", false
}

// coveredByCEL is the entry's part of ProtectsObject, in CEL.
func coveredByCEL(entry policy.ProtectedObjects) string {
	var resources []string
	for _, resource := range entry.Resources {
		resources = append(resources, resource.Group+"/"+resource.Name)
	}
	terms := []string{match.In(`request.resource.group + "/" + request.resource.resource`, resources)}
	if entry.Names.List() != nil {
		terms = append(terms, match.Let("name", "oldObject.metadata.name", entry.Names.CEL("name").Expression))
	}
	if entry.Namespaces.List() != nil {
		terms = append(terms, match.Let("name", oldNamespaceCEL, match.All(`name != ""`, entry.Namespaces.CEL("name").Expression)))
	}
	return match.All(terms...)
}

func mayDeleteListedObjectCEL(p *policy.Policy) string {
	var entries []string
	for _, entry := range p.Objects {
		entries = append(entries, coveredByCEL(entry))
	}
	isCopy := match.All(match.Bool(!p.OnControlPlane()), match.HasValue(oldLabelsCEL, karmada.CopyLabel, "true"))
	return match.All(match.Any(entries...), match.Not(isCopy), match.Not(match.All(hasOwnerCEL, isFromGarbageCollectorCEL)), wasLockedCEL)
}

func judgeObjectDeletion(p *policy.Policy, r policy.Request) policy.Decision {
	cause, found := ProtectsObject(p, r.Resource, r.Old)
	if !found || r.Old.Unlocked() || r.Old.OwnerCount > 0 && fromGarbageCollector(r) {
		return policy.Decision{}
	}
	switch terminating, err := inTerminatingNamespace(r.Old, r.Lookups); {
	case err != nil:
		return protectNamespaces.uncheckedDeletion(p, r, notChecked("its namespace", err))
	case terminating:
		return policy.Decision{}
	}
	loss := "is protected by " + cause
	if r.Resource == karmada.CRDs {
		loss += ", and deleting it deletes every object of that kind"
	}
	decision := protectNamespaces.protect(p, r, risk{loss: loss, wayOut: onPurpose})
	decision.Cause = cause
	return decision
}
