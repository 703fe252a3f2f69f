package policy

import (
	"fmt"

	"github.com/karmada-guard/karmada-guard/pkg/internal/cel"
)

// BindingDeletion refuses to delete a binding that Karmada still wants, and would not put back.
const BindingDeletion Rule = "binding-deletion"

var protectBindings = setting{"protection.bindings", func(p *Policy) Action { return p.Protection.Bindings }}

var bindingDeletion = rule{
	name:     BindingDeletion,
	setting:  protectBindings,
	requests: when(protectBindings.isOn, bindingRequests(Delete)...),
	// It fails open, since the namespace controller deletes bindings too.
	validating:   whileLocked(mayDeleteWantedBinding, nil, judgeBindingDeletion),
	rights:       namespaceLookup,
	verifyRights: func(*Policy) []Right { return bindingRights("list", "delete") },
}

func mayDeleteWantedBinding(*Policy) string {
	hasLabel := func(key string) string {
		return fmt.Sprintf(`oldObject.metadata.?labels[?%s].orValue("") != ""`, cel.Quote(key))
	}
	hasAny := func(field string) string { return "size(" + specList("oldObject", field) + ") > 0" }
	return cel.All(cel.Not(isFromGarbageCollector), hasOwner, cel.Not(isPreserved("oldObject")),
		cel.Any(hasLabel(PolicyIDLabel), hasLabel(ClusterPolicyIDLabel), hasAny("requiredBy")),
		cel.Any(hasAny("clusters"), hasAny("requiredBy"), hasAny("gracefulEvictionTasks")))
}

func judgeBindingDeletion(p *Policy, r Request) Decision {
	binding := r.Old.binding()
	members := sortedNameSet(binding.DeliveredTo())
	isWanted := r.Old.ClaimedBy() != nil || len(binding.RequiredBy) > 0
	if r.fromGarbageCollector() || !r.Old.HasOwner || binding.Preserved || !isWanted || len(members) == 0 {
		return Decision{}
	}
	switch terminating, err := inTerminatingNamespace(r.Old, r.Live); {
	case err != nil:
		return unchecked(r.Old, "its namespace", err)
	case terminating:
		return Decision{}
	}
	return protectBindings.protect(p, r, risk{
		loss: fmt.Sprintf("delivers %s to %s, which would lose it until the template next changes",
			binding.Template(), describeMembers(members)),
		wayOut: "delete the template or change its propagation policy instead, or run",
	})
}
