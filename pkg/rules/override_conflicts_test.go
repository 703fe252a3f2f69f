package rules_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/karmada-guard/karmada-guard/pkg/karmada"
	"github.com/karmada-guard/karmada-guard/pkg/rules"
)

const (
	selectsByInstance = "resourceSelectors: [{kind: Service, labelSelector: {matchLabels: {argocd.argoproj.io/instance: shop}}}], "
	instancePath      = "/metadata/labels/argocd.argoproj.io~1instance"
	instanceValue     = "value: {argocd.argoproj.io/instance: shop}"
	fleetWide         = "; to prevent that, only the guard will remove that key, in every namespace, and " +
		"while the guard is down, an object with such a key is not delivered, and one that is moved runs on neither member; "
	dropIt = "drop that overrider, since the key reaches no member anyway"
)

func teamPolicy(spec string) string {
	return "{kind: OverridePolicy, metadata: {namespace: shop, name: web}, spec: {" + spec + "}}"
}

func clusterPolicy(name, spec string) string {
	return "{kind: ClusterOverridePolicy, metadata: {name: " + name + "}, spec: {" + spec + "}}"
}

func overriding(overriders string) string {
	return "overrideRules: [{overriders: {" + overriders + "}}], "
}

func byPath(operator, path string) string {
	return "plaintext: [{operator: " + operator + ", path: " + path + "}], "
}

func TestOverridePoliciesThatWouldBreak(t *testing.T) {
	const (
		denying = "exclusions: {conflicts: Deny}"
		selects = `OverridePolicy "shop/web" selects by the excluded label "argocd.argoproj.io/instance"` + fleetWide +
			"select by name or by another label, or use a ClusterOverridePolicy"
		hasPath = ` has a path to the excluded label "argocd.argoproj.io/instance"` + fleetWide
	)
	warned := func(object, warning string) ruleCase { return ruleCase{object: object, warnings: []string{warning}} }
	byTeam := `OverridePolicy "shop/web"` + hasPath
	validation.run(t, rules.OverrideConflicts, karmada.OverridePolicies, map[string]ruleCase{
		"matchLabels": warned(teamPolicy(selectsByInstance), selects),
		"NotIn": warned(teamPolicy("resourceSelectors: [{labelSelector: {matchExpressions: [{key: argocd.argoproj.io/instance, operator: NotIn}]}}]"),
			selects),
		"replace":               warned(teamPolicy(overriding(byPath("replace", instancePath))), byTeam+dropIt),
		"deprecated overriders": warned(teamPolicy("overriders: {"+byPath("replace", instancePath)+"}"), byTeam+dropIt),
		"fieldOverrider":        warned(teamPolicy(overriding("fieldOverrider: [{fieldPath: "+instancePath+"}]")), byTeam+dropIt),
		"an image's path":       warned(teamPolicy(overriding("imageOverrider: [{predicate: {path: "+instancePath+"}}]")), byTeam+dropIt),
		"nothing but a removal": warned(teamPolicy(overriding(byPath("remove", instancePath))),
			byTeam+"delete this policy, since it only removes keys that the guard removes anyway"),

		"under Deny":             {config: denying, object: teamPolicy(selectsByInstance), refusal: selects},
		"by an edit":             {config: denying, old: teamPolicy(""), object: teamPolicy(selectsByInstance), refusal: selects},
		"one that did so before": {config: denying, old: teamPolicy(selectsByInstance), object: teamPolicy(selectsByInstance), warnings: []string{selects}},
	})
	replacing := overriding(byPath("replace", instancePath))
	validation.run(t, rules.OverrideConflicts, karmada.ClusterOverridePolicies, map[string]ruleCase{
		"after the guard's by name":     warned(clusterPolicy("team", replacing), `ClusterOverridePolicy "team"`+hasPath+dropIt),
		"after the guard's by selector": warned(clusterPolicy("a", "resourceSelectors: [{name: web}], "+replacing), `ClusterOverridePolicy "a"`+hasPath+dropIt),
		"before the guard's":            {object: clusterPolicy("a", "resourceSelectors: [{kind: Service}], "+replacing), noCall: true},
		"that selects by the label":     {object: clusterPolicy("team", selectsByInstance), noCall: true},
	})
}

func TestHarmlessOverridePoliciesMakeNoCall(t *testing.T) {
	cases := map[string]ruleCase{
		"with no policy of the guard's": {config: "exclusions: {overridePolicy: false}", object: teamPolicy(selectsByInstance), noCall: true},
		"a key that a pattern matches":  {config: "exclusions: {presets: [helm], labels: [argocd.*]}", object: teamPolicy(selectsByInstance), noCall: true},
		"a key that is kept":            {config: "exclusions: {keep: {labels: [argocd.*]}}", object: teamPolicy(selectsByInstance), noCall: true},
		"a key that it has just added": {
			object: teamPolicy(overriding("labelsOverrider: [{operator: add, " + instanceValue + "}], " + byPath("replace", instancePath))),
		},
	}
	for name, spec := range map[string]string{
		"a selector beside a name":  "resourceSelectors: [{name: web, labelSelector: {matchLabels: {argocd.argoproj.io/instance: shop}}}]",
		"labelsOverrider, remove":   overriding("labelsOverrider: [{operator: remove, " + instanceValue + "}]"),
		"labelsOverrider, replace":  overriding("labelsOverrider: [{operator: replace, " + instanceValue + "}]"),
		"adding the key":            overriding(byPath("add", instancePath)),
		"the key in a value":        overriding("plaintext: [{operator: replace, path: /spec/selector, " + instanceValue + "}]"),
		"a path below spec":         overriding(byPath("remove", "/spec/template"+instancePath)),
		"an annotation of its name": overriding(byPath("remove", "/metadata/annotations/argocd.argoproj.io~1instance")),
		"overriders beside rules":   overriding("") + "overriders: {" + byPath("remove", instancePath) + "}",
	} {
		cases[name] = ruleCase{object: teamPolicy(spec), noCall: true}
	}
	validation.run(t, rules.OverrideConflicts, karmada.OverridePolicies, cases)
}

func TestRedundantOverridePolicies(t *testing.T) {
	const removal = "labelsOverrider: [{operator: remove, " + instanceValue + "}], "
	p := load(t, "exclusions: {labels: [ci/*]}")
	for object, want := range map[string]bool{
		clusterPolicy("drop-tracking", overriding(removal)):                     true,
		teamPolicy(overriding(byPath("remove", instancePath))):                  true,
		clusterPolicy("karmada-guard", overriding(removal)):                     false,
		teamPolicy(overriding(removal + byPath("remove", "/spec/replicas"))):    false,
		teamPolicy(overriding(removal + "argsOverrider: [{operator: remove}]")): false,
		teamPolicy(overriding(byPath("remove", "/metadata/labels/ci~1run"))):    false,
		teamPolicy(selectsByInstance):                                           false,
	} {
		assert.Equal(t, want, p.IsRedundant(parse(t, object)), object)
	}
}
