package policy_test

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/karmada-guard/karmada-guard/pkg/policy"
)

func TestEveryRuleHasARowInTheDocs(t *testing.T) {
	page, err := os.ReadFile("../../docs/reference/rules.md")
	require.NoError(t, err)
	for _, rule := range policy.Rules {
		assert.Contains(t, string(page), fmt.Sprintf("\n| `%s` |", rule))
	}
}

func TestWhichWebhooksFailClosed(t *testing.T) {
	for config, want := range map[string][]policy.Rule{
		"":                                    {"work-exclusions", "namespace-deletion", "crd-deletion", "cluster-api-deletion", "namespace-labels", "join-credentials", "work-exclusions"},
		"exclusions: {failurePolicy: Ignore}": {"namespace-deletion", "crd-deletion", "cluster-api-deletion", "namespace-labels", "join-credentials"},
		"namespaces: {deletion: Warn}\nexclusions: {action: Warn}\nprotection: {members: Deny}": {"held-space", "namespace-labels", "join-credentials"},
		keepingPlacements + "namespaces: {deletion: Warn}\nexclusions: {action: Warn}":          {"binding-placement", "namespace-labels", "join-credentials"},
		listingObjects + "site: Cluster": {"namespace-deletion", "object-deletion"},
		withHNC:                          {"not-inherited", "hnc-exclusions", "namespace-deletion", "anchor-deletion", "hnc-exclusions"},
	} {
		var closed []policy.Rule
		mutators, validators := load(t, config).Webhooks()
		for _, webhook := range append(mutators, validators...) {
			if webhook.FailClosed {
				closed = append(closed, webhook.Rule)
			}
		}
		assert.Equal(t, want, closed, config)
	}
}

func TestRightsFollowTheConfig(t *testing.T) {
	describe := func(rights []policy.Right) (lines []string) {
		for _, right := range rights {
			for _, verb := range right.Verbs {
				lines = append(lines, strings.TrimSpace(verb+" "+right.Resource.Name+" "+right.Name))
			}
		}
		return lines
	}
	byDefault, _ := load(t, "").Rights()
	for config, want := range map[string]struct{ serve, verify string }{
		"exclusions: {fixExisting: true}":     {"patch works", "create works"},
		"site: Cluster":                       {"list serviceaccounts", "delete namespaces"},
		withAccurate + tierStays:              {"get subnamespaces", "impersonate serviceaccounts accurate-controller-manager"},
		"hnc: {enabled: true, user: hnc-bot}": {"get hierarchyconfigurations", "impersonate users hnc-bot"},
	} {
		serve, verify := load(t, config).Rights()
		assert.NotContains(t, describe(byDefault), want.serve)
		assert.Contains(t, describe(serve), want.serve, config)
		assert.Contains(t, describe(verify), want.verify, config)
	}
}

// withoutDetails is a Live as a program written against release 0.1.0 has it.
type withoutDetails struct{ policy.Live }

func TestALiveWithoutDetailsSaysWhatWasNotChecked(t *testing.T) {
	const why = ": the lookups do not implement policy.Details"
	live := withoutDetails{withTokyo(policy.Member{})}
	validation.run(t, policy.WorkDeletion, policy.WorkResource, map[string]ruleCase{"a Work": {
		old: storedWork(ofBinding, ""), shape: byKubectl, live: live,
		warnings: []string{`Work "karmada-es-tokyo/web" was not checked, since the guard could not read whether Karmada still wants it` + why},
	}})
	validation.run(t, policy.JoinSecretDeletion, policy.SecretResource, map[string]ruleCase{"a join Secret": {
		old:  "{kind: Secret, metadata: {name: tokyo, ownerReferences: [{apiVersion: cluster.karmada.io/v1alpha1, kind: Cluster, name: tokyo}]}}",
		live: live, warnings: []string{`Secret "tokyo" was not checked, since the guard could not read its Cluster` + why},
	}})
}
