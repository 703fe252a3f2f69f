package rules

import (
	"fmt"
	"maps"
	"slices"

	"github.com/karmada-guard/karmada-guard/pkg/karmada"
	"github.com/karmada-guard/karmada-guard/pkg/match"
	"github.com/karmada-guard/karmada-guard/pkg/policy"
)

// roleCEL is Role in CEL, for the variables name and labels.
func roleCEL(p *policy.Policy, inherited map[string]policy.Role) string {
	n := &p.Namespaces
	matches := func(patterns match.Patterns) string { return patterns.CEL("name").Expression }
	inheriting := func(role policy.Role) string {
		return match.In("name", slices.DeleteFunc(slices.Sorted(maps.Keys(inherited)), func(name string) bool { return inherited[name] != role }))
	}
	execution := fmt.Sprintf("name.startsWith(%s)", match.Quote(karmada.ExecutionPrefix))
	createdByKarmada := match.All(match.HasValue("labels", karmada.SystemLabel, "true"), match.Not(match.HasValue("labels", karmada.CopyLabel, "true")))
	var role string
	for _, rule := range []struct {
		when string
		role policy.Role
	}{
		{match.Any(matches(policy.NeverManaged), matches(n.Ignore)), ""},
		{match.All(match.Bool(p.OnControlPlane()), execution), policy.ExecutionRole},
		{match.Any(matches(n.Install), match.In("name", p.Discovered.Install)), policy.InstallRole},
		{match.All(match.Any(match.Bool(p.OnControlPlane()), match.Not(execution)),
			match.Any(matches(n.Cluster), match.In("name", p.Discovered.Cluster), match.All(match.Bool(n.Discover), createdByKarmada))), policy.ClusterRole},
		{inheriting(policy.InstallRole), policy.InstallRole},
		{inheriting(policy.ClusterRole), policy.ClusterRole},
		{inheriting(policy.ExecutionRole), policy.ExecutionRole},
	} {
		if rule.when != match.False {
			role += fmt.Sprintf("%s ? %s : ", rule.when, match.Quote(string(rule.role)))
		}
	}
	return role + `""`
}

// withRoleCEL evaluates body with the variables name, labels and role bound for the namespace in object.
func withRoleCEL(object, role, body string) string {
	name := fmt.Sprintf(`has(%[1]s.metadata.name) ? %[1]s.metadata.name : %[1]s.metadata.?generateName.orValue("") + %[2]s`,
		object, match.Quote(policy.UnknownSuffix))
	// Names are validated only after mutation, and a huge one would exceed the cost limit.
	const implausible = "size(name) > 253"
	return match.Let("name", name, match.Any(implausible,
		match.Let("labels", object+".metadata.?labels.orValue({})",
			match.Let("role", role, body))))
}

// isExecutionSpaceCEL is IsExecutionSpace in CEL.
func isExecutionSpaceCEL(p *policy.Policy, name string) string {
	ignored := p.Namespaces.Ignore.CEL("name").Expression
	return match.Let("name", name, match.All("name.startsWith("+match.Quote(karmada.ExecutionPrefix)+")", match.Not(ignored)))
}

// protectsCEL is Protects in CEL, for the variables name and labels.
func protectsCEL(p *policy.Policy) string {
	n := &p.Namespaces
	return match.All(n.Protect.CEL("name").Expression, match.Not(match.All(match.Bool(!p.OnControlPlane()), match.HasValue("labels", karmada.CopyLabel, "true"))),
		match.Not(policy.NeverManaged.CEL("name").Expression), match.Not(n.Ignore.CEL("name").Expression))
}

// parentCEL is Parent in CEL.
func parentCEL(p *policy.Policy, object string) (expression string) {
	for c := range p.TreeControllers {
		next := fmt.Sprintf(`%s.metadata.?%s[?%s].orValue("")`, object, c.Tree.Parent.Field, match.Quote(c.Tree.Parent.Name))
		if expression != "" {
			next = fmt.Sprintf(`(%s != "" ? %s : %s)`, expression, expression, next)
		}
		expression = next
	}
	return expression
}

// mayBeOmittedCEL is true for a stored namespace whose name may be among the omitted.
func mayBeOmittedCEL(p *policy.Policy) string {
	return match.All(match.Bool(p.Discovered.Omitted.Names), "oldObject != null", match.HasKey(oldLabelsCEL, policy.RoleLabel),
		match.Any(match.Bool(p.OnControlPlane()), match.All(match.Bool(p.HasTrees()), parentCEL(p, "oldObject")+` != ""`)))
}
