package integration

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/yaml"

	"github.com/karmada-guard/karmada-guard/pkg/inspect"
	"github.com/karmada-guard/karmada-guard/pkg/karmada"
	"github.com/karmada-guard/karmada-guard/test/harness"
)

// store creates a recorded Work for a member.
func (f *fixture) store(recording, member string) *harness.Work {
	f.Helper()
	work := f.recordedWork(recording)
	work.Namespace = karmada.ExecutionPrefix + member
	work, err := f.api.CreateWork(f.Context(), work)
	require.NoError(f, err)
	return work
}

func (f *fixture) audit(configFile string, args ...string) (code int, findings []inspect.Finding) {
	f.Helper()
	result := f.cli(append([]string{"audit", "--config", configFile, "-o", "json"}, args...)...)
	return result.code, parseFindings(f, result)
}

// parseFindings takes the JSON of audit or of status.
func parseFindings(t require.TestingT, result outcome) []inspect.Finding {
	var report struct{ Findings, Attention []inspect.Finding }
	require.NoError(t, json.Unmarshal([]byte(result.out), &report), result.errOut)
	report.Findings = append(report.Findings, report.Attention...)
	assertCommandsAreTested(t, report.Findings)
	return report.Findings
}

func summarise(findings []inspect.Finding) []string {
	var lines []string
	for _, finding := range findings {
		lines = append(lines, strings.TrimSpace(fmt.Sprintf("%s %s %s", finding.Problem, finding.Name, strings.Join(finding.Members, ","))))
	}
	return lines
}

func (f *fixture) everything() string {
	return f.kubectl("", "get", "namespaces,works", "--all-namespaces", "--output=yaml")
}

func TestAdoptingADamagedControlPlane(t *testing.T) {
	f := newFixture(t)
	clusters := f.install()
	f.create("fleet-creds", nil)
	for _, member := range []string{"oslo", "tokyo"} {
		f.create(karmada.ExecutionPrefix+member, system)
		clusters.Add(member, "fleet-creds", "")
		f.add(fmt.Sprintf(`{apiVersion: v1, kind: Secret, metadata: {namespace: fleet-creds, name: %s,
  ownerReferences: [{apiVersion: cluster.karmada.io/v1alpha1, kind: Cluster, name: %[1]s, uid: %[1]s}]}}`, member))
		f.store("create.namespace-install-leak", member)
	}
	f.store("create.configmap-argocd", "tokyo")
	f.store("create.collected-endpointslice", "tokyo")
	credentials := f.store("create.join-credentials", "oslo")
	g := f.replica(leavingStoredKeys)
	const leak, delivery = "propagated-namespace demo oslo,tokyo", "join-credentials member1-5d485959cd oslo"

	f.step("audit works without a guard, and changes nothing", func(f *fixture) {
		before := f.everything()
		code, findings := f.audit(g.ConfigFile)
		assert.Equal(f, 1, code)
		assert.Equal(f, []string{
			"namespace-labels demo", "namespace-labels fleet-creds", "namespace-labels karmada-cluster",
			"namespace-labels karmada-es-oslo", "namespace-labels karmada-es-tokyo",
			delivery, "excluded-keys base-5bc4789bd8 tokyo", leak,
		}, summarise(findings))
		assert.Equal(f, `ConfigMap "shop/base" has argocd.argoproj.io/instance, argocd.argoproj.io/tracking-id`, findings[6].Detail)

		var asYAML struct{ Findings []inspect.Finding }
		require.NoError(f, yaml.Unmarshal([]byte(f.cli("audit", "--config", g.ConfigFile, "-o", "yaml").out), &asYAML))
		assert.Equal(f, findings, asYAML.Findings)
		table := f.cli("audit", "--config", g.ConfigFile)
		assert.Regexp(f, `(?m)^propagated-namespace +Namespace demo +is propagated to oslo, tokyo +never delete.*; run: karmada-guard detach demo$`, table.out)
		assert.Regexp(f, "^note: there is no ClusterOverridePolicy karmada-guard, .*\n8 findings.\n$", table.errOut)
		assert.Equal(f, before, f.everything())
	})
	f.step("without a guard, a fix says so and fails", func(f *fixture) {
		code, findings := f.audit(g.ConfigFile, "--fix")
		assert.Equal(f, 2, code)
		assert.Contains(f, findings[0].FixError, "an empty patch changed nothing; a guard must be running")
	})
	require.NoError(t, g.SetConfig("exclusions: {action: Warn}"))
	f.launch(g)
	f.step("under Warn too", func(f *fixture) {
		code, findings := f.audit(g.ConfigFile, "--fix")
		assert.Equal(f, 2, code)
		assert.Equal(f, "the guard removes keys only under exclusions.action: Strip", findings[len(findings)-2].FixError)
	})
	f.step("under Strip, it repairs what a patch can", func(f *fixture) {
		f.reconfigure("")
		code, findings := f.audit(g.ConfigFile, "--fix")
		assert.Equal(f, 1, code)
		assert.True(f, findings[len(findings)-2].Fixed)
		_, findings = f.audit(g.ConfigFile)
		assert.Equal(f, []string{delivery, leak}, summarise(findings))
	})
	f.step("detach", func(f *fixture) {
		assert.Equal(f, outcome{out: `Plan for namespace "demo":
  set preserveResourcesOnDeletion on Work "karmada-es-oslo/demo-6654f4c4f6", then delete it
  set preserveResourcesOnDeletion on Work "karmada-es-tokyo/demo-6654f4c4f6", then delete it
The namespace and its contents stay on 2 members.
Deleted the Work for oslo; Karmada releases the copy when it next reaches that member.
Deleted the Work for tokyo; Karmada releases the copy when it next reaches that member.
`}, f.cli("detach", "demo", "--yes"))
		// As Karmada does once the policy is narrowed.
		require.NoError(f, f.api.Dynamic.Resource(harness.Works).Namespace(credentials.Namespace).Delete(f.Context(), credentials.Name, metav1.DeleteOptions{}))
	})
	f.step("verify passes, and the audit is clean", func(f *fixture) {
		before := f.everything()
		f.awaitOverride(argoKeys...)
		verified := f.cli("verify", "--config", g.ConfigFile)
		assert.Equal(f, 0, verified.code, verified.errOut)
		assert.Regexp(f, `^CHECK +STATUS +DETAIL
registration +ok +config \w+ is registered
certificate +ok +valid until \S+
namespace-labels +ok +removing a label from namespace "demo" was corrected
namespace-deletion +ok +deleting namespace "demo" was refused
namespace-deletion +ok +deleting namespace "fleet-creds" was refused
namespace-deletion +ok +deleting namespace "karmada-es-oslo" was refused
work-exclusions +ok +propagating the key "argocd.argoproj.io/instance" was corrected
join-credentials +ok +propagating a join Secret from "karmada-system" was refused
unlabelled-join-credentials +ok .*
own-objects +ok .*
crd-deletion +ok .*
cluster-api-deletion +ok .*
join-secret-deletion +ok .*
work-deletion +skipped .*
stripped-work-deletion +ok .*
binding-deletion +skipped .*
binding-placement +skipped .*
policy-placement +ok .*
keep-data +ok .*
keep-data-on-unjoin +skipped .*
override-conflicts +ok .*
override-policy +ok +Karmada removes 3 of the 3 exact keys itself
$`, verified.out)
		assert.Equal(f, before, f.everything())
		assert.Equal(f, outcome{errOut: "0 findings.\n"}, f.cli("audit", "--config", g.ConfigFile))
	})
	f.step("an audit that cannot discover does not call itself clean", func(f *fixture) {
		clusters.SetHealth(harness.Unavailable)
		result := f.cli("audit", "--config", g.ConfigFile)
		assert.Equal(f, 2, result.code)
		assert.Contains(f, result.errOut, "the namespaces that only discovery would name were not checked")
	})
}

