package integration

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"sigs.k8s.io/yaml"

	"github.com/karmada-guard/karmada-guard/pkg/inspect"
	"github.com/karmada-guard/karmada-guard/pkg/karmada"
	"github.com/karmada-guard/karmada-guard/pkg/policy"
	"github.com/karmada-guard/karmada-guard/test/harness"
)

type statusReport struct {
	Guard struct {
		Alive, Registered   bool
		Version, ConfigHash string
	}
	Members    struct{ Total, Covered int }
	Namespaces []struct{ Name, Role, Reason string }
	Attention  []inspect.Finding
	Notes      []string
}

// awaitAttention returns the report once it has just these problems, and none that is too recent to tell.
func (f *fixture) awaitAttention(problems ...string) (report statusReport) {
	f.Helper()
	f.eventually(func(c *assert.CollectT) {
		result := f.cli("status", "-o", "json")
		report = statusReport{}
		require.NoError(c, json.Unmarshal([]byte(result.out), &report), result.errOut)
		assert.Equal(c, problems, summarise(parseFindings(c, result)))
		assert.NotContains(c, result.out, "run status again")
		assert.Equal(c, min(len(problems), 1), result.code)
	})
	return report
}

// paste runs the command that each remedy ends with.
func (f *fixture) paste(findings []inspect.Finding) {
	f.Helper()
	for _, finding := range findings {
		_, command, found := strings.Cut(finding.Remedy, "run: ")
		require.True(f, found, finding.Remedy)
		f.shell(f.TempDir(), command)
	}
}

func (f *fixture) deliverWhole() *harness.ClusterAPI {
	clusters := f.deliver()
	f.add(`{apiVersion: v1, kind: Secret, metadata: {namespace: karmada-cluster, name: member1-impersonator,
  ownerReferences: [{apiVersion: cluster.karmada.io/v1alpha1, kind: Cluster, name: member1, uid: member1}]}}`)
	return clusters
}

