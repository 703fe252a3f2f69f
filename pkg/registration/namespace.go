package registration

import (
	"fmt"
	"maps"
	"slices"

	"github.com/karmada-guard/karmada-guard/pkg/policy"
)

// withRole evaluates body with the variables name, labels and role bound for
// the namespace in object. It mirrors Policy.Role.
func withRole(p *policy.Policy, object, body string) string {
	n := &p.Namespaces
	matches := func(patterns policy.Patterns) string { return match("name", patterns).expression }
	unmanaged := anyOf(matches(policy.NeverManaged), matches(n.Ignore), fmt.Sprintf("name.startsWith(%s)", quote(policy.ExecutionPrefix)))
	role := fmt.Sprintf(`%s ? "" : %s ? %s : %s ? %s : ""`,
		unmanaged,
		matches(n.Install), quote(string(policy.InstallRole)),
		matches(n.Cluster), quote(string(policy.ClusterRole)))

	name := fmt.Sprintf(`has(%[1]s.metadata.name) ? %[1]s.metadata.name : %[1]s.metadata.?generateName.orValue("") + %[2]s`,
		object, quote(policy.UnknownSuffix))
	// Names are validated only after mutation, and a huge one would exceed the cost limit.
	const implausible = "size(name) > 253"
	return let("name", name, anyOf(implausible,
		let("labels", object+".metadata.?labels.orValue({})",
			let("role", role, body))))
}

// labelled mirrors Policy.LabelEdits for a managed namespace.
func labelled(p *policy.Policy) string {
	terms := []string{
		hasKey("labels", policy.ManagedByLabel),
		fmt.Sprintf(`labels[?%s].orValue("") == role`, quote(policy.RoleLabel)),
	}
	skip := hasValue("labels", policy.SkipLabel, "true")
	if propagated := match("name", p.Namespaces.Propagate).expression; propagated != never {
		skip = fmt.Sprintf("(%s ? %s : %s)", propagated, not(hasKey("labels", policy.SkipLabel)), skip)
	}
	terms = append(terms, skip)
	for _, key := range slices.Sorted(maps.Keys(p.Namespaces.Labels)) {
		terms = append(terms, hasValue("labels", key, p.Namespaces.Labels[key]))
	}
	return allOf(terms...)
}

func needsLabelEdits(p *policy.Policy) string {
	return withRole(p, "object", fmt.Sprintf(`role == "" ? %s : %s`, hasKey("labels", policy.RoleLabel), not(labelled(p))))
}

func lacksRequiredLabels(p *policy.Policy) string {
	return withRole(p, "object", allOf(`role != ""`, not(labelled(p))))
}

func isLocked(p *policy.Policy) string {
	unlock := fmt.Sprintf(`oldObject.metadata.?annotations[?%s].orValue("")`, quote(policy.UnlockAnnotation))
	return withRole(p, "oldObject", allOf(`role != ""`, unlock+" != name"))
}
