package rules

import (
	"fmt"
	"slices"

	"github.com/karmada-guard/karmada-guard/pkg/match"
	"github.com/karmada-guard/karmada-guard/pkg/policy"
)

// AnchorDeletion covers the objects whose deletion makes a controller delete a namespace. If
// only the namespace were guarded, they would hang, and take it the moment it was unlocked.
const AnchorDeletion policy.Rule = "anchor-deletion"

var anchorDeletion = rule{
	name:    AnchorDeletion,
	setting: protectNamespaces,
	requests: forTrees(func(c *policy.Copier, _ *policy.Policy) []ResourceRule {
		return []ResourceRule{{Operations: deletes, Resource: c.Tree.Anchor, AnyVersion: true, Namespaced: true}}
	}),
	validating: &phase{
		condition: mayAnchorManagedNamespaceCEL, decide: judgeAnchorDeletion, failClosed: protectNamespaces.denies,
		// An anchor does not show its namespace's labels.
		second: whileOmitted(fixed(match.True)),
	},
	rights: deletionLookups,
}

func mayAnchorManagedNamespaceCEL(p *policy.Policy) string {
	// The parent's role covers a sub-namespace that is too new to be listed.
	return match.Any(mayHoldListedObjectsCEL(p),
		match.In("oldObject.metadata.name", slices.Concat(p.Discovered.Cascading, p.Discovered.ByLabel)),
		match.Let("name", "oldObject.metadata.name", match.Let("labels", `{"":""}`, protectsCEL(p))), fmt.Sprintf(
			`[oldObject.metadata.name, oldObject.metadata.?namespace.orValue("")].exists(name, %s)`,
			match.Let("labels", `{"":""}`, "("+roleCEL(p, p.Discovered.Inherited)+`) != ""`)))
}

// judgeAnchorDeletion takes the name from the object: in a collection delete, the request has none.
func judgeAnchorDeletion(p *policy.Policy, r policy.Request) policy.Decision {
	anchor := r.Old
	namespace, err := r.Lookups.Namespace(anchor.Name)
	if err != nil {
		return cannotTell(p, anchor, "its namespace", err)
	}
	// An anchor that lost a conflict for its name deletes nothing.
	if namespace == nil || namespace.Terminating || p.Parent(namespace) != anchor.Namespace {
		return policy.Decision{}
	}
	decision := judgeDeletion(p, namespace, r)
	if decision.Refusal != "" {
		if parent, _ := r.Lookups.Namespace(anchor.Namespace); parent != nil && parent.Terminating {
			return policy.Decision{}
		}
		decision.Refusal = fmt.Sprintf("deleting %s deletes its namespace: %s", anchor, decision.Refusal)
	}
	return decision
}
