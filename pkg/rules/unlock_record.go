package rules

import (
	"slices"

	"github.com/karmada-guard/karmada-guard/pkg/karmada"
	"github.com/karmada-guard/karmada-guard/pkg/match"
	"github.com/karmada-guard/karmada-guard/pkg/policy"
)

// UnlockRecord names the webhook that only lets the guard see the deletion of an unlocked object.
// It fails open, so an unlock still works while the guard is down.
const UnlockRecord policy.Rule = "unlock-record"

// unlockRecord returns nothing for a config under which no deletion is refused.
func unlockRecord(p *policy.Policy) []Webhook {
	var requests []ResourceRule
	for _, r := range all {
		// An anchor goes by its namespace's unlock, and its own webhook sees every deletion.
		if r.setting.action != nil && r.setting.denies(p) && r.name != AnchorDeletion {
			requests = append(requests, r.requests(p)...)
		}
	}
	requests = slices.DeleteFunc(requests, func(m ResourceRule) bool { return !slices.Equal(m.Operations, deletes) })
	if len(requests) == 0 {
		return nil
	}
	return []Webhook{{
		Rule:        UnlockRecord,
		Requests:    distinct(requests, func(m ResourceRule) karmada.Resource { return m.Resource }),
		Condition:   match.All(hasOldObjectCEL, match.Not(wasLockedCEL)),
		SideEffects: mayHaveSideEffects(p, requests, validating),
	}}
}

// stops is true if the object, or its copy on a member, stays.
func stops(d policy.Decision) bool { return d.Refusal != "" || d.Release != nil }

// decideIfLocked judges a deletion as if neither the object nor any namespace had an unlock. found is false if none has.
func decideIfLocked(p *policy.Policy, r policy.Request) (_ policy.Decision, found bool) {
	lookups := &lockedLookups{Lookups: r.Lookups, found: r.Old.Unlocked()}
	r.Old, r.Lookups = withoutUnlock(r.Old), lookups
	decision := decide(p, r, validating)
	return decision, lookups.found
}

type lockedLookups struct {
	policy.Lookups
	found bool
}

func (l *lockedLookups) Namespace(name string) (*policy.Object, error) {
	namespace, err := l.Lookups.Namespace(name)
	l.found = l.found || namespace != nil && namespace.Unlocked()
	return withoutUnlock(namespace), err
}

func withoutUnlock(o *policy.Object) *policy.Object {
	if o == nil || !o.Unlocked() {
		return o
	}
	return o.Edited([]policy.Edit{{Manifest: policy.Itself, Field: policy.Annotations, Key: policy.UnlockAnnotation, Remove: true}})
}
