package rules

import (
	"cmp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/karmada-guard/karmada-guard/pkg/karmada"
	"github.com/karmada-guard/karmada-guard/pkg/match"
	"github.com/karmada-guard/karmada-guard/pkg/policy"
)

// WorkExclusions keeps the excluded keys out of the manifests of Karmada's Works.
const WorkExclusions policy.Rule = "work-exclusions"

var workExclusions = rule{
	name:     WorkExclusions,
	requests: when((*policy.Policy).OnControlPlane, workWrites),
	mutating: stripping(workHoldsExcludedKeyCEL, stripWork).
		withSecond(&secondWebhook{suffix: "-takeover", condition: mayTakeOverCEL}),
	validating: &phase{condition: workHoldsExcludedKeyCEL, decide: judgeWork, failClosed: exclusionsFailClosed},
	rights: func(p *policy.Policy) []Right {
		return onlyIf(StripsWorks(p), May(karmada.Works, "list", "watch", "patch"))
	},
}

// StripsWorks is true if the webhook removes keys from Works.
func StripsWorks(p *policy.Policy) bool {
	return p.OnControlPlane() && p.Exclusions.Action == policy.Strip
}

func workHoldsExcludedKeyCEL(p *policy.Policy) string {
	return anyManifestCEL(manifestHoldsExcludedKeyCEL(p, "object"))
}

// manifestHoldsExcludedKeyCEL tests the manifest m, of the Work in that variable.
func manifestHoldsExcludedKeyCEL(p *policy.Policy, work string) string {
	return holdsKeyCEL(p.Exclusions.Exclude, "m", "size("+work+manifestsPath+")", keptKeys{match.True, p.Exclusions.Keep})
}

func stripWork(p *policy.Policy, r policy.Request) policy.Decision {
	work := r.Object
	removals := p.ExcludedKeys(work)
	decision := edited(work, removals)
	decision.Edits = append(append(removals, markStripped(work, removals)...), takeOver(p, work, removals)...)
	decision.Edits = append(decision.Edits, relist(work, decision.Edits)...)
	return decision
}

// relist keeps Karmada's key lists in step with the edits. Karmada deletes a key on the member only
// after it was listed. While it is listed, Karmada also deletes a value that the member set for itself.
func relist(work *policy.Object, edits []policy.Edit) (relisted []policy.Edit) {
	byMap := func(a, b policy.Edit) int { return cmp.Or(a.Manifest-b.Manifest, cmp.Compare(b.Field, a.Field)) }
	for edits = slices.SortedStableFunc(slices.Values(edits), byMap); len(edits) > 0; {
		first := edits[0]
		listKey := karmada.KeyListPrefix + string(first.Field)
		before, hasList := first.Target(work).Annotations[listKey]
		listed := sets.New(strings.Split(before, ",")...).Delete("")
		for ; len(edits) > 0 && byMap(edits[0], first) == 0; edits = edits[1:] {
			if edits[0].Remove {
				listed.Delete(edits[0].Key)
			} else {
				listed.Insert(edits[0].Key)
			}
		}
		if after := strings.Join(sets.List(listed), ","); hasList && after != before && first.Manifest != policy.Itself {
			relisted = append(relisted, policy.Edit{Manifest: first.Manifest, Field: policy.Annotations, Key: listKey, Value: after})
		}
	}
	return relisted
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
