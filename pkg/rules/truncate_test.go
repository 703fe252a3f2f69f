package rules_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/karmada-guard/karmada-guard/pkg/karmada"
	"github.com/karmada-guard/karmada-guard/pkg/policy"
	"github.com/karmada-guard/karmada-guard/pkg/rules"
)

func longNames(prefix string, count int) (names []string) {
	for i := range count {
		names = append(names, fmt.Sprintf("%s%062d", prefix, i))
	}
	return names
}

func TestWhatNoConditionHoldsIsUncovered(t *testing.T) {
	p := load(t, "accurate: {enabled: true}")
	p.Discovered.Cluster = longNames("c", 2000)
	first, last := p.Discovered.Cluster[0], p.Discovered.Cluster[1999]
	stored := []*policy.Object{{Name: "shop"}, {Name: first}, {Name: last}, {Name: p.Discovered.Cluster[1998], Labels: keys{policy.RoleLabel: "cluster"}}}
	unlabelled, ancestors := rules.Uncovered(p, stored)
	assert.Equal(t, []string{last}, unlabelled)
	assert.Empty(t, ancestors)

	// No label can stand in for an ancestor, so those come first.
	p.Discovered.Cascading = longNames("a", 2000)
	unlabelled, ancestors = rules.Uncovered(p, stored)
	assert.Equal(t, []string{first, last}, unlabelled)
	assert.Equal(t, p.Discovered.Cascading[len(rules.TruncateNames(p).Discovered.Cascading):], ancestors)
	assert.Equal(t, policy.Omitted{Names: true, Ancestors: true}, rules.TruncateNames(p).Discovered.Omitted)
}

func TestTheLabelStandsInUntilTheNamesAreListed(t *testing.T) {
	const labels = "labels: {app.kubernetes.io/managed-by: karmada, karmada-guard.io/role: cluster, namespace.karmada.io/skip-auto-propagation: 'true'}"
	partly := policy.State{Discovered: policy.Discovered{Omitted: policy.Omitted{Names: true}}}
	validation.run(t, rules.NamespaceDeletion, karmada.Namespaces, map[string]ruleCase{
		"labelled": {
			old: namespace("creds", labels), lookups: partly,
			refusal: `namespace "creds" is where Karmada keeps the credentials for its members` + onPurpose + unlockNamespace("creds"),
		},
		"with every name known":      {old: namespace("creds", labels), noCall: true},
		"ordinary":                   {old: namespace("shop", ""), lookups: partly, noCall: true},
		"Karmada's copy on a member": {config: withAccurate, old: namespace("creds", labels), lookups: partly, noCall: true},
	})
	mutation.run(t, rules.NamespaceLabels, karmada.Namespaces, map[string]ruleCase{
		"removed": {
			object: namespace("creds", strings.Replace(labels, "karmada-guard.io/role: cluster,", "", 1)), old: namespace("creds", labels), lookups: partly,
			warnings: []string{`set label karmada-guard.io/role=cluster on Namespace "creds"`},
		},
	})
}

func TestAConditionThatIsTooLongFailsOpen(t *testing.T) {
	var patterns []string
	for i := range 800 {
		patterns = append(patterns, fmt.Sprintf("'*%d%s*'", i, strings.Repeat(".", 52)))
	}
	p := load(t, "exclusions: {labels: ["+strings.Join(patterns, ",")+"]}")
	assert.Equal(t, []string{"work-exclusions", "stripped-work-deletion"}, rules.Oversized(p))
	mutators, _ := rules.Webhooks(p)
	stripping := mutators[slices.IndexFunc(mutators, func(w rules.Webhook) bool { return w.Rule == rules.WorkExclusions })]
	assert.Empty(t, stripping.Condition)
	assert.False(t, stripping.FailClosed)
	assert.Empty(t, rules.Oversized(load(t, "")))
}
