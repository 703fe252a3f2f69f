package policy

import (
	"fmt"
	"slices"
	"strings"

	"github.com/karmada-guard/karmada-guard/pkg/internal/cel"
)

// OverrideConflicts tells the author of an override policy that would break under the guard's own.
// The guard then takes the key out of its policy, and every Work in the fleet that has the key depends on it.
const OverrideConflicts Rule = "override-conflicts"

var overrideConflictMode = setting{"exclusions.conflicts", func(p *Policy) Action { return p.Exclusions.Conflicts }}

var overrideConflicts = rule{
	name:    OverrideConflicts,
	setting: overrideConflictMode,
	requests: when(func(p *Policy) bool { return usesOverridePolicy(p) && overrideConflictMode.isOn(p) },
		Match{Operations: writes, Resource: OverridePolicyResource, Version: "v1alpha1"},
		Match{Operations: writes, Resource: ClusterOverridePolicyResource, Version: "v1alpha1"}),
	validating:   &phase{condition: mayContestKey, decide: judgeOverridePolicy},
	verifyRights: func(*Policy) []Right { return may(true, OverridePolicyResource, "create") },
}

// maxOverriders bounds each list that the condition walks, for the cost limit's sake. Past it, the guard decides.
const maxOverriders = 50

// anyOf tests each element of an optional list, as that variable.
func anyOf(list, variable, test string) string {
	return cel.Let("items", list+".orValue([])",
		cel.Any(fmt.Sprintf("size(items) > %d", maxOverriders), fmt.Sprintf("items.exists(%s, %s)", variable, test)))
}

// mayContestKey is DependsOn in CEL. The variables labels and annotations hold the keys, each list only once.
func mayContestKey(p *Policy) string {
	names := map[Field][]string{}
	for _, key := range p.OverriddenKeys() {
		names[key.Field] = append(names[key.Field], key.Name)
	}
	if len(names) == 0 {
		return cel.False
	}
	const selectors = "object.?spec.?resourceSelectors"
	isNamespaced := "request.resource.resource == " + cel.Quote(OverridePolicyResource.Name)
	selectsByKey := anyOf(selectors, "s", cel.All(`s.?name.orValue("") == ""`, cel.Any(
		"s.?labelSelector.?matchLabels.orValue({}).exists(key, key in labels)",
		anyOf("s.?labelSelector.?matchExpressions", "e", `e.?key.orValue("") in labels`))))
	comesFirst := cel.All(`object.metadata.?name.orValue("") < `+cel.Quote(OverridePolicyName),
		cel.Not(anyOf(selectors, "s", `s.?name.orValue("") != "" || has(s.labelSelector)`)))
	// The deprecated overriders count only where there are no rules.
	const rules = "optional.of(size(object.?spec.?overrideRules.orValue([])) > 0 ? object.spec.overrideRules : [object.?spec.orValue({})])"
	needsKey := anyOf(rules, "rule", cel.Any(
		anyOf("rule.?overriders.?plaintext", "o", cel.All(`o.?operator.orValue("") != "add"`, pointsAtKey("o.?path"))),
		anyOf("rule.?overriders.?fieldOverrider", "o", pointsAtKey("o.?fieldPath")),
		anyOf("rule.?overriders.?imageOverrider", "o", pointsAtKey("o.?predicate.?path"))))

	contests := cel.Any(cel.All(isNamespaced, selectsByKey), cel.All(cel.Any(isNamespaced, cel.Not(comesFirst)), needsKey))
	return cel.Let("labels", cel.Set(names[Labels]), cel.Let("annotations", cel.Set(names[Annotations]), contests))
}

// pointsAtKey takes an optional JSON Pointer.
func pointsAtKey(pointer string) string {
	var terms []string
	for _, field := range Fields {
		prefix := "/metadata/" + string(field) + "/"
		terms = append(terms, fmt.Sprintf(`path.startsWith(%s) && path.substring(%d).replace("~1", "/").replace("~0", "~") in %s`,
			cel.Quote(prefix), len(prefix), field))
	}
	return cel.Let("path", pointer+`.orValue("")`, cel.Any(terms...))
}

func judgeOverridePolicy(p *Policy, r Request) Decision {
	contested := p.Overridden(r.Object.DependsOn())
	if len(contested) == 0 {
		return Decision{}
	}
	var before []Key
	if r.Old != nil {
		before = r.Old.DependsOn()
	}
	isNew := slices.ContainsFunc(contested, func(key Key) bool { return !slices.Contains(before, key) })
	problem, remedy := p.ExplainConflict(r.Object, contested...)
	message := fmt.Sprintf("%s %s; %s", r.Object, problem, remedy)
	if isNew && overrideConflictMode.denies(p) {
		return Decision{Refusal: message, Cause: overrideConflictMode.path}
	}
	return Decision{Warnings: []string{message}, Cause: overrideConflictMode.path}
}

// ExplainConflict says, after the policy's name, what follows from the keys that it contests, and how to write it differently.
func (p *Policy) ExplainConflict(o *Object, keys ...Key) (problem, remedy string) {
	var uses, remedies []string
	byPath := slices.DeleteFunc(slices.Clone(keys), func(key Key) bool { return !slices.Contains(o.Override.Needs, key) })
	bySelector := slices.DeleteFunc(slices.Clone(keys), func(key Key) bool { return slices.Contains(byPath, key) })
	if len(bySelector) > 0 {
		uses = append(uses, "selects by the excluded "+strings.Join(listed(bySelector, Key.String), ", "))
		remedies = append(remedies, "select by name or by another label, or use a ClusterOverridePolicy")
	}
	if len(byPath) > 0 {
		uses = append(uses, "has a path to the excluded "+strings.Join(listed(byPath, Key.String), ", "))
		remedies = append(remedies, "drop that overrider, since the key reaches no member anyway")
	}
	if p.IsRedundant(o) {
		remedies = []string{"delete this policy, since it only removes keys that the guard removes anyway"}
	}
	problem = strings.Join(uses, ", and ") + "; to prevent that, only the guard will remove that key, in every namespace, and " +
		p.Exclusions.WhileDown()
	return problem, strings.Join(remedies, ", and ")
}
