package rules_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/karmada-guard/karmada-guard/pkg/karmada"
	"github.com/karmada-guard/karmada-guard/pkg/policy"
	"github.com/karmada-guard/karmada-guard/pkg/rules"
)

const (
	tierStays   = "notInherited: {labels: [tier]}\n"
	tierRemoved = `removed label "tier" from Namespace "leaf"`
	belowRoot   = "root.tree.hnc.x-k8s.io/depth: '2', branch.tree.hnc.x-k8s.io/depth: '1'"
)

// appliedByAccurate returns managedFields that give it those labels.
func appliedByAccurate(labels string) string {
	return "managedFields: [{manager: accurate-controller, operation: Apply, fieldsV1: {'f:metadata': {'f:labels': {" + labels + "}}}}]"
}

func declares(namespace, tier string) policy.State {
	return policy.State{Declarations: map[string]policy.Declaration{namespace: {Labels: keys{"tier": tier}}}}
}

func TestNotInheritedFromAccurate(t *testing.T) {
	const config, labels = withAccurate + tierStays, "labels: {accurate.cybozu.com/parent: root, tier: gold}, "
	applied := namespace("leaf", labels+appliedByAccurate("'f:tier': {}"))
	const unread = `Namespace "leaf" has keys that may be inherited, and the guard could not read what it declares: timed out`
	mutation.run(t, rules.NotInherited, karmada.Namespaces, map[string]ruleCase{
		"inherited": {config: config, user: accurateUser, object: applied, warnings: []string{tierRemoved}},
		"declared":  {config: config, user: accurateUser, object: applied, lookups: declares("leaf", "gold")},
		"declared with a value that Accurate refused": {config: config, user: accurateUser, object: applied, lookups: declares("leaf", "platinum"), warnings: []string{tierRemoved}},
		"set by hand":                 {config: config, user: accurateUser, object: namespace("leaf", labels+appliedByAccurate(""))},
		"written by a person":         {config: config, user: "alice", object: applied, noCall: true},
		"with no declaration to read": {config: config, user: accurateUser, object: applied, lookups: unreachable{}, refusal: unread + "; try again"},
		"with none to read, failing open": {
			config: config + "exclusions: {failurePolicy: Ignore}", user: accurateUser, object: applied, lookups: unreachable{}, warnings: []string{unread},
		},
	})
}

func TestNotInheritedFromHNC(t *testing.T) {
	const labels = "labels: {tier: gold, " + belowRoot + "}, "
	const restored = `restored the declared value of label "tier" on Namespace "leaf"`
	leaf, optedOut := namespace("leaf", labels), namespace("leaf", labels+"annotations: {propagate-none.karmada-guard.io/root: 'zone, tier'}")
	mutation.run(t, rules.NotInherited, karmada.Namespaces, map[string]ruleCase{
		"inherited":                      {config: withHNC + tierStays, user: hncUser, object: leaf, warnings: []string{tierRemoved}},
		"overridden":                     {config: withHNC + tierStays, user: hncUser, object: leaf, lookups: declares("leaf", "silver"), warnings: []string{restored}},
		"in no tree":                     {config: withHNC + tierStays, user: hncUser, object: namespace("leaf", "labels: {tier: gold, leaf.tree.hnc.x-k8s.io/depth: '0'}")},
		"not listed":                     {config: withHNC, user: hncUser, object: leaf, noCall: true},
		"under another manager":          {config: withHNC + tierStays, user: hncUser, object: namespace("leaf", labels+"annotations: {hnc.x-k8s.io/managed-by: rancher}")},
		"opted out":                      {config: withHNC, user: hncUser, object: optedOut, warnings: []string{tierRemoved}},
		"opted out, with another source": {config: withHNC, user: hncUser, object: optedOut, lookups: declares("branch", "silver"), warnings: []string{restored}},
	})
}

func TestInheritedKeysOfAStoredNamespace(t *testing.T) {
	p := load(t, withHNC+tierStays)
	for labels, want := range map[string]int{"tier: gold, " + belowRoot: 1, "tier: gold": 0} {
		edits, err := rules.InheritedKeys(p, parse(t, namespace("leaf", "labels: {"+labels+"}")), policy.State{})
		require.NoError(t, err)
		assert.Len(t, edits, want, labels)
	}
}

func TestNotInheritedFromATemplate(t *testing.T) {
	const config, kept = withAccurate + tierStays, `kept the stored value of label "tier" on Namespace "leaf"`
	instance := func(tier, managedFields string) string {
		return namespace("leaf", "labels: {accurate.cybozu.com/template: base, tier: "+tier+"}, "+managedFields)
	}
	applied := appliedByAccurate("'f:tier': {}")
	shared := strings.Replace(applied, "[", "[{manager: kubectl, fieldsV1: {'f:metadata': {'f:labels': {'f:tier': {}}}}}, ", 1)
	written := instance("gold", applied)
	mutation.run(t, rules.NotInherited, karmada.Namespaces, map[string]ruleCase{
		"new":                     {config: config, user: accurateUser, object: written, old: namespace("leaf", ""), warnings: []string{tierRemoved}},
		"inherited earlier":       {config: config, user: accurateUser, object: written, old: written, warnings: []string{tierRemoved}},
		"set by hand":             {config: config, user: accurateUser, object: written, old: instance("silver", ""), warnings: []string{kept}},
		"set by hand to the same": {config: config, user: accurateUser, object: instance("gold", shared), old: instance("gold", shared)},
		"of doubtful origin": {
			config: config, user: accurateUser, object: written, old: instance("silver", applied),
			warnings: []string{kept + ", and cannot tell whether it was set by hand or inherited earlier; remove it if it was inherited"},
		},
	})
}
