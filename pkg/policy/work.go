package policy

import (
	"slices"
	"strings"
)

// WorkResource is Karmada's Work, which carries manifests to one member.
var WorkResource = Resource{Group: "work.karmada.io", Name: "works"}

// BindingLabels mark a Work that a propagation policy made.
var BindingLabels = [...]string{
	"resourcebinding.karmada.io/permanent-id",
	"clusterresourcebinding.karmada.io/permanent-id",
}

// keyListPrefix, followed by a Field, is the annotation in which Karmada lists a manifest's keys.
const keyListPrefix = "resourcetemplate.karmada.io/managed-"

// A write to a Work's status cannot change its manifests.
func (r Request) writesWork() bool {
	return r.Resource == WorkResource && r.Subresource == "" && r.Operation != Delete
}

// FromPolicy is true for a Work that a propagation policy made.
func (o *Object) FromPolicy() bool {
	return slices.ContainsFunc(BindingLabels[:], func(key string) bool { return o.Has(Labels, key) })
}

// outbound is false for a Work that Karmada uses to collect objects from a member.
func outbound(work *Object) bool { return !work.Suspended || work.FromPolicy() }

// Member returns the cluster that a Work is for.
func (o *Object) Member() string { return strings.TrimPrefix(o.Namespace, ExecutionPrefix) }

// DeliveredNamespaces names the Namespaces among a Work's manifests.
func (o *Object) DeliveredNamespaces() []string {
	// Being deleted is not enough: unless preserved, the Work takes the member's namespace
	// with it, and if conflicted, it never finishes.
	if o.Terminating && o.Preserved && !o.Conflicted || !outbound(o) {
		return nil
	}
	var names []string
	for i := range o.Manifests {
		if m := &o.Manifests[i]; m.Group == "" && m.Kind == "Namespace" {
			names = append(names, m.Name)
		}
	}
	return names
}

// ExcludedKeys returns a removal for each excluded key that the Work would deliver.
func (p *Policy) ExcludedKeys(work *Object) []Edit {
	if work.Terminating || !outbound(work) {
		return nil
	}
	// Room for the usual Work: two keys, and the two lists that name them.
	edits := make([]Edit, 0, 4)
	for i := range work.Manifests {
		edits = p.Exclusions.appendRemovals(edits, &work.Manifests[i], i)
	}
	return edits
}

func (p *Policy) stripWork(work *Object) Decision {
	if p.Exclusions.Action != Strip {
		return Decision{}
	}
	decision := edited(work, p.ExcludedKeys(work))
	decision.Edits = append(decision.Edits, unlist(work, decision.Edits)...)
	return decision
}

// unlist takes removed keys out of Karmada's key lists. While a key is listed,
// Karmada also deletes a value that the member set for itself.
func unlist(work *Object, removals []Edit) []Edit {
	var edits []Edit
	for len(removals) > 0 {
		first, removed := removals[0], map[string]bool{}
		for len(removals) > 0 && removals[0].Manifest == first.Manifest && removals[0].Field == first.Field {
			removed[removals[0].Key] = true
			removals = removals[1:]
		}
		listKey := keyListPrefix + string(first.Field)
		before := first.Target(work).Annotations[listKey]
		kept := slices.DeleteFunc(strings.Split(before, ","), func(key string) bool { return removed[key] })
		if after := strings.Join(kept, ","); after != before {
			edits = append(edits, Edit{Manifest: first.Manifest, Field: Annotations, Key: listKey, Value: after})
		}
	}
	return edits
}

type identity struct{ group, kind, namespace, name string }

func (o *Object) identity() identity { return identity{o.Group, o.Kind, o.Namespace, o.Name} }

func (p *Policy) judgeWork(work, old *Object) Decision {
	// By identity, since a manifest can move within the list.
	delivered := map[identity]*Object{}
	if old != nil && outbound(old) {
		for i := range old.Manifests {
			delivered[old.Manifests[i].identity()] = &old.Manifests[i]
		}
	}
	return p.Exclusions.judge(work, p.ExcludedKeys(work), func(e Edit) bool {
		previous, found := delivered[e.Target(work).identity()]
		return found && previous.Has(e.Field, e.Key)
	})
}
