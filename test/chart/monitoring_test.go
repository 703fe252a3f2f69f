package chart

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/karmada-guard/karmada-guard/test/harness"
)

const monitored = onKarmada + "metrics: {serviceMonitor: {enabled: true}, prometheusRule: {enabled: true}, dashboard: {enabled: true}}"

func promtool(t *testing.T, files map[string]string, args ...string) {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), "promtool", args...)
	cmd.Dir = t.TempDir()
	for name, content := range files {
		require.NoError(t, os.WriteFile(filepath.Join(cmd.Dir, name), []byte(content), 0o600))
	}
	output, err := harness.Output(cmd)
	assert.NoError(t, err, output)
}

type alertRules struct {
	Groups []struct {
		Name  string `json:"name"`
		Rules []struct {
			Alert       string            `json:"alert"`
			Expr        string            `json:"expr"`
			For         string            `json:"for"`
			Labels      map[string]string `json:"labels"`
			Annotations map[string]string `json:"annotations"`
		} `json:"rules"`
	} `json:"groups"`
}

func TestAlerts(t *testing.T) {
	spec := only[struct {
		Spec alertRules `json:"spec"`
	}](t, render(t, monitored), "PrometheusRule").Spec
	const runbook = "docs/reference/alerts.md"
	for _, rule := range spec.Groups[0].Rules {
		assert.True(t, strings.HasSuffix(rule.Annotations["runbook_url"], "/"+runbook+"#"+strings.ToLower(rule.Alert)), rule.Annotations)
		assert.Contains(t, readFile(t, harness.Root(), runbook), "\n### "+rule.Alert+"\n")
		delete(rule.Annotations, "runbook_url")
	}
	rules, err := json.Marshal(spec)
	require.NoError(t, err)
	promtool(t, map[string]string{"alerts.yaml": string(rules), "test.yaml": readFile(t, "alerts_test.yaml")}, "test", "rules", "test.yaml")
}

func TestDashboardQueriesParse(t *testing.T) {
	var dashboard struct {
		Panels []struct{ Targets []struct{ Expr string } }
	}
	require.NoError(t, json.Unmarshal([]byte(objects[corev1.ConfigMap](t, render(t, monitored), "ConfigMap")[1].Data["karmada-guard.json"]), &dashboard))
	require.NotEmpty(t, dashboard.Panels)
	rules := "groups:\n- name: panels\n  rules:\n"
	for _, panel := range dashboard.Panels {
		for _, target := range panel.Targets {
			rules += "  - {record: panel, expr: '" + target.Expr + "'}\n"
		}
	}
	promtool(t, map[string]string{"rules.yaml": rules}, "check", "rules", "rules.yaml")
}

func TestServiceMonitorFindsTheMetricsService(t *testing.T) {
	manifests := render(t, monitored)
	monitor := only[struct {
		Spec struct {
			Selector metav1.LabelSelector `json:"selector"`
		} `json:"spec"`
	}](t, manifests, "ServiceMonitor")
	selected := slices.DeleteFunc(objects[corev1.Service](t, manifests, "Service"), func(s corev1.Service) bool {
		return !labels.SelectorFromSet(monitor.Spec.Selector.MatchLabels).Matches(labels.Set(s.Labels))
	})
	require.Len(t, selected, 1)
	assert.Equal(t, "karmada-guard-metrics", selected[0].Name, "the alerts take this for the job label")
}

func TestEveryMetricInUseIsExported(t *testing.T) {
	t.Parallel()
	api := startAPIServer(t)
	require.NoError(t, api.StartClusterAPI().Register(t.Context(), "default"))
	g, err := api.NewGuard("protection: {members: Deny}")
	require.NoError(t, err)
	require.NoError(t, g.Start(t.Context()))
	defer g.Kill()

	used := regexp.MustCompile(`\w+_\w+\{`).FindAllString(readFile(t, chart, "files", "alerts.yaml")+readFile(t, chart, "files", "dashboard.json"), -1)
	require.Greater(t, len(used), 10)
	eventually(t, func(c *assert.CollectT) {
		exported, err := g.Metrics(t.Context())
		require.NoError(c, err)
		for _, name := range used {
			assert.Regexp(c, `(?m)^`+strings.TrimSuffix(name, "{")+`[ {]`, exported)
		}
	})
}
