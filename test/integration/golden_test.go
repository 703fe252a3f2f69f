package integration

import (
	"bytes"
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/karmada-guard/karmada-guard/test/harness"
)

// Scripts read this output, so a change to a golden file is a change for users.
var update = flag.Bool("update", false, "rewrite the files in testdata/golden")

// goldenOutput has standard error too, since most commands write their notes there.
type goldenOutput struct {
	ExitCode int             `json:"exitCode"`
	Stdout   json.RawMessage `json:"stdout,omitempty"`
	Stderr   []string        `json:"stderr,omitempty"`
}

// masks hide what differs between two runs, or two builds.
var masks = []struct {
	pattern *regexp.Regexp
	with    string
}{
	{regexp.MustCompile(`"(leader|version)": *"[^"]+"`), `"$1": "<$1>"`},
	{regexp.MustCompile(`\b[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}\b`), "<uid>"},
	{regexp.MustCompile(`\b[0-9a-f]{16}\b`), "<hash>"},
	{regexp.MustCompile(`\d{4}-\d\d-\d\dT[\d:.]+(Z|[+-]\d\d:\d\d)`), "<time>"},
	{regexp.MustCompile(`rebind=\d+`), "rebind=<time>"},
	{regexp.MustCompile(`last \w+ ago`), "last <duration> ago"},
	{regexp.MustCompile(`(\\"port\\":)\d+`), "$1<port>"},
}

func mask(text string) string {
	for _, m := range masks {
		text = m.pattern.ReplaceAllString(text, m.with)
	}
	return text
}

// golden runs the command with -o json, and compares all that it gives with the file of that name.
func (f *fixture) golden(name string, args ...string) {
	f.Helper()
	var result outcome
	// A finding is only a note until it is 10 seconds old.
	f.eventually(func(c *assert.CollectT) {
		result = f.cli(append(args, "-o", "json")...)
		assert.NotContains(c, result.out+result.errOut, "may clear by themselves")
	})

	output := goldenOutput{ExitCode: result.code, Stdout: json.RawMessage(mask(result.out))}
	for line := range strings.Lines(mask(result.errOut)) {
		output.Stderr = append(output.Stderr, strings.TrimSuffix(line, "\n"))
	}
	var got bytes.Buffer
	encoder := json.NewEncoder(&got)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	require.NoError(f, encoder.Encode(output), result.out)

	file := filepath.Join("testdata", "golden", name+".json")
	if *update {
		require.NoError(f, os.WriteFile(file, got.Bytes(), 0o644))
	}
	assert.Equal(f, readFile(f, file), got.String(), "%s differs; if that is meant, run the test with -update", file)
}

// awaitProblem is for what the guard, or a cache of the API server's, shows only after a while.
func (f *fixture) awaitProblem(problem string) {
	f.Helper()
	f.eventually(func(c *assert.CollectT) { assert.Contains(c, f.releaseStatus().problems(), problem) })
}

// startSettled returns once the guard has done all that it does at its start.
func (f *fixture) startSettled(g *harness.Guard, metrics ...string) {
	f.Helper()
	f.launch(g)
	f.awaitMetrics(append(metrics, "registration_in_sync 1")...)
	f.eventually(func(c *assert.CollectT) {
		assert.NotContains(c, f.cli("audit", "-o", "json").out, `"namespace-labels"`)
		assert.Contains(c, f.cli("status", "-o", "json").out, `"version"`, "the guard's report is on its Lease")
	})
	require.NoError(f, f.api.SyncAdmission(f.Context()))
}

// addMember must be called in the order of the names, since status reads the members by age and then by name.
func (f *fixture) addMember(clusters *harness.ClusterAPI, name, secretNamespace string) {
	clusters.Add(name, secretNamespace, "")
	clusters.Backdate(name, time.Hour)
	f.create("karmada-es-"+name, keys{"karmada.io/system": "true"})
}

