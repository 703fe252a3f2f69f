package rules_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/karmada-guard/karmada-guard/pkg/decode"
	"github.com/karmada-guard/karmada-guard/pkg/karmada"
	"github.com/karmada-guard/karmada-guard/pkg/rules"
)

const (
	selectsByInstance = "resourceSelectors: [{kind: Service, labelSelector: {matchLabels: {argocd.argoproj.io/instance: shop}}}], "
	instancePath      = "/metadata/labels/argocd.argoproj.io~1instance"
	instanceValue     = "value: {argocd.argoproj.io/instance: shop}"
	advice            = `the excluded label "argocd.argoproj.io/instance", which Karmada removes before it applies this policy; select by name or by another label, ` +
		"use labelsOverrider or annotationsOverrider instead of a path to that key, or list the key in exclusions.keep"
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

// judgeConflict returns the refusal of the admission policy, after checking that the rule refuses the same write.
func judgeConflict(t *testing.T, c ruleCase) string {
	p := load(t, c.config)
	c.resource = karmada.OverridePolicies
	if strings.Contains(c.object, "ClusterOverridePolicy") {
		c.resource = karmada.ClusterOverridePolicies
	}
	body, refusal := c.review(t), ""
	for _, test := range rules.ConflictTests(p) {
		if refusal == "" && !holds(t, test.PassesCEL, body) {
			refusal = fmt.Sprint(evaluate(t, test.MessageCEL, body))
		}
	}
	review, err := decode.AdmissionReview(body)
	require.NoError(t, err)
	assert.Equal(t, strings.Replace(refusal, "this policy", review.Object.String(), 1), rules.Validate(p, review.Request).Refusal, c.object)
	return refusal
}

func TestOverridePoliciesThatWouldBreak(t *testing.T) {
	replacing := overriding(byPath("replace", instancePath))
	for name, c := range map[string]ruleCase{
		"matchLabels":           {object: teamPolicy(selectsByInstance)},
		"NotIn":                 {object: teamPolicy("resourceSelectors: [{labelSelector: {matchExpressions: [{key: argocd.argoproj.io/instance, operator: NotIn}]}}]")},
		"replace":               {object: teamPolicy(replacing)},
		"remove":                {object: teamPolicy(overriding(byPath("remove", instancePath)))},
		"remove, and then add":  {object: teamPolicy(overriding("plaintext: [{operator: remove, path: " + instancePath + "}, {operator: add, path: " + instancePath + "}]"))},
		"deprecated overriders": {object: teamPolicy("overriders: {" + byPath("replace", instancePath) + "}")},
		"fieldOverrider":        {object: teamPolicy(overriding("fieldOverrider: [{fieldPath: " + instancePath + "}]"))},
		"an image's path":       {object: teamPolicy(overriding("imageOverrider: [{predicate: {path: " + instancePath + "}}]"))},
		"by an edit":            {old: teamPolicy(""), object: teamPolicy(selectsByInstance)},
		"beside an old conflict": {
			old: teamPolicy(overriding(byPath("remove", "/metadata/annotations/argocd.argoproj.io~1tracking-id"))), object: teamPolicy(selectsByInstance),
		},

		"after the guard's by name":     {object: clusterPolicy("team", replacing)},
		"after the guard's by selector": {object: clusterPolicy("a", "resourceSelectors: [{name: web}], "+replacing)},
	} {
		assert.Equal(t, "this policy needs "+advice, judgeConflict(t, c), name)
	}
	ofAnnotation := teamPolicy(overriding(byPath("remove", "/metadata/annotations/argocd.argoproj.io~1tracking-id")))
	assert.Contains(t, judgeConflict(t, ruleCase{object: ofAnnotation}), `annotation "argocd.argoproj.io/tracking-id"`)
}

func TestConflictsAreExplained(t *testing.T) {
	const (
		fleetWide = ` the excluded label "argocd.argoproj.io/instance"; to prevent that, only the guard will remove that key, in every namespace, and ` +
			"while the guard is down, an object with such a key is not delivered, and cannot be moved; "
		selects = `OverridePolicy "shop/web" selects by` + fleetWide + "select by name or by another label, or use a ClusterOverridePolicy"
		hasPath = `OverridePolicy "shop/web" has a path to` + fleetWide
	)
	warned := func(object, warning string) ruleCase {
		return ruleCase{config: "exclusions: {conflicts: Warn}", object: object, warnings: []string{warning}, noCall: true}
	}
	validation.run(t, rules.OverrideConflicts, karmada.OverridePolicies, map[string]ruleCase{
		"a selector": warned(teamPolicy(selectsByInstance), selects),
		"a path":     warned(teamPolicy(overriding(byPath("replace", instancePath))), hasPath+"drop that overrider, since the key reaches no member anyway"),
		"nothing but a removal": warned(teamPolicy(overriding(byPath("remove", instancePath))),
			hasPath+"delete this policy, since it only removes keys that the guard removes anyway"),
		"one that did so before": {old: teamPolicy(selectsByInstance), object: teamPolicy(selectsByInstance), warnings: []string{selects}, noCall: true},
	})
}

func TestHarmlessOverridePoliciesPass(t *testing.T) {
	cases := map[string]ruleCase{
		"with no policy of the guard's":          {config: "exclusions: {overridePolicy: false}", object: teamPolicy(selectsByInstance)},
		"a key that a pattern matches":           {config: "exclusions: {presets: [helm], labels: [argocd.*]}", object: teamPolicy(selectsByInstance)},
		"a key that is kept":                     {config: "exclusions: {keep: {labels: [argocd.*]}}", object: teamPolicy(selectsByInstance)},
		"one that conflicts already":             {old: teamPolicy(selectsByInstance), object: teamPolicy(selectsByInstance + overriding(byPath("remove", instancePath)))},
		"before the guard's":                     {object: clusterPolicy("a", "resourceSelectors: [{kind: Service}], "+overriding(byPath("replace", instancePath)))},
		"a cluster's, that selects by the label": {object: clusterPolicy("team", selectsByInstance)},
		"a key that it has added by its path": {
			object: teamPolicy(overriding("plaintext: [{operator: add, path: " + instancePath + "}, {operator: replace, path: " + instancePath + "}]")),
		},
		"a key that it has added with all labels": {
			object: teamPolicy(overriding("plaintext: [{operator: add, path: /metadata/labels, " + instanceValue + "}, {operator: remove, path: " + instancePath + "}]")),
		},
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
		cases[name] = ruleCase{object: teamPolicy(spec)}
	}
	for name, c := range cases {
		assert.Empty(t, judgeConflict(t, c), name)
	}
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
