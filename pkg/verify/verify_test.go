package verify

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/karmada-guard/karmada-guard/pkg/config"
	"github.com/karmada-guard/karmada-guard/pkg/policy"
	"github.com/karmada-guard/karmada-guard/pkg/rules"
)

func TestEveryRuleHasAProbe(t *testing.T) {
	var probed []policy.Rule
	for _, probe := range probes(&policy.Policy{}) {
		probed = append(probed, probe.rule)
	}
	assert.ElementsMatch(t, rules.Names, probed)
}

func TestRightsFollowTheConfig(t *testing.T) {
	for settings, want := range map[string]string{
		"":                                    "create works",
		"site: Cluster":                       "delete namespaces",
		"accurate: {enabled: true}":           "impersonate serviceaccounts accurate-controller-manager",
		"hnc: {enabled: true, user: hnc-bot}": "impersonate users hnc-bot",
	} {
		p, err := config.FromSettings("apiVersion: karmada-guard.io/v1alpha1\nkind: GuardConfiguration\n" + settings)
		require.NoError(t, err)
		var rights []string
		for _, rule := range ClusterRules(p) {
			for _, verb := range rule.Verbs {
				rights = append(rights, strings.Join(slices.Concat([]string{verb}, rule.Resources, rule.ResourceNames), " "))
			}
		}
		assert.Contains(t, rights, want, settings)
	}
}