func (f *fixture) addWork(member, name string, labels, annotations keys) {
	f.Helper()
	_, err := f.api.CreateWork(f.Context(), harness.NewWork("karmada-es-"+member, name, labels, annotations))
	require.NoError(f, err)
}

func (f *fixture) unlockObjects(objects ...string) {
	for _, object := range objects {
		words := strings.Fields("annotate " + object)
		f.kubectl("", append(words, "karmada-guard.io/allow-deletion="+words[len(words)-1])...)
	}
}

// reader returns the kubeconfig of a user with the least rights that status needs.
func (f *fixture) reader() string {
	_, kubeconfig, err := f.api.User("reader")
	require.NoError(f, err)
	f.kubectl("", "apply", "-f", filepath.Join("testdata", "narrow-reader.yaml"))
	f.awaitRight("list", "namespaces")
	return kubeconfig
}

func (f *fixture) grantReader(verbs, resource string) {
	f.kubectl("", "create", "clusterrole", "reader-"+resource, "--verb="+verbs, "--resource="+resource)
	f.kubectl("", "create", "clusterrolebinding", "reader-"+resource, "--clusterrole=reader-"+resource, "--user=reader")
	verb, _, _ := strings.Cut(verbs, ",")
	f.awaitRight(verb, resource)
}

// awaitRight is needed since the authorizer reads from a cache.
func (f *fixture) awaitRight(verb, resource string) {
	f.eventually(func(c *assert.CollectT) {
		_, err := f.api.Kubectl(f.Context(), "", "auth", "can-i", verb, resource, "--all-namespaces", "--as=reader")
		assert.NoError(c, err)
	})
}

const overrideIsCurrent = `override_policy_state{state="current"} 1`

func TestGoldenHealthyControlPlane(t *testing.T) {
	f := newFixture(t)
	clusters := f.deliverWhole()
	f.place()
	f.create("fleet-creds", nil)
	f.addMember(clusters, "oslo", "fleet-creds")
	f.addJoinSecret("fleet-creds", "oslo")
	f.addWork("oslo", "settings", keys{"app": "shop"}, nil)
	for _, member := range []string{"member1", "oslo"} {
		clusters.SetMemberConfigMaps(member, metav1.ObjectMeta{Namespace: "shop", Name: "settings"})
	}
	f.add(`{apiVersion: v1, kind: ConfigMap, metadata: {namespace: shop, name: ledger}}`)
	const config = `
namespaces: {protect: [sho*], labels: {example.com/owner: sre}}
exclusions: {presets: [argocd, flux], labels: [ci/*], annotations: [example.com/build], keep: {labels: [ci/team]}}
protection: {members: Deny, objects: [{resources: [configmaps], names: [ledger]}]}`
	g := f.replica(config)

	f.step("before the guard is installed", func(f *fixture) {
		f.golden("unregistered-status", "status")
		f.golden("unregistered-audit", "audit")
		f.golden("unregistered-verify", "verify", "--config", g.ConfigFile)
	})
	f.startSettled(g, overrideIsCurrent)
	f.step("healthy", func(f *fixture) {
		f.golden("healthy-status", "status")
		f.golden("healthy-audit", "audit", "--members")
		f.golden("healthy-verify", "verify")
	})
	f.step("a reader with too few rights", func(f *fixture) {
		kubeconfig := f.reader()
		f.golden("reader-status", "status", "--kubeconfig", kubeconfig)
		f.golden("reader-audit-without-works", "audit", "--kubeconfig", kubeconfig)
		f.grantReader("list,create", "works")
		f.golden("reader-audit", "audit", "--kubeconfig", kubeconfig)
		f.grantReader("patch,create,update,delete", "namespaces")
		f.golden("reader-verify", "verify", "--kubeconfig", kubeconfig)
	})
	f.step("another config", func(f *fixture) {
		f.golden("other-config-status", "status", "--config", f.replica("exclusions: {presets: [kapp]}").ConfigFile)
	})
	f.step("the Cluster API is down", func(f *fixture) {
		clusters.SetHealth(harness.Unavailable)
		defer clusters.SetHealth(harness.Healthy)
		f.golden("cluster-api-down-status", "status")
		f.golden("cluster-api-down-audit", "audit")
		f.golden("cluster-api-down-verify", "verify")
	})
	f.step("paused, and then stopped", func(f *fixture) {
		f.eventually(func(c *assert.CollectT) { assert.Empty(c, f.releaseStatus().problems()) })
		require.Zero(f, f.cli("pause", "--yes").code)
		f.awaitPaused()
		require.NoError(f, g.Stop())
		f.golden("paused-status", "status")
		f.golden("paused-verify", "verify")
	})
	f.step("no published config, and an expired certificate", func(f *fixture) {
		f.kubectl("", "annotate", "mutatingwebhookconfiguration/karmada-guard", "karmada-guard.io/config-")
		f.kubectl("", "annotate", "--overwrite", "validatingwebhookconfiguration/karmada-guard",
			validityKey+"=2020-01-01T00:00:00Z/2020-04-01T00:00:00Z")
		f.golden("no-config-status", "status")
	})
	f.step("without Karmada's APIs", func(f *fixture) {
		require.NoError(f, clusters.Unregister(f.Context()))
		f.kubectl("", "delete", "--timeout=30s", "crd", "works.work.karmada.io")
		f.eventually(func(c *assert.CollectT) {
			assert.Contains(c, f.cli("audit", "--config", g.ConfigFile).out, "missing-work-crd")
		})
		f.golden("missing-apis-audit", "audit", "--config", g.ConfigFile)
	})
}