// shell runs a script as an operator would, with the guard and kubectl on the path.
func (f *fixture) shell(folder, script string) string {
	f.Helper()
	binary, err := harness.Binary()
	require.NoError(f, err)
	cmd := exec.CommandContext(f.Context(), "bash", "-euo", "pipefail", "-c", script)
	cmd.Dir = folder
	cmd.Env = append(cmd.Environ(), "KUBECONFIG="+f.api.Kubeconfig, "MEMBER_KUBECONFIG="+f.api.Kubeconfig, "KUBECACHEDIR="+f.TempDir(),
		"PATH="+strings.Join([]string{filepath.Dir(binary), os.Getenv("KUBEBUILDER_ASSETS"), os.Getenv("PATH")}, ":"))
	output, err := cmd.CombinedOutput()
	require.NoError(f, err, "%s\n%s", script, output)
	return string(output)
}

func TestTheAdoptionGuideRunsAsWritten(t *testing.T) {
	f := newFixture(t)
	f.install().Add("member1", "", "")
	f.create(space, system)
	f.store("create.namespace-install-leak", "member1")
	f.store("create.configmap-argocd", "member1")
	folder := t.TempDir()
	f.shell(folder, "mkdir manifests; kubectl create configmap web --dry-run=client --output=yaml >manifests/web.yaml")
	require.NoError(t, os.WriteFile(filepath.Join(folder, "config.yaml"), []byte(harness.Header), 0o600))

	guide, err := os.ReadFile(filepath.Join(harness.Root(), "docs", "guides", "adopt.md"))
	require.NoError(t, err)
	blocks := regexp.MustCompile("(?s)```(\\w+)\n(.*?)```").FindAllStringSubmatch(string(guide), -1)
	require.Len(t, blocks, 4, "audit, the values for Warn, a look at Warn, and enforcement")
	assert.Contains(t, f.shell(folder, blocks[0][2]), "propagated-namespace")

	var values struct{ Config json.RawMessage }
	require.NoError(t, yaml.Unmarshal([]byte(blocks[1][2]), &values))
	warn, err := yaml.JSONToYAML(values.Config)
	require.NoError(t, err)
	f.start(string(warn))
	f.awaitLabels("demo", managed("demo", "install"))
	assert.Contains(t, f.shell(folder, blocks[2][2]), "nothing is enforced")

	require.NoError(t, f.guard.SetConfig(""))
	require.NoError(t, f.api.Grant(t.Context(), f.guard))
	f.awaitOverride(argoKeys...)
	enforced := f.shell(folder, blocks[3][2])
	assert.Contains(t, enforced, "Deleted the Work for member1")
	assert.Contains(t, enforced, "0 findings.")
}
