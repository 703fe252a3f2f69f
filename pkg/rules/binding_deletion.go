package rules

import (
	"fmt"

	"github.com/karmada-guard/karmada-guard/pkg/karmada"
	"github.com/karmada-guard/karmada-guard/pkg/match"
	"github.com/karmada-guard/karmada-guard/pkg/policy"
)

// BindingDeletion refuses to delete a binding that Karmada still wants, and would not put back.
const BindingDeletion policy.Rule = "binding-deletion"

var bindingDeletion = deletion{
	name:              BindingDeletion,
	setting:           setting{"protection.bindings", func(p *policy.Policy) policy.Action { return p.Protection.Bindings }},
	resources:         karmada.Bindings[:],
	conditionCEL:      mayDeleteWantedBindingCEL,
	risk:              riskToBinding,
	controllersDelete: true,
	rights:            func(p *policy.Policy) []Right { return append(namespaceLookup(p), worksLookup...) },
}

func mayDeleteWantedBindingCEL(*policy.Policy) string {
	hasLabel := func(key string) string {
		return fmt.Sprintf(`oldObject.metadata.?labels[?%s].orValue("") != ""`, match.Quote(key))
	}
	hasAny := func(field string) string { return "size(" + specListCEL("oldObject", field) + ") > 0" }
	return match.All(match.Not(isFromGarbageCollectorCEL), hasOwnerCEL,
		match.Any(hasLabel(karmada.PolicyIDLabel), hasLabel(karmada.ClusterPolicyIDLabel), hasAny("requiredBy")),
		match.Any(hasAny("clusters"), hasAny("requiredBy"), hasAny("gracefulEvictionTasks")))
}

func riskToBinding(_ *policy.Policy, r policy.Request) risk {
	binding := bindingOf(r.Old)
	members := sortedSet(binding.DeliveredTo())
	isWanted := r.Old.ClaimedBy() != nil || len(binding.RequiredBy) > 0 || binding.Own != nil
	if fromGarbageCollector(r) || r.Old.OwnerCount == 0 || !isWanted || len(members) == 0 {
		return risk{}
	}
	switch preserved, err := isPreservedOn(members, r.Old, r.Lookups); {
	case err != nil:
		return notChecked("its Works", err)
	case preserved:
		return risk{}
	}
	if kept := KeptCopies(binding); len(without(members, kept)) == 0 {
		return risk{
			loss:   fmt.Sprintf("keeps %s on %s, which would lose it", r.Old.Template(), describeMembers(kept)),
			wayOut: "to delete a kept copy, use " + deleteKeptCommand(r.Old.Template()) + " instead, or run",
		}
	}
	return risk{
		loss: fmt.Sprintf("delivers %s to %s, which would lose it until the template next changes",
			r.Old.Template(), describeMembers(members)),
		wayOut: "delete the template or change its propagation policy instead, or run",
	}
}