// damage stores as many different problems as it can. A guard would prevent some, so none may run yet.
func (f *fixture) damage(clusters *harness.ClusterAPI) {
	f.addMember(clusters, "oslo", "karmada-cluster")
	f.addMember(clusters, "tokyo", "karmada-cluster")
	clusters.Add("lima", "", "")
	clusters.Backdate("lima", time.Hour)
	clusters.Configure("member1", keys{"tier": "db"}, "dedicated")
	f.create("stale", keys{"karmada-guard.io/role": "install"})

	// oslo has no join Secret. That of tokyo has lost its owner, and so has a Work.
	f.add(`{apiVersion: v1, kind: Secret, metadata: {namespace: karmada-cluster, name: tokyo,
  labels: {karmada.io/system: "true"}}}
---
{apiVersion: work.karmada.io/v1alpha1, kind: Work, metadata: {namespace: karmada-es-tokyo, name: shop-5f6d},
  spec: {workload: {manifests: [{apiVersion: v1, kind: Namespace,
    metadata: {name: shop, labels: {argocd.argoproj.io/instance: shop}}}]}}}
---
{apiVersion: work.karmada.io/v1alpha1, kind: Work, metadata: {namespace: karmada-es-member1, name: impersonator,
  ownerReferences: [{apiVersion: cluster.karmada.io/v1alpha1, kind: Cluster, name: member1, uid: member1}]}, spec: {}}
---
{apiVersion: work.karmada.io/v1alpha2, kind: ClusterResourceBinding, metadata: {name: placed}, spec: {
  resource: {apiVersion: v1, kind: Namespace, name: karmada-cluster}, placement: {}, clusters: [{name: oslo}]}}`)
	f.store("create.namespace-install-leak", "oslo")
	f.store("create.namespace-install-leak", "tokyo")
	f.store("create.join-credentials", "oslo")
	f.addWork("tokyo", "tracked", keys{instance: "shop", "ci/run": "7"}, keys{trackingID: "x"})
	f.addWork("tokyo", "of-helm", keys{"app.kubernetes.io/instance": "shop"}, keys{"meta.helm.sh/release-name": "shop"})
	clusters.SetMemberConfigMaps("member1")
	clusters.SetMemberConfigMaps("tokyo",
		metav1.ObjectMeta{Namespace: "shop", Name: "migrated", Annotations: keys{trackingID: "old"}})
	f.addWork("oslo", "settings", nil, nil)
	clusters.LoseImpersonatorSecret("oslo")

	const placed, unlock = "placement: {}", "karmada-guard.io/allow-deletion: "
	f.add(policyOf("web", "", ""), policyOf("open", unlock+"open", ""),
		bindingOf("typo", claimed, placed+", replicas: 2, replicaRequirements: {}", lost),
		bindingOf("unscheduled", claimed, placed, "{}"),
		bindingOf("unlocked", "annotations: {"+unlock+"unlocked}", placed, lost),
		bindingOf("orphan", "", placed+", clusters: [{name: tokyo}]", "{}"))
	f.kubectl(`{apiVersion: v1, kind: ConfigMap, metadata: {namespace: shop, name: unbound,
  labels: {propagationpolicy.karmada.io/permanent-id: web, app.kubernetes.io/instance: shop}}}`,
		"create", "--field-manager=argocd-controller", "-f", "-")

	f.add(`{apiVersion: v1, kind: ConfigMap, metadata: {namespace: shop, name: ledger}}
---
{apiVersion: policy.karmada.io/v1alpha1, kind: ClusterOverridePolicy, metadata: {name: stamp},
  spec: {overrideRules: [{overriders: {labelsOverrider: [{operator: add, value: {ci/run: a}}]}}]}}`,
		"\n---\n"+selectsByInstance, "\n---\n"+removesTrackingID)

	f.create("fleet-creds", nil)
	f.addMember(clusters, "vienna", "fleet-creds")
	f.addJoinSecret("fleet-creds", "vienna")
	f.add(`{apiVersion: work.karmada.io/v1alpha1, kind: Work, metadata: {namespace: karmada-es-tokyo, name: orphan,
  annotations: {resourcebinding.karmada.io/namespace: shop, resourcebinding.karmada.io/name: orphan}},
  spec: {workload: {manifests: [{apiVersion: v1, kind: ConfigMap, metadata: {namespace: shop, name: orphan}}]}}}`)
	f.unlockObjects("crd works.work.karmada.io", "apiservice v1alpha1.cluster.karmada.io", "namespace demo",
		"-n fleet-creds secret vienna", "-n shop configmap ledger", "-n karmada-es-tokyo work orphan")
}

