package chart

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/component-helpers/auth/rbac/validation"

	"github.com/karmada-guard/karmada-guard/pkg/cluster"
	"github.com/karmada-guard/karmada-guard/pkg/config"
	"github.com/karmada-guard/karmada-guard/pkg/controller"
	"github.com/karmada-guard/karmada-guard/pkg/policy"
	"github.com/karmada-guard/karmada-guard/pkg/verify"
	"github.com/karmada-guard/karmada-guard/test/harness"
)

// rightsTemplate writes the chart's lists of rights from the guard's own. Only site: Cluster needs any.
func rightsTemplate(t *testing.T) string {
	onCluster := func(settings string) *policy.Policy {
		p, err := config.FromSettings(harness.Header + "site: Cluster\n" + settings)
		require.NoError(t, err)
		return p
	}
	serve := func(settings string) []rbacv1.PolicyRule { return controller.ClusterRules(onCluster(settings), true) }
	// The users come from the values, so the chart adds those itself.
	probes := func(settings string) []rbacv1.PolicyRule {
		return slices.DeleteFunc(verify.ClusterRules(onCluster(settings)), func(rule rbacv1.PolicyRule) bool {
			return slices.Contains(rule.Verbs, "impersonate")
		})
	}
	added := func(before, after []rbacv1.PolicyRule) []rbacv1.PolicyRule {
		_, uncovered := validation.Covers(before, after)
		return uncovered
	}

	const accurate, hnc = "accurate: {enabled: true}\n", "hnc: {enabled: true}\n"
	text := "{{/* Written by `make generate`. Do not edit. */}}\n"
	for _, list := range []struct {
		name  string
		rules []rbacv1.PolicyRule
	}{
		{"serve", serve("")},
		{"serve.accurate", added(serve(""), serve(accurate))},
		{"serve.accurateNotInherited", added(serve(accurate), serve(accurate+"notInherited: {labels: [a]}"))},
		{"serve.hnc", added(serve(""), serve(hnc))},
		{"verify", probes("")},
		{"verify.accurate", added(probes(""), probes(accurate))},
		{"verify.hnc", added(probes(""), probes(hnc))},
		{"lease", cluster.LeaseRules()},
	} {
		var lines []string
		for _, rule := range list.rules {
			lines = append(lines, "- "+flowStyle(rule))
		}
		text += define("guard.rights."+list.name, lines)
	}

	copiers := map[string]string{"accurate": accurate, "hnc": hnc}
	for _, preset := range copierPresets(t) {
		copiers[preset] = "copiers: [{preset: " + preset + "}]"
	}
	var lines []string
	for _, name := range slices.Sorted(maps.Keys(copiers)) {
		lines = append(lines, name+":")
		for _, user := range onCluster(copiers[name]).Copiers[0].Users.List() {
			lines = append(lines, fmt.Sprintf("  - %q", user.Text))
		}
	}
	return text + define("guard.defaultUsers", lines)
}

func define(name string, lines []string) string {
	return fmt.Sprintf("\n{{- define %q -}}\n%s\n{{- end -}}\n", name, strings.Join(lines, "\n"))
}

func flowStyle(rule rbacv1.PolicyRule) string {
	var names string
	if len(rule.ResourceNames) > 0 {
		names = "resourceNames: [" + strings.Join(rule.ResourceNames, ", ") + "], "
	}
	return fmt.Sprintf("{apiGroups: [%q], resources: [%s], %sverbs: [%s]}",
		rule.APIGroups[0], rule.Resources[0], names, strings.Join(rule.Verbs, ", "))
}

func copierPresets(t *testing.T) []string {
	type schema struct {
		Properties map[string]schema
		Items      *schema
		Enum       []string
	}
	text, err := config.Schema()
	require.NoError(t, err)
	var root schema
	require.NoError(t, json.Unmarshal(text, &root))
	return root.Properties["copiers"].Items.Properties["preset"].Enum
}
