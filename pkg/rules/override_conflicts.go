package rules

import (
	"fmt"
	"slices"
	"strings"

	"github.com/karmada-guard/karmada-guard/pkg/karmada"
	"github.com/karmada-guard/karmada-guard/pkg/match"
	"github.com/karmada-guard/karmada-guard/pkg/message"
	"github.com/karmada-guard/karmada-guard/pkg/policy"
)

// OverrideConflicts refuses an override policy that would break under the guard's own. It has no webhook: the API server
// judges by the ConflictTests, whether a guard runs or not. Only check asks the rule itself.
const OverrideConflicts policy.Rule = "override-conflicts"

var overrideConflictMode = setting{"exclusions.conflicts", func(p *policy.Policy) policy.Action { return p.Exclusions.Conflicts }}

var overrideConflicts = rule{
	name:    OverrideConflicts,
	setting: overrideConflictMode,
	requests: when(func(p *policy.Policy) bool { return p.UsesOverridePolicy() && overrideConflictMode.isOn(p) },
		requestsFor(writes, karmada.OverridePolicies, karmada.ClusterOverridePolicies)...),
	validating: &phase{condition: fixed(match.False), decide: judgeOverridePolicy},
}

// ConflictTest is one validation of an admission policy.
type ConflictTest struct {
	// PassesCEL is false for a write that makes an override policy depend on a further key. MessageCEL names that key.
	PassesCEL, MessageCEL string
}

// ConflictTests has one for the labels and one for the annotations, where the guard's own policy removes any.
func ConflictTests(p *policy.Policy) (tests []ConflictTest) {
	quoted := map[policy.Field][]string{}
	for _, key := range p.OverriddenKeys() {
		quoted[key.Field] = append(quoted[key.Field], match.Quote(key.Name))
	}
	for _, field := range policy.Fields {
		if quoted[field] == nil {
			continue
		}
		keys := "[" + strings.Join(quoted[field], ",") + "]"
		isNew := match.All(dependsOnKeyCEL("object", field), match.Not(match.All("oldObject != null", dependsOnKeyCEL("oldObject", field))))
		tests = append(tests, ConflictTest{
			PassesCEL: fmt.Sprintf("!%s.exists(key, %s)", keys, isNew),
			MessageCEL: fmt.Sprintf("%s + %s.filter(key, %s)[0] + %s",
				match.Quote(`this policy needs the excluded `+field.Singular()+` "`), keys, isNew, match.Quote(`", `+conflictAdvice)),
		})
	}
	return tests
}

const conflictAdvice = "which Karmada removes before it applies this policy; select by name or by another label, " +
	"use labelsOverrider or annotationsOverrider instead of a path to that key, or list the key in exclusions.keep"

// dependsOnKeyCEL is DependsOn in CEL, for the variable key.
func dependsOnKeyCEL(object string, field policy.Field) string {
	selectors := specListCEL(object, "resourceSelectors")
	isNamespaced := "request.resource.resource == " + match.Quote(karmada.OverridePolicies.Name)
	selectsByKey := match.All(match.Bool(field == policy.Labels), isNamespaced, selectors+`.exists(s, s.?name.orValue("") == "" && `+match.Any(
		"key in s.?labelSelector.?matchLabels.orValue({})",
		`s.?labelSelector.?matchExpressions.orValue([]).exists(e, e.?key.orValue("") == key)`)+")")
	comesFirst := match.All(match.Not(isNamespaced), object+`.metadata.?name.orValue("") < `+match.Quote(policy.OverridePolicyName),
		selectors+`.all(s, s.?name.orValue("") == "" && !has(s.labelSelector))`)
	// The deprecated overriders count only where there are no rules.
	rules := fmt.Sprintf("(size(%[1]s) > 0 ? %[1]s : [%[2]s.?spec.orValue({})])", specListCEL(object, "overrideRules"), object)
	path := match.Quote("/metadata/"+string(field)+"/") + ` + key.replace("~", "~0").replace("/", "~1")`
	needsKey := match.Let("path", path, rules+".exists(rule, "+ruleNeedsKeyCEL(field)+")")
	return match.Any(selectsByKey, match.All(match.Not(comesFirst), needsKey))
}

