package rules

import (
	"fmt"
	"slices"

	"github.com/karmada-guard/karmada-guard/pkg/karmada"
	"github.com/karmada-guard/karmada-guard/pkg/match"
	"github.com/karmada-guard/karmada-guard/pkg/message"
	"github.com/karmada-guard/karmada-guard/pkg/policy"
)

var bindingUpdates = requestsFor([]policy.Operation{policy.Update}, karmada.Bindings[:]...)

func bindingRights(verbs ...string) []Right {
	return append(May(karmada.ResourceBindings, verbs...), May(karmada.ClusterResourceBindings, verbs...)...)
}

// bindingOf is empty for an object that has no binding's spec.
func bindingOf(o *policy.Object) *karmada.Binding {
	if o.Binding == nil {
		return &karmada.Binding{}
	}
	return o.Binding
}

var worksLookup = May(karmada.Works, "list")

// isPreservedOn is true if Karmada would leave the binding's copies on those members. Karmada goes by
// the flag in each Work, which gets it from the binding only at its next rendering.
func isPreservedOn(members []string, binding *policy.Object, lookups policy.Lookups) (bool, error) {
	if !bindingOf(binding).Preserved {
		return false, nil
	}
	for _, member := range members {
		works, err := lookups.WorksOf(binding, member)
		if err != nil || slices.ContainsFunc(works, func(work *policy.Object) bool { return !work.Preserved }) {
			return false, err
		}
	}
	return true, nil
}

func describeMembers(names []string) string {
	if len(names) == 1 {
		return "member cluster " + message.Quote(names[0])
	}
	return "member clusters " + message.Enumerate(names)
}

// forScheduler ends a refusal's line. The scheduler quotes it in brackets, and one of them would end up in the command.
func forScheduler(decision policy.Decision) policy.Decision {
	if decision.Refusal != "" {
		decision.Refusal += "\n"
	}
	return decision
}

// The conditions on bindings and policies trust the fields' types. They can raise an error only for an object that its CRD's schema rejects.

func specListCEL(object, field string) string { return object + ".?spec.?" + field + ".orValue([])" }

var oldTargetsCEL, newTargetsCEL = specListCEL("oldObject", "clusters"), specListCEL("object", "clusters")

// maxComparisons keeps a condition within the API server's cost limit. Past it, the guard decides.
const maxComparisons = 250_000

// dropsMemberCEL is true for an update after which a member that was scheduled is not in the list kept.
// Unless among is nil, only those members count.
func dropsMemberCEL(kept string, among []string) string {
	counts := match.True
	if among != nil {
		counts = match.In("name", among)
	}
	tooMany := fmt.Sprintf("size(before) * (size(kept) + %d) > %d", len(among), maxComparisons)
	dropsOne := "before.exists(name, " + match.All(counts, "!(name in kept)") + ")"
	return match.All(oldTargetsCEL+" != "+newTargetsCEL,
		match.Let("before", oldTargetsCEL+".map(c, c.name)",
			match.Let("kept", kept, match.All("before != kept", match.Any(tooMany, dropsOne)))))
}

var stillScheduledCEL = newTargetsCEL + ".map(c, c.name)"
