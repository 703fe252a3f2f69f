package rules_test

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/karmada-guard/karmada-guard/pkg/policy"
	"github.com/karmada-guard/karmada-guard/pkg/rules"
)

func TestEveryRuleHasARowInTheDocs(t *testing.T) {
	page, err := os.ReadFile("../../docs/reference/rules.md")
	require.NoError(t, err)
	for _, rule := range rules.Names {
		assert.Contains(t, string(page), fmt.Sprintf("\n| `%s` |", rule))
	}
}

const trial = "namespaces: {deletion: Warn}\nexclusions: {action: Warn}\n"

func TestWhichWebhooksFailClosed(t *testing.T) {
	for config, want := range map[string][]policy.Rule{
		"": {
			"binding-placement", "keep-data-at-risk", "work-exclusions",
			"namespace-deletion", "crd-deletion", "cluster-api-deletion", "join-secret-deletion", "work-deletion", "binding-deletion",
			"binding-placement", "keep-data-on-unjoin", "namespace-labels", "join-credentials", "own-objects", "work-exclusions", "stripped-work-deletion",
		},
		"namespaces: {deletion: Warn}\nexclusions: {failurePolicy: Ignore}": {"namespace-labels", "join-credentials"},
		trial:                                   {"namespace-labels", "join-credentials"},
		trial + "protection: {members: Deny}":   {"held-space", "namespace-labels", "join-credentials"},
		trial + "protection: {placement: Deny}": {"binding-placement", "binding-placement", "namespace-labels", "join-credentials"},
		listingObjects + "site: Cluster":        {"namespace-deletion", "object-deletion"},
		withHNC:                                 {"not-inherited", "hnc-exclusions", "namespace-deletion", "anchor-deletion", "hnc-exclusions"},
	} {
		var closed []policy.Rule
		mutators, validators := rules.Webhooks(load(t, config))
		for _, webhook := range append(mutators, validators...) {
			if webhook.FailClosed {
				closed = append(closed, webhook.Rule)
			}
		}
		assert.Equal(t, want, closed, config)
	}
}

func TestRightsFollowTheConfig(t *testing.T) {
	describe := func(rights []rules.Right) (lines []string) {
		for _, right := range rights {
			for _, verb := range right.Verbs {
				lines = append(lines, strings.TrimSpace(verb+" "+right.Resource.Name+" "+right.Name))
			}
		}
		return lines
	}
	without := rules.Rights(load(t, trial))
	for config, want := range map[string]string{
		"":                             "patch works",
		"namespaces: {deletion: Warn}": "watch works",
		"site: Cluster":                "list serviceaccounts",
		withAccurate + tierStays:       "get subnamespaces",
		"hnc: {enabled: true}":         "get hierarchyconfigurations",
	} {
		assert.NotContains(t, describe(without), want)
		assert.Contains(t, describe(rules.Rights(load(t, config))), want, config)
	}
}
