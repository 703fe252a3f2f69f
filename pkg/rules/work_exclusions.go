package rules

import (
	"slices"
	"strings"

	"github.com/karmada-guard/karmada-guard/pkg/karmada"
	"github.com/karmada-guard/karmada-guard/pkg/match"
	"github.com/karmada-guard/karmada-guard/pkg/policy"
)

// WorkExclusions keeps the excluded keys out of the manifests of Karmada's Works.
const WorkExclusions policy.Rule = "work-exclusions"

var workExclusions = rule{
	name:       WorkExclusions,
	requests:   when((*policy.Policy).OnControlPlane, workWrites),
	mutating:   stripping(workHoldsExcludedKeyCEL, stripWork),
	validating: &phase{condition: workHoldsExcludedKeyCEL, decide: judgeWork, failClosed: exclusionsFailClosed},
	rights: func(p *policy.Policy) []Right {
		return onlyIf(p.Exclusions.FixExisting, May(karmada.Works, "list", "patch"))
	},
}

func workHoldsExcludedKeyCEL(p *policy.Policy) string {
	return anyManifestCEL(holdsKeyCEL(p.Exclusions.Exclude, "m", "size("+manifestsCEL+")", keptKeys{match.True, p.Exclusions.Keep}))
}

func stripWork(p *policy.Policy, r policy.Request) policy.Decision {
	work := r.Object
	decision := edited(work, p.ExcludedKeys(work))
	decision.Edits = append(decision.Edits, unlist(work, decision.Edits)...)
	return decision
}

// unlist takes removed keys out of Karmada's key lists. While a key is listed,
// Karmada also deletes a value that the member set for itself.
func unlist(work *policy.Object, removals []policy.Edit) []policy.Edit {
	var edits []policy.Edit
	for len(removals) > 0 {
		first, removed := removals[0], map[string]bool{}
		for len(removals) > 0 && removals[0].Manifest == first.Manifest && removals[0].Field == first.Field {
			removed[removals[0].Key] = true
			removals = removals[1:]
		}
		listKey := karmada.KeyListPrefix + string(first.Field)
		before := first.Target(work).Annotations[listKey]
		kept := slices.DeleteFunc(strings.Split(before, ","), func(key string) bool { return removed[key] })
		if after := strings.Join(kept, ","); after != before {
			edits = append(edits, policy.Edit{Manifest: first.Manifest, Field: policy.Annotations, Key: listKey, Value: after})
		}
	}
	return edits
}

type identity struct{ group, kind, namespace, name string }

func identityOf(o *policy.Object) identity { return identity{o.Group, o.Kind, o.Namespace, o.Name} }

func judgeWork(p *policy.Policy, r policy.Request) policy.Decision {
	work, old := r.Object, r.Old
	// By identity, since a manifest can move within the list.
	delivered := map[identity]*policy.Object{}
	if old != nil && old.Outbound() {
		for i := range old.Manifests {
			delivered[identityOf(&old.Manifests[i])] = &old.Manifests[i]
		}
	}
	return judgeExcluded(&p.Exclusions, work, p.ExcludedKeys(work), func(e policy.Edit) bool {
		previous, found := delivered[identityOf(e.Target(work))]
		return found && previous.Has(e.Field, e.Key)
	})
}
