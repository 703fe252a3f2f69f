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
	among := func(names []string) string {
		if len(names) == 0 {
			return never
		}
		return "name in " + quoteList(names)
	}
	execution := fmt.Sprintf("name.startsWith(%s)", quote(policy.ExecutionPrefix))
	createdByKarmada := allOf(hasValue("labels", policy.SystemLabel, "true"), not(hasValue("labels", policy.CopyLabel, "true")))
	var role string
	for _, rule := range []struct {
		when string
		role policy.Role
	}{
		{anyOf(matches(policy.NeverManaged), matches(n.Ignore)), ""},
		{allOf(constant(p.Site == policy.ControlPlane), execution), policy.ExecutionRole},
		{anyOf(matches(n.Install), among(p.Discovered.Install)), policy.InstallRole},
		{allOf(constant(p.Site != policy.ControlPlane), execution), ""},
		{anyOf(matches(n.Cluster), among(p.Discovered.Cluster), allOf(constant(n.Discover), createdByKarmada)), policy.ClusterRole},
	} {
		if rule.when != never {
			role += fmt.Sprintf("%s ? %s : ", rule.when, quote(string(rule.role)))
		}
	}
	role += `""`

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
	return withRole(p, "object", allOf(`role != ""`, "role != "+quote(string(policy.ExecutionRole)), not(labelled(p))))
}

func isLocked(p *policy.Policy) string {
	unlock := fmt.Sprintf(`oldObject.metadata.?annotations[?%s].orValue("")`, quote(policy.UnlockAnnotation))
	return withRole(p, "oldObject", allOf(`role != ""`, unlock+" != name"))
}