func TestGoldenDamagedControlPlane(t *testing.T) {
	f := newFixture(t)
	clusters := f.deliverWhole()
	f.place()
	f.damage(clusters)
	const config = `
namespaces: {protect: [shop]}
exclusions: {labels: [ci/*], fixExisting: false}
protection:
  members: Deny
  objects:
    - {resources: [configmaps], names: [ledger]}
    - {resources: [widgetz.example.com, nodes], namespaces: [shop]}`
	g := f.replica(config)

	f.step("before the guard is installed", func(f *fixture) {
		f.golden("damaged-unguarded-status", "status", "--config", g.ConfigFile)
		f.golden("damaged-unguarded-audit", "audit", "--config", g.ConfigFile)
	})
	f.startSettled(g)
	f.step("with a held member", func(f *fixture) {
		f.eventually(func(c *assert.CollectT) {
			assert.NotContains(c, f.releaseStatus().problems(), "override-policy")
		})
		clusters.Terminate("member1")
		f.awaitHeld(true)
		for range 5 {
			refusal(f, f.remove("shop"))
		}
		f.awaitProblem("repeated-refusals shop")
		f.golden("damaged-status", "status")
		f.golden("damaged-audit", "audit", "--members")
		f.golden("damaged-verify", "verify")
	})
	f.step("repairs", func(f *fixture) {
		f.golden("damaged-audit-fix", "audit", "--fix", "--rate=1000")
	})
}