// ruleNeedsKeyCEL is true if an overrider of the variable rule has a path to the key, and no earlier one has added it.
func ruleNeedsKeyCEL(field policy.Field) string {
	overriders := func(name string) string { return "rule.?overriders.?" + name + ".orValue([])" }
	const (
		atPath = `o.?path.orValue("") == path`
		adds   = `o.?operator.orValue("") == "add"`
		hasKey = "has(o.value) && type(o.value) == map && key in o.value"
	)
	setsWholeMap := match.All(`o.?path.orValue("") == `+match.Quote("/metadata/"+string(field)), hasKey)
	firstStepNeedsIt := match.Let("steps", overriders("plaintext")+".filter(o, "+match.Any(atPath, setsWholeMap)+")",
		match.All("size(steps) > 0", match.Let("o", "steps[0]", match.All(atPath, match.Not(adds)))))
	return match.Any(
		overriders("imageOverrider")+`.exists(o, o.?predicate.?path.orValue("") == path)`,
		match.All(
			match.Any(overriders("fieldOverrider")+`.exists(o, o.?fieldPath.orValue("") == path)`, firstStepNeedsIt),
			match.Not(overriders(string(field)+"Overrider")+".exists(o, "+match.All(adds, hasKey)+")")))
}

func judgeOverridePolicy(p *policy.Policy, r policy.Request) policy.Decision {
	contested := p.Overridden(r.Object.DependsOn())
	if len(contested) == 0 {
		return policy.Decision{}
	}
	var before []policy.Key
	if r.Old != nil {
		before = r.Old.DependsOn()
	}
	if i := slices.IndexFunc(contested, func(key policy.Key) bool { return !slices.Contains(before, key) }); i >= 0 && overrideConflictMode.denies(p) {
		return policy.Decision{Refusal: fmt.Sprintf("%s needs the excluded %s, %s", r.Object, contested[i], conflictAdvice), Cause: overrideConflictMode.path}
	}
	problem, remedy := ExplainConflict(p, r.Object, contested...)
	return policy.Decision{Warnings: []string{fmt.Sprintf("%s %s; %s", r.Object, problem, remedy)}, Cause: overrideConflictMode.path}
}

// ExplainConflict says, after the policy's name, what follows from the keys that it contests, and how to write it differently.
func ExplainConflict(p *policy.Policy, o *policy.Object, keys ...policy.Key) (problem, remedy string) {
	var uses, remedies []string
	byPath := slices.DeleteFunc(slices.Clone(keys), func(key policy.Key) bool { return !slices.Contains(o.Override.Needs, key) })
	bySelector := slices.DeleteFunc(slices.Clone(keys), func(key policy.Key) bool { return slices.Contains(byPath, key) })
	if len(bySelector) > 0 {
		uses = append(uses, "selects by the excluded "+strings.Join(message.List(bySelector, policy.Key.String), ", "))
		remedies = append(remedies, "select by name or by another label, or use a ClusterOverridePolicy")
	}
	if len(byPath) > 0 {
		uses = append(uses, "has a path to the excluded "+strings.Join(message.List(byPath, policy.Key.String), ", "))
		remedies = append(remedies, "drop that overrider, since the key reaches no member anyway")
	}
	if p.IsRedundant(o) {
		remedies = []string{"delete this policy, since it only removes keys that the guard removes anyway"}
	}
	problem = strings.Join(uses, ", and ") + "; to prevent that, only the guard will remove that key, in every namespace, and " +
		p.Exclusions.WhileDown()
	return problem, strings.Join(remedies, ", and ")
}