func TestStatus(t *testing.T) {
	f := newFixture(t)
	clusters := f.deliverWhole()
	f.step("with no guard", func(f *fixture) {
		report := f.awaitAttention("not-registered")
		assert.False(f, report.Guard.Registered)
		assert.Contains(f, report.Attention[0].Remedy, "--kubeconfig and --context lead to the guarded API server")
		for _, command := range []string{"audit", "verify"} {
			result := f.cli(command)
			assert.Equal(f, 2, result.code)
			assert.Contains(f, result.errOut, "no config is published in this cluster, since no guard is registered; give --config")
		}
	})
	f.start("namespaces: {protect: [shop]}\nexclusions: {labels: [ci/*]}\nprotection: {members: Deny}")

	f.step("healthy", func(f *fixture) {
		report := f.awaitAttention()
		before := f.everything()
		assert.Equal(f, outcome{out: fmt.Sprintf(`Guard:    alive, version %s; registered with config %s, site ControlPlane
Members:  1 of 1 covered
Deny:     namespace-deletion, crd-deletion, cluster-api-deletion, join-secret-deletion, work-deletion,
          held-space, held-works, held-bindings, binding-deletion, binding-placement, policy-placement,
          own-objects, override-conflicts
Off:      anchor-deletion, object-deletion, not-inherited, accurate-exclusions, hnc-exclusions,
          copier-exclusions
On:       keep-data, keep-data-on-unjoin, namespace-labels, join-credentials,
          unlabelled-join-credentials, stripped-work-deletion
Strip:    work-exclusions

NAMESPACE           ROLE       REASON
demo                install    discovered from Karmada's APIService
karmada-cluster     cluster    built in
karmada-es-member1  execution  built in
shop                protected  namespaces.protect[0]

EXCLUDED KEY                        NEEDS THE GUARD  REASON
argocd.argoproj.io/instance         no               Karmada removes it
ci/*                                yes              a pattern
argocd.argoproj.io/tracking-id      no               Karmada removes it
argocd.argoproj.io/installation-id  no               Karmada removes it

Nothing needs attention.
Not checked: most Works, and the templates (run audit); whether the API server reaches the guard (run verify).
`, report.Guard.Version, report.Guard.ConfigHash)}, f.cli("status"))
		var asYAML statusReport
		require.NoError(f, yaml.Unmarshal([]byte(f.cli("status", "-o", "yaml").out), &asYAML))
		assert.Equal(f, report, asYAML)
		assert.NotEmpty(f, report.Guard.Version)
		assert.Equal(f, before, f.everything())
		assert.Equal(f, 0, f.cli("verify").code)
		assert.Equal(f, 0, f.cli("audit").code)
		assert.Contains(f, f.cli("status", "--config", f.replica("").ConfigFile).out, "! other-config: ")
	})
	f.step("unlocks", func(f *fixture) {
		f.create("ordinary", nil)
		for _, object := range []string{
			"crd " + karmada.WorkCRD, "apiservice " + karmada.ClusterAPIService, "namespace demo", "namespace shop", "namespace ordinary",
			"-n karmada-cluster secret member1", "-n karmada-cluster secret ordinary", "-n " + space + " work web",
		} {
			words := strings.Fields("annotate " + object)
			f.kubectl("", append(words, policy.UnlockAnnotation+"="+words[len(words)-1])...)
		}
		want := []string{"unlocked member1", "unlocked " + karmada.WorkCRD, "unlocked " + karmada.ClusterAPIService, "unlocked demo", "unlocked shop"}
		f.awaitAttention(want...)
		code, findings := f.audit(f.guard.ConfigFile)
		assert.Equal(f, 1, code)
		assert.Equal(f, append(want, "unlocked web"), summarise(findings))
		f.paste(findings)
		assert.Equal(f, 0, f.cli("audit").code)
	})
	f.step("a member without its execution space and its Secret", func(f *fixture) {
		clusters.Add("oslo", "karmada-cluster", "")
		f.kubectl("", "create", "secret", "generic", "--namespace=karmada-cluster", "karmada-oslo", "--from-literal=token=a", "--from-literal=ca.crt=b")
		report := f.awaitAttention("missing-execution-space oslo oslo", "missing-join-secret oslo oslo")
		assert.Equal(f, 1, report.Members.Covered)
		f.paste(report.Attention)
		assert.Equal(f, 2, f.awaitAttention().Members.Covered)
		assert.JSONEq(f, `{"caBundle":"Yg==","token":"YQ=="}`, f.kubectl("", "get", "secret", "--namespace=karmada-cluster", "oslo", "--output=jsonpath={.data}"))
		assert.Contains(f, refusal(f, f.tryDelete(target{joinSecret.resource, "karmada-cluster", "oslo"}, likeKubectl)), "holds the credentials")
	})
	f.step("a held member, and the unlock that lets it go", func(f *fixture) {
		clusters.Terminate("oslo")
		finishTheUnjoin, _, _ := strings.Cut(f.awaitAttention("held-member karmada-es-oslo oslo").Attention[0].Remedy, "\n")
		f.runAsTold(finishTheUnjoin)
		f.awaitAttention()
		f.unjoin(clusters, "oslo")
	})
	f.step("lost rights", func(f *fixture) {
		f.revoke("resourcebindings", "get")
		f.paste(f.awaitAttention("missing-rights").Attention)
		f.awaitAttention()
	})
	f.step("a bad config", func(f *fixture) {
		require.NoError(f, f.guard.SetConfig("nonsense: true"))
		f.awaitAttention("bad-config")
	})
	f.step("a dead guard", func(f *fixture) {
		require.NoError(f, f.guard.Stop())
		assert.False(f, f.awaitAttention("not-alive").Guard.Alive)
	})
	f.step("a broken Karmada", func(f *fixture) {
		clusters.SetHealth(harness.Unavailable)
		f.awaitAttention("not-alive", "cluster-api-unavailable", "unknown")
		clusters.SetHealth(harness.Healthy)
		require.NoError(f, clusters.Unregister(f.Context()))
		f.kubectl("", "delete", "--wait=false", "validatingwebhookconfiguration/karmada-guard")
		require.NoError(f, f.api.SyncAdmission(f.Context()))
		f.kubectl("", "delete", "crd", karmada.WorkCRD)
		configFile := f.replica("namespaces: {install: [demo]}").ConfigFile
		var findings []inspect.Finding
		f.eventually(func(c *assert.CollectT) {
			_, findings = f.audit(configFile)
			require.Equal(c, []string{"missing-work-crd " + karmada.WorkCRD, "missing-cluster-api " + karmada.ClusterAPIService}, summarise(findings))
		})
		f.paste(findings[1:])
		assert.Equal(f, "demo", f.kubectl("", "get", "apiservice", karmada.ClusterAPIService, "--output=jsonpath={.spec.service.namespace}"))
	})
}