func TestGoldenCluster(t *testing.T) {
	f := newFixture(t)
	const tier = "team.config/tier"
	f.create("karmada-system", nil)
	f.create("shop", nil)
	f.account("tools", "syncer")
	for _, name := range []string{accurate, hnc} {
		c, root := f.controller(name), name+"-root"
		f.create(root, nil)
		c.spawn(f, root, name+"-team", keys{tier: "gold", "propagate-none.karmada-guard.io/elsewhere": tier})
		c.spawn(f, name+"-team", name+"-leaf", nil)
		for namespace, mode := range (keys{name + "-team": "update", name + "-leaf": "create"}) {
			copied := c.copyOf(configMaps, "ConfigMap", mode)
			copies := c.dynamic.Resource(configMaps).Namespace(namespace)
			_, err := copies.Create(f.Context(), copied, metav1.CreateOptions{})
			require.NoError(t, err)
		}
	}
	f.add(`{apiVersion: v1, kind: Secret, metadata: {namespace: shop, name: registry,
  labels: {kustomize.toolkit.fluxcd.io/name: shop},
  annotations: {example.com/copied-from: tools, argocd.argoproj.io/tracking-id: x}}}`)
	config := func(account, resources string) string {
		return fmt.Sprintf(`
site: Cluster
namespaces: {install: [accurate-root, hnc-root], protect: [shop]}
accurate: {enabled: true}
hnc: {enabled: true}
notInherited: {labels: [team.config/*], annotations: [team.config/*]}
copiers:
  - name: syncer
    users: ['system:serviceaccount:*:%s']
    resources: [%s]
    marker: {annotation: example.com/copied-from}`, account, resources)
	}
	g := f.replica(config("syncer", "secrets"))

	f.step("before the guard is installed", func(f *fixture) {
		f.golden("cluster-unguarded-audit", "audit", "--config", g.ConfigFile)
	})
	f.startSettled(g)
	f.step("guarded", func(f *fixture) {
		f.golden("cluster-status", "status")
		f.golden("cluster-audit", "audit")
		f.golden("cluster-verify", "verify")
	})
	f.step("a copier that is set up wrongly", func(f *fixture) {
		wrong := f.replica(config("sinker", "secrets, widgetz.example.com")).ConfigFile
		f.golden("cluster-wrong-copier-audit", "audit", "--config", wrong)
		f.golden("cluster-wrong-copier-verify", "verify", "--config", wrong)
	})
	f.step("the guard's own troubles", func(f *fixture) {
		require.NoError(f, g.SetConfig("nonsense: true"))
		f.revoke("serviceaccounts", "list")
		f.awaitProblem("bad-config")
		f.awaitProblem("missing-rights")
		f.golden("cluster-troubled-status", "status")
	})
}

func TestGoldenCheck(t *testing.T) {
	t.Parallel()
	// check needs no cluster.
	f := &fixture{T: t, api: &harness.APIServer{}}
	input := func(name string) string { return filepath.Join("testdata", "golden", "input", name) }
	reviews := func(names ...string) (paths []string) {
		for _, name := range names {
			paths = append(paths, filepath.Join("..", "recordings", name+".json"))
		}
		return paths
	}
	onControlPlane := reviews(
		"karmada/control-plane.namespace.delete.execution-space-by-human",
		"karmada/control-plane.work.create.configmap-argocd", "karmada/control-plane.work.create.join-credentials",
		"deletions/crd.by-kubectl", "deletions/work.moved", "deletions/work.of-binding.by-kubectl",
	)
	for config, paths := range map[string][]string{
		"strip": onControlPlane, "deny": onControlPlane, "warn": onControlPlane,
		"cluster": reviews(
			"accurate/configmap.create.copy-argocd", "accurate/subnamespace.delete.by-user",
			"hnc/configmap.create.copy-argocd", "hnc/namespace.update.grandchild-inherits-key",
		),
	} {
		args := []string{"check", "--config", input(config + ".yaml"), input("manifests")}
		f.golden("check-"+config, append(args, paths...)...)
	}
	f.golden("check-config-only", "check", "--config", input("strip.yaml"))
	f.golden("check-invalid-config", "check", "--config", input("invalid.yaml"))
	f.golden("check-missing-input", "check", "--config", input("strip.yaml"), input("missing.yaml"))
}
