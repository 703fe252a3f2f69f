package registration

import (
	"fmt"
	"maps"
	"slices"

	"github.com/karmada-guard/karmada-guard/pkg/policy"
)

func among(variable string, names []string) string {
	if len(names) == 0 {
		return never
	}
	return variable + " in " + quoteList(names)
}

// roleOf mirrors Policy.Role, for the variables name and labels.
func roleOf(p *policy.Policy, inherited map[string]policy.Role) string {
	n := &p.Namespaces
	matches := func(patterns policy.Patterns) string { return match("name", patterns).expression }
	inheriting := func(role policy.Role) string {
		return among("name", slices.DeleteFunc(slices.Sorted(maps.Keys(inherited)), func(name string) bool { return inherited[name] != role }))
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
		{anyOf(matches(n.Install), among("name", p.Discovered.Install)), policy.InstallRole},
		{allOf(anyOf(constant(p.Site == policy.ControlPlane), not(execution)),
			anyOf(matches(n.Cluster), among("name", p.Discovered.Cluster), allOf(constant(n.Discover), createdByKarmada))), policy.ClusterRole},
		{inheriting(policy.InstallRole), policy.InstallRole},
		{inheriting(policy.ClusterRole), policy.ClusterRole},
		{inheriting(policy.ExecutionRole), policy.ExecutionRole},
	} {
		if rule.when != never {
			role += fmt.Sprintf("%s ? %s : ", rule.when, quote(string(rule.role)))
		}
	}
	return role + `""`
}

// withRole evaluates body with the variables name, labels and role bound for the namespace in object.
func withRole(object, role, body string) string {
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
	return anyOf(changesParent(p), withRole("object", roleOf(p, p.Discovered.Inherited),
		fmt.Sprintf(`role == "" ? %s : %s`, hasKey("labels", policy.RoleLabel), not(labelled(p)))))
}

func lacksRequiredLabels(p *policy.Policy) string {
	reserved := among("name", []string{policy.DefaultInstall.Text, policy.DefaultCluster.Text})
	return withRole("object", roleOf(p, nil), allOf(`role != ""`, "role != "+quote(string(policy.ExecutionRole)), not(reserved), not(labelled(p))))
}

func isLocked(p *policy.Policy) string {
	unlock := fmt.Sprintf(`oldObject.metadata.?annotations[?%s].orValue("")`, quote(policy.UnlockAnnotation))
	// The label covers a sub-namespace that is too new to be listed.
	inherits := allOf(constant(p.HasTrees()), hasKey("labels", policy.RoleLabel), parentOf(p, "oldObject")+` != ""`)
	return withRole("oldObject", roleOf(p, p.Discovered.Inherited),
		anyOf(allOf(anyOf(`role != ""`, inherits), unlock+" != name"), among("name", p.Discovered.Cascading)))
}
