package inspect

import (
	"cmp"
	"slices"

	"github.com/karmada-guard/karmada-guard/pkg/policy"
	"github.com/karmada-guard/karmada-guard/pkg/rules"
)

// urgentProblems come first in status, in this order: a loss with a deadline, a guard or a Karmada
// that is not working, and then what is lost or stuck. Any other keeps its topic's place.
var urgentProblems = []string{
	rules.EvictionPending,
	"paused", "not-registered", "not-alive", "missing-work-crd", "missing-cluster-api",
	"held-member", rules.RunsNowhere, rules.NotApplied, rules.RefusedPlacement,
}

func byUrgency(a, b Finding) int {
	i, j := slices.Index(urgentProblems, a.Problem), slices.Index(urgentProblems, b.Problem)
	return cmp.Or(firstIf(i >= 0, j >= 0), i-j)
}

// matters is true for the binding of a workload or of data, which is listed before that of a ConfigMap or a Service.
func matters(binding *policy.Object) bool {
	return binding.Binding.HasReplicas() || rules.HoldsData(binding.Binding)
}

func byWhatMatters(a, b *policy.Object) int {
	return cmp.Or(firstIf(matters(a), matters(b)), byReference(a, b))
}

// firstIf compares two items by whether each passes a test.
func firstIf(a, b bool) int {
	switch {
	case a == b:
		return 0
	case a:
		return -1
	}
	return 1
}
