package policy

import (
	"fmt"
	"slices"

	"github.com/karmada-guard/karmada-guard/pkg/internal/cel"
)

// AnchorDeletion covers the objects whose deletion makes a controller delete a namespace. If
// only the namespace were guarded, they would hang, and take it the moment it was unlocked.
const AnchorDeletion Rule = "anchor-deletion"

var anchorDeletion = rule{
	name:    AnchorDeletion,
	setting: protectNamespaces,
	requests: forTrees(func(c *Copier, _ *Policy) []Match {
		return []Match{{Operations: deletes, Resource: c.tree.anchor, Version: "*", Namespaced: true}}
	}),
	validating: &phase{
		condition: mayAnchorManagedNamespace, decide: judgeAnchorDeletion, failClosed: protectNamespaces.denies,
		// An anchor does not show its namespace's labels.
		second: whileOmitted(fixed(cel.True)),
	},
	rights:       deletionLookups,
	verifyRights: forTrees(func(c *Copier, _ *Policy) []Right { return may(true, c.tree.anchor, "delete") }),
}

func mayAnchorManagedNamespace(p *Policy) string {
	// The parent's role covers a sub-namespace that is too new to be listed.
	return cel.Any(cel.In("oldObject.metadata.name", slices.Concat(p.Discovered.Cascading, p.Discovered.ByLabel)),
		cel.Let("name", "oldObject.metadata.name", cel.Let("labels", `{"":""}`, p.protectedExpression())), fmt.Sprintf(
			`[oldObject.metadata.name, oldObject.metadata.?namespace.orValue("")].exists(name, %s)`,
			cel.Let("labels", `{"":""}`, "("+p.roleExpression(p.Discovered.Inherited)+`) != ""`)))
}

// judgeAnchorDeletion takes the name from the object: in a collection delete, the request has none.
func judgeAnchorDeletion(p *Policy, r Request) Decision {
	anchor := r.Old
	namespace, err := r.Live.Namespace(anchor.Name)
	if err != nil {
		return p.cannotTell(anchor, "its namespace", err)
	}
	// An anchor that lost a conflict for its name deletes nothing.
	if namespace == nil || namespace.Terminating || p.Parent(namespace) != anchor.Namespace {
		return Decision{}
	}
	decision := p.judgeDeletion(namespace, r.Live)
	if decision.Refusal != "" {
		if parent, _ := r.Live.Namespace(anchor.Namespace); parent != nil && parent.Terminating {
			return Decision{}
		}
		decision.Refusal = fmt.Sprintf("deleting %s deletes its namespace: %s", anchor, decision.Refusal)
	}
	return decision
}
