package rules

import (
	"cmp"
	"slices"

	"github.com/karmada-guard/karmada-guard/pkg/karmada"
	"github.com/karmada-guard/karmada-guard/pkg/policy"
)

// These are the ways in which a binding's object is lost, or about to be. Each names a problem of status, and a reason in the metrics.
const (
	EvictionPending  = "eviction-pending"
	RunsNowhere      = "runs-nowhere"
	NotApplied       = "not-applied"
	RefusedPlacement = "refused-placement"
	UnkeptData       = "unkept-data"
)

// wantsAMember is false for a binding that may be on no member on purpose. That of a dependency has no placement.
func wantsAMember(binding *policy.Object) bool {
	b := bindingOf(binding)
	isSuspended := b.Suspension != nil && b.Suspension.Scheduling
	return b.Placement != nil && !b.ScaledToZero() && !isSuspended && !binding.Unlocked() && !binding.Terminating
}

// PendingEvictions returns those that will delete a copy when they time out, though no member has taken its place.
func PendingEvictions(binding *policy.Object) (pending []karmada.Eviction) {
	b := bindingOf(binding)
	if !wantsAMember(binding) || len(b.Members()) > 0 && b.Status.SchedulingFailure() == "" {
		return nil
	}
	for _, eviction := range b.Evictions {
		stays := eviction.SuppressDeletion || slices.Contains(append(b.Members(), b.Listed()...), eviction.FromCluster)
		if eviction.IsGraceful() && !stays {
			pending = append(pending, eviction)
		}
	}
	return pending
}

// IsUnplaced is true for a binding that should have a member, and has neither one nor a pending eviction.
func IsUnplaced(binding *policy.Object) bool {
	return wantsAMember(binding) && len(bindingOf(binding).Members()) == 0 && len(PendingEvictions(binding)) == 0
}

// UnappliedCopies returns those that a member should have, and that Karmada has yet to apply there.
func UnappliedCopies(binding *policy.Object) (unapplied []karmada.Copy) {
	b := bindingOf(binding)
	suspension := cmp.Or(b.Suspension, &karmada.Suspension{})
	if binding.Terminating || suspension.Dispatching || b.Status.Failed(karmada.FullyApplied) == nil {
		return nil
	}
	for _, member := range without(sortedSet(append(b.Members(), b.Listed()...)), suspension.DispatchingOn.ClusterNames) {
		copied := karmada.Copy{Member: member}
		if i := slices.IndexFunc(b.Status.Copies, func(c karmada.Copy) bool { return c.Member == member }); i >= 0 {
			copied = b.Status.Copies[i]
		}
		if !copied.Applied {
			unapplied = append(unapplied, copied)
		}
	}
	return unapplied
}
