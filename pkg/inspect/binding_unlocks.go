package inspect

import (
	"context"
	"maps"
	"slices"
	"time"

	"github.com/karmada-guard/karmada-guard/pkg/karmada"
	"github.com/karmada-guard/karmada-guard/pkg/policy"
	"github.com/karmada-guard/karmada-guard/pkg/rules"
)

// bindingUnlocks is what the topic of the bindings keeps of the unlocks on them, and on their policies.
type bindingUnlocks struct {
	bindings []writtenBinding
	policies map[karmada.Reference]*policy.Object
	// inUse holds the policies that have a binding which is on no member, or is about to be.
	inUse map[karmada.Reference]bool
}

func isOffItsMembers(binding *policy.Object) bool {
	return len(binding.Binding.Members()) == 0 || rules.IsPlacementKept(binding)
}

func (u *bindingUnlocks) add(binding *policy.Object, written time.Time) {
	if binding.Unlocked() {
		u.bindings = append(u.bindings, writtenBinding{binding, written})
	}
	if claimedBy := binding.ClaimedBy(); claimedBy != nil && isOffItsMembers(binding) {
		if u.inUse == nil {
			u.inUse = map[karmada.Reference]bool{}
		}
		u.inUse[claimedBy.Reference()] = true
	}
}

// unlockedPolicies passes over errors: a binding that is reported for want of this is still one that runs nowhere.
func unlockedPolicies(ctx context.Context, s *Snapshot) map[karmada.Reference]*policy.Object {
	unlocked := map[karmada.Reference]*policy.Object{}
	for _, objects := range s.inScope(karmada.Policies) {
		_ = objects.FromCache().MetadataOnly().Each(ctx, "", func(o *policy.Object) {
			if o.Unlocked() {
				o.Kind = scoped("PropagationPolicy", o.Reference()).Kind
				unlocked[o.Reference()] = o
			}
		}, nextPage)
	}
	return unlocked
}

// unlockedBindings reports an unlock that lies unused, since it would let the next mistake through. Any other is only a note.
func unlockedBindings(s *Snapshot, bound boundTemplates) (found findings) {
	liftedByUnlock := []policy.Rule{rules.BindingDeletion, rules.BindingPlacement, rules.KeepData}
	if !slices.ContainsFunc(liftedByUnlock, func(rule policy.Rule) bool { return rules.Enabled(s.Policy, rule) }) {
		return nil
	}
	var others []string
	report := func(pair karmada.Pair, o *policy.Object, isUnused bool, since time.Time) {
		resource := pair.For(o.Namespace)
		// Those of protection.objects have a check of their own.
		if _, isListed := rules.ProtectsObject(s.Policy, resource, o); isListed || !isUnused || !rules.KeepsPlacements(s.Policy) {
			others = append(others, o.String())
			return
		}
		f := about(o, "is unlocked, so a placement that fits no member would delete what it delivers", "run: "+rules.LockCommand(resource, o))
		f.since = since
		found = append(found, f)
	}
	unlocks := bound.unlocks
	for _, o := range slices.SortedFunc(maps.Values(unlocks.policies), byReference) {
		report(karmada.Policies, o, !unlocks.inUse[o.Reference()], time.Time{})
	}
	slices.SortFunc(unlocks.bindings, func(a, b writtenBinding) int { return byReference(a.Object, b.Object) })
	for _, b := range unlocks.bindings {
		// On data, an unlock also says that it is not to be kept.
		report(karmada.Bindings, b.Object, !isOffItsMembers(b.Object) && !rules.HoldsData(b.Binding), b.written)
	}
	if len(others) == 0 {
		return found
	}
	return append(found, notes("these are unlocked, so the guard lets their objects leave the members: "+firstOf(others))...)
}
