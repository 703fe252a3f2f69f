package registration

import (
	"fmt"
	"maps"
	"slices"

	admissionv1 "k8s.io/api/admissionregistration/v1"

	"github.com/karmada-guard/karmada-guard/pkg/policy"
)

func writtenBy(g *policy.Propagator) string {
	return allOf(constant(g.Enabled), `request.userInfo.?username.orValue("") == `+quote(g.User))
}

func ownKey(field policy.Field, key string) string {
	keys := "object.metadata." + string(field)
	return allOf(isMap(keys), hasKey(keys, key))
}

// copyHooks returns a hook for each controller's copies.
func copyHooks(p *policy.Policy, failClosed bool) []hook {
	x := &p.Exclusions
	copies := func(rule policy.Rule, g *policy.Propagator, marked string) hook {
		h := hook{name: rule, failClosed: failClosed, condition: allOf(writtenBy(g), marked, holdsKey(x.Exclude, x.Keep, "object", "1"))}
		for _, resource := range g.Resources {
			h.rules = append(h.rules, namespaced(writes, resource))
		}
		return h
	}
	return []hook{
		copies(policy.AccurateExclusions, &p.Accurate, ownKey(policy.Annotations, policy.AccurateMarker)),
		copies(policy.HNCExclusions, &p.HNC, ownKey(policy.Labels, policy.HNCMarker)),
	}
}

func namespaced(operations []admissionv1.OperationType, resource policy.Resource) admissionv1.RuleWithOperations {
	r := rule(operations, resource.Group, "*", resource.Name)[0]
	r.Scope = new(admissionv1.NamespacedScope)
	return r
}

func notInheritedHook(p *policy.Policy) hook {
	own := policy.OwnKeys.List()
	ownLabels := slices.Clone(own)
	for _, key := range slices.Sorted(maps.Keys(p.Namespaces.Labels)) {
		ownLabels = append(ownLabels, policy.Pattern{Text: key})
	}
	listed := holdsKey(p.NotInherited, policy.KeyPatterns{Labels: policy.NewPatterns(ownLabels...), Annotations: policy.OwnKeys}, "object", "1")
	markers := policy.KeyPatterns{Annotations: policy.NewPatterns(policy.Pattern{Text: policy.PropagateNonePrefix + "*"})}
	optedOut := holdsKey(markers, policy.KeyPatterns{}, "object", "1")
	return hook{
		policy.NotInherited, rule(writes, "", "v1", "namespaces"), !p.Exclusions.FailOpen,
		anyOf(allOf(anyOf(writtenBy(&p.Accurate), writtenBy(&p.HNC)), listed), allOf(writtenBy(&p.HNC), optedOut)),
	}
}

// parentOf mirrors Policy.Parent.
func parentOf(p *policy.Policy, object string) string {
	accurate := fmt.Sprintf(`%s.metadata.?labels[?%s].orValue("")`, object, quote(policy.AccurateParent))
	hnc := fmt.Sprintf(`%s.metadata.?annotations[?%s].orValue("")`, object, quote(policy.HNCParent))
	switch {
	case !p.HNC.Enabled:
		return accurate
	case !p.Accurate.Enabled:
		return hnc
	}
	return fmt.Sprintf(`(%s != "" ? %s : %s)`, accurate, accurate, hnc)
}

// changesParent is true for the creation of any sub-namespace: only a lookup can say whether its parent is managed.
func changesParent(p *policy.Policy) string {
	return allOf(constant(p.HasTrees()), fmt.Sprintf(`%s != (oldObject == null ? "" : %s)`, parentOf(p, "object"), parentOf(p, "oldObject")))
}

// anchorHook covers the objects whose deletion makes a controller delete a namespace. If
// only the namespace were guarded, they would hang, and take it the moment it was unlocked.
func anchorHook(p *policy.Policy) hook {
	h := hook{name: policy.AnchorDeletion, failClosed: p.Namespaces.Deletion == policy.Deny}
	if p.Accurate.Enabled {
		h.rules = append(h.rules, namespaced(deletes, policy.SubNamespaceResource))
	}
	if p.HNC.Enabled {
		h.rules = append(h.rules, namespaced(deletes, policy.AnchorResource))
	}
	// The parent's role covers a sub-namespace that is too new to be listed.
	h.condition = anyOf(among("oldObject.metadata.name", slices.Concat(p.Discovered.Cascading, p.Discovered.ByLabel)), fmt.Sprintf(
		`[oldObject.metadata.name, oldObject.metadata.?namespace.orValue("")].exists(name, %s)`,
		let("labels", `{"":""}`, "("+roleOf(p, p.Discovered.Inherited)+`) != ""`)))
	return h
}
