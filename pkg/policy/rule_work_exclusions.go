package policy

import (
	"slices"
	"strings"

	"github.com/karmada-guard/karmada-guard/pkg/internal/cel"
)

// WorkExclusions keeps the excluded keys out of the manifests of Karmada's Works.
const WorkExclusions Rule = "work-exclusions"

var workExclusions = rule{
	name:         WorkExclusions,
	requests:     when(onControlPlane, workWrites),
	mutating:     stripping(workHoldsExcludedKey, stripWork),
	validating:   &phase{condition: workHoldsExcludedKey, decide: judgeWork, failClosed: exclusionsFailClosed},
	rights:       func(p *Policy) []Right { return may(p.Exclusions.FixExisting, WorkResource, "list", "patch") },
	verifyRights: func(*Policy) []Right { return may(true, WorkResource, "create") },
}

// keyListPrefix, followed by a Field, is the annotation in which Karmada lists a manifest's keys.
const keyListPrefix = "resourcetemplate.karmada.io/managed-"

func workHoldsExcludedKey(p *Policy) string {
	return anyManifest(holdsKey(p.Exclusions.Exclude, "m", "size("+manifests+")", keptKeys{cel.True, p.Exclusions.Keep}))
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

func stripWork(p *Policy, r Request) Decision {
	work := r.Object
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

func judgeWork(p *Policy, r Request) Decision {
	work, old := r.Object, r.Old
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