func TestStatusSumsUpLongLists(t *testing.T) {
	f := newFixture(t)
	clusters := f.install()
	const count = 60
	for i := range count {
		clusters.Add(fmt.Sprint("member-", i), "karmada-cluster", "")
		f.create(fmt.Sprint(karmada.ExecutionPrefix, "member-", i), system)
	}
	g := f.replica("exclusions: {presets: [argocd, flux, kapp, fleet]}")
	g.Args = append(g.Args, "--leader-election-namespace=demo")
	f.guard = g
	require.NoError(t, g.Start(t.Context()))
	f.eventually(func(c *assert.CollectT) {
		table := f.cli("status").out
		assert.LessOrEqual(c, strings.Count(table, "\n"), 25, table)
		assert.Contains(c, table, "Guard:    alive")
		assert.Regexp(c, `karmada-es-member-0 and 59 more +execution`, table)
		assert.Contains(c, table, "(and 59 more; see -o wide)")
	})
	wide := f.cli("status", "-o", "wide").out
	assert.Equal(t, count, strings.Count(wide, "! missing-join-secret: "))
	assert.Equal(t, count, strings.Count(wide, " execution "))
}

func TestAuditNotesKeysThatItWouldOtherwiseLeaveUnsaid(t *testing.T) {
	f := newFixture(t)
	f.install()
	f.create(space, nil)
	f.start("exclusions: {labels: [ci/*], keep: {annotations: [meta.helm.sh/*]}}")
	f.awaitAttention()
	for _, name := range []string{"a", "b"} {
		f.createWork(name, keys{"app.kubernetes.io/instance": "shop"}, keys{"meta.helm.sh/release-name": "shop", "kubectl.kubernetes.io/last-applied-configuration": "{}"})
	}
	f.kubectl(`{apiVersion: policy.karmada.io/v1alpha1, kind: ClusterOverridePolicy, metadata: {name: stamp}, spec: {overrideRules: [{overriders: {
  labelsOverrider: [{operator: add, value: {ci/run: a, team: b}}, {operator: remove, value: {ci/old: a}}],
  plaintext: [{operator: replace, path: /metadata/labels/ci~1step, value: a}, {operator: add, path: /metadata/annotations/ci~1note, value: a}]}}]}}`, "create", "-f", "-")

	result := f.cli("audit")
	assert.Equal(t, 0, result.code)
	const fate = ", so the guard strips it, and it never reaches a member; to deliver it, list it in exclusions.keep\n"
	assert.Regexp(t, `^note: Karmada removes exact keys only.*\n`+
		`note: ClusterOverridePolicy stamp: sets the excluded label "ci/run"`+fate+
		`note: ClusterOverridePolicy stamp: sets the excluded label "ci/step"`+fate+
		`note: preset argocd-instance-label is not enabled, and its keys are on 2 of the copies, such as the label "app.kubernetes.io/instance" of ConfigMap .*; Argo CD 2.x tracks by this label.*\n`+
		"0 findings.\n$", result.errOut)
}
