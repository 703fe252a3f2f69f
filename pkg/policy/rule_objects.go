package policy

import (
	"slices"

	"github.com/karmada-guard/karmada-guard/pkg/internal/cel"
)

// ObjectDeletion refuses to delete what the config lists in protection.objects.
const ObjectDeletion Rule = "object-deletion"

// ProtectedObjects is one entry of that list. Names and Namespaces match anything while they are empty.
type ProtectedObjects struct {
	// Source says where the entry was written.
	Source            string
	Resources         []Resource
	Names, Namespaces Patterns
}

var objectDeletion = rule{
	name:     ObjectDeletion,
	setting:  protectNamespaces,
	requests: listedResources,
	validating: &phase{
		condition:  func(p *Policy) string { return cel.All(oldNamespace+` == ""`, mayDeleteListedObject(p)) },
		failClosed: protectNamespaces.denies,
		// The namespace controller deletes these too, and must not wait for the guard.
		second: &secondWebhook{
			suffix:    "-namespaced",
			condition: func(p *Policy) string { return cel.All(oldNamespace+` != ""`, mayDeleteListedObject(p)) },
		},
		decide: judgeObjectDeletion,
	},
	rights: namespaceLookup,
	verifyRights: func(p *Policy) (rights []Right) {
		for _, m := range listedResources(p) {
			rights = append(rights, may(true, m.Resource, "list", "delete")...)
		}
		return rights
	},
}

func listedResources(p *Policy) (matches []Match) {
	for _, entry := range p.Objects {
		for _, resource := range entry.Resources {
			matches = append(matches, Match{Operations: deletes, Resource: resource, Version: "*"})
		}
	}
	return distinct(matches, func(m Match) Resource { return m.Resource })
}

// ProtectsObject returns the entry of protection.objects that covers the object.
func (p *Policy) ProtectsObject(resource Resource, o *Object) (cause string, found bool) {
	// Karmada must be able to take its copy off a member.
	if p.Site != ControlPlane && o.Labels[CopyLabel] == "true" {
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

// expression is the entry's part of ProtectsObject, in CEL.
func (entry *ProtectedObjects) expression() string {
	var resources []string
	for _, resource := range entry.Resources {
		resources = append(resources, resource.Group+"/"+resource.Name)
	}
	terms := []string{cel.In(`request.resource.group + "/" + request.resource.resource`, resources)}
	if entry.Names.List() != nil {
		terms = append(terms, cel.Let("name", "oldObject.metadata.name", entry.Names.match("name").Expression))
	}
	if entry.Namespaces.List() != nil {
		terms = append(terms, cel.Let("name", oldNamespace, cel.All(`name != ""`, entry.Namespaces.match("name").Expression)))
	}
	return cel.All(terms...)
}

func mayDeleteListedObject(p *Policy) string {
	var entries []string
	for _, entry := range p.Objects {
		entries = append(entries, entry.expression())
	}
	isCopy := cel.All(cel.Bool(p.Site != ControlPlane), cel.HasValue(oldLabels, CopyLabel, "true"))
	return cel.All(cel.Any(entries...), cel.Not(isCopy), cel.Not(cel.All(hasOwner, isFromGarbageCollector)), wasLocked)
}

func judgeObjectDeletion(p *Policy, r Request) Decision {
	cause, found := p.ProtectsObject(r.Resource, r.Old)
	if !found || r.Old.Unlocked() || r.Old.HasOwner && r.fromGarbageCollector() {
		return Decision{}
	}
	switch terminating, err := inTerminatingNamespace(r.Old, r.Live); {
	case err != nil:
		return unchecked(r.Old, "its namespace", err)
	case terminating:
		return Decision{}
	}
	loss := "is protected by " + cause
	if r.Resource == CRDResource {
		loss += ", and deleting it deletes every object of that kind"
	}
	decision := protectNamespaces.protect(p, r, risk{loss: loss, wayOut: onPurpose})
	decision.Cause = cause
	return decision
}
