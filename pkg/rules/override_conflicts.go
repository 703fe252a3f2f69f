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

// OverrideConflicts tells the author of an override policy that would break under the guard's own.
// The guard then takes the key out of its policy, and every Work in the fleet that has the key depends on it.
const OverrideConflicts policy.Rule = "override-conflicts"

var overrideConflictMode = setting{"exclusions.conflicts", func(p *policy.Policy) policy.Action { return p.Exclusions.Conflicts }}

var overrideConflicts = rule{
	name:    OverrideConflicts,
	setting: overrideConflictMode,
	requests: when(func(p *policy.Policy) bool { return p.UsesOverridePolicy() && overrideConflictMode.isOn(p) },
		requestsFor(writes, karmada.OverridePolicies, karmada.ClusterOverridePolicies)...),
	validating: &phase{condition: mayContestKeyCEL, decide: judgeOverridePolicy},
}

// maxOverriders bounds each list that the condition walks, for the cost limit's sake. Past it, the guard decides.
const maxOverriders = 50

// anyOfCEL tests each element of an optional list, as that variable.
func anyOfCEL(list, variable, test string) string {
	return match.Let("items", list+".orValue([])",
		match.Any(fmt.Sprintf("size(items) > %d", maxOverriders), fmt.Sprintf("items.exists(%s, %s)", variable, test)))
}

// mayContestKeyCEL is DependsOn in CEL. The variables labels and annotations hold the keys, each list only once.
func mayContestKeyCEL(p *policy.Policy) string {
	names := map[policy.Field][]string{}
	for _, key := range p.OverriddenKeys() {
		names[key.Field] = append(names[key.Field], key.Name)
	}
	if len(names) == 0 {
		return match.False
	}
	const selectors = "object.?spec.?resourceSelectors"
	isNamespaced := "request.resource.resource == " + match.Quote(karmada.OverridePolicies.Name)
	selectsByKey := anyOfCEL(selectors, "s", match.All(`s.?name.orValue("") == ""`, match.Any(
		"s.?labelSelector.?matchLabels.orValue({}).exists(key, key in labels)",
		anyOfCEL("s.?labelSelector.?matchExpressions", "e", `e.?key.orValue("") in labels`))))
	comesFirst := match.All(`object.metadata.?name.orValue("") < `+match.Quote(policy.OverridePolicyName),
		match.Not(anyOfCEL(selectors, "s", `s.?name.orValue("") != "" || has(s.labelSelector)`)))
	// The deprecated overriders count only where there are no rules.
	const rules = "optional.of(size(object.?spec.?overrideRules.orValue([])) > 0 ? object.spec.overrideRules : [object.?spec.orValue({})])"
	needsKey := anyOfCEL(rules, "rule", match.Any(
		anyOfCEL("rule.?overriders.?plaintext", "o", match.All(`o.?operator.orValue("") != "add"`, pointsAtKeyCEL("o.?path"))),
		anyOfCEL("rule.?overriders.?fieldOverrider", "o", pointsAtKeyCEL("o.?fieldPath")),
		anyOfCEL("rule.?overriders.?imageOverrider", "o", pointsAtKeyCEL("o.?predicate.?path"))))

	contests := match.Any(match.All(isNamespaced, selectsByKey), match.All(match.Any(isNamespaced, match.Not(comesFirst)), needsKey))
	return match.Let("labels", match.Set(names[policy.Labels]), match.Let("annotations", match.Set(names[policy.Annotations]), contests))
}

// pointsAtKeyCEL takes an optional JSON Pointer.
func pointsAtKeyCEL(pointer string) string {
	var terms []string
	for _, field := range policy.Fields {
		prefix := "/metadata/" + string(field) + "/"
		terms = append(terms, fmt.Sprintf(`path.startsWith(%s) && path.substring(%d).replace("~1", "/").replace("~0", "~") in %s`,
			match.Quote(prefix), len(prefix), field))
	}
	return match.Let("path", pointer+`.orValue("")`, match.Any(terms...))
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
	isNew := slices.ContainsFunc(contested, func(key policy.Key) bool { return !slices.Contains(before, key) })
	problem, remedy := ExplainConflict(p, r.Object, contested...)
	message := fmt.Sprintf("%s %s; %s", r.Object, problem, remedy)
	if isNew && overrideConflictMode.denies(p) {
		return policy.Decision{Refusal: message, Cause: overrideConflictMode.path}
	}
	return policy.Decision{Warnings: []string{message}, Cause: overrideConflictMode.path}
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
