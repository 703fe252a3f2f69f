//go:build e2e

package e2e

import (
	_ "embed"
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"strings"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/api/meta"
	"sigs.k8s.io/yaml"

	"github.com/karmada-guard/karmada-guard/pkg/policy"
	"github.com/karmada-guard/karmada-guard/test/harness"
)

var (
	//go:embed testdata/cluster-scoped.yaml
	clusterScopedManifests string
	//go:embed testdata/operator.yaml
	operatorManifests string

	ledgerCRD     = object{"apiextensions.k8s.io/v1", "CustomResourceDefinition", "", "ledgers.e2e.example.com"}
	teamNamespace = namespace(ownPrefix + "team-prod")
)

const (
	byLabel        = `{"clusterAffinity":{"clusterNames":null,"labelSelector":{"matchLabels":{"e2e-tier":"db"}}}}`
	mistyped       = `{"clusterAffinity":{"clusterNames":["e2e-frist"]}}`
	guardIsDown    = `failed calling webhook "binding-placement`
	wouldBeRemoved = "would be removed from member cluster"
)

// awaitScheduled waits for the scheduler's last word on a binding, and returns it.
func (f *fleet) awaitScheduled(a app, binding, text string) (message string) {
	f.Helper()
	f.eventually(func(c *assert.CollectT) {
		scheduled := meta.FindStatusCondition(f.binding(c, a, binding).Status.Conditions, "Scheduled")
		require.NotNil(c, scheduled)
		message = scheduled.Message
		assert.Contains(c, message, text)
	})
	return message
}

func (f *fleet) unlockPolicy(a app) {
	f.Helper()
	f.kubectl("annotate", "propagationpolicy", "web", "--namespace", string(a), policy.UnlockAnnotation+"=web")
}

func placementAccidents(f *fleet) {
	const config = "namespaces: {protect: [e2e-*-prod]}\nprotection: {placement: Deny, " +
		"objects: [{resources: [customresourcedefinitions.apiextensions.k8s.io], names: ['*.e2e.example.com']}]}"
	f.guarded(config)
	m := f.first
	label := func(f *fleet, change string) { f.kubectl("label", "cluster", m.name, change, "--overwrite") }
	label(f, "e2e-tier=db")
	f.afterwards(func(f *fleet) { label(f, "e2e-tier-") })
	named, selected, unbound := f.deploy("named", m), f.deploy("selected", m), f.deploy("unbound", m)
	f.setPlacement(selected, byLabel)
	f.afterwards(func(f *fleet) {
		f.try("", "kubectl", "annotate", "crd", ledgerCRD.name, policy.UnlockAnnotation+"="+ledgerCRD.name)
		f.try("", "kubectl", "annotate", "namespace", teamNamespace.name, policy.UnlockAnnotation+"="+teamNamespace.name)
		f.must(clusterScopedManifests, "kubectl", "delete", "--ignore-not-found", "-f", "-")
	})
	f.apply(clusterScopedManifests)
	kept := f.uids(m.apiServer, ledgerCRD, teamNamespace)
	maps.Copy(kept, f.uids(m.apiServer, f.addLocalObject(m, teamNamespace.name)))
	for _, a := range []app{named, selected, unbound} {
		maps.Copy(kept, f.record(a, m))
	}
	const teamBinding = ownPrefix + "team-prod-namespace"

	f.step("a mistyped name, the bindings and a CRD are refused at once", func(f *fleet) {
		assert.Contains(f, f.refused(named.patchPlacement(mistyped)...), `did you mean "e2e-first"?`)
		f.refused("delete", "resourcebindings", "--all", "--namespace", string(unbound))
		f.refused("delete", "crd", ledgerCRD.name)
	})
	f.step("a label is taken off the Cluster", func(f *fleet) {
		label(f, "e2e-tier-")
		f.awaitScheduled(selected, "web-deployment", wouldBeRemoved)
		// The namespace needs no refusal, since it is kept.
		f.awaitKept(m, teamNamespace)
		f.eventually(func(c *assert.CollectT) {
			described := f.try("", "kubectl", "describe", "deployment", "web", "--namespace", string(selected))
			assert.Contains(c, described.out, "it stays there and still gets edits")
		})
		f.rollOut(selected, m)
		f.assertKept(m.apiServer, kept)
	})
	f.step("putting it back is all that it takes", func(f *fleet) {
		label(f, "e2e-tier=db")
		f.awaitScheduled(selected, "web-deployment", "scheduled successfully")
		f.assertKept(m.apiServer, kept)
	})
	f.step("both mistakes with the guard killed", func(f *fleet) {
		f.guard.Kill()
		f.setPlacement(named, mistyped)
		label(f, "e2e-tier-")
		for _, a := range []app{named, selected} {
			f.awaitScheduled(a, "web-deployment", guardIsDown)
		}
		f.rollOut(named, m)
		f.assertKept(m.apiServer, kept)
	})
	f.guardWith(config)
	f.step("each goes through after its unlock", func(f *fleet) {
		f.assertKept(m.apiServer, kept)
		f.unlockPolicy(named)
		for _, binding := range []string{"web-deployment", "web-service"} {
			f.paste(f.awaitScheduled(selected, binding, wouldBeRemoved))
			f.force("delete", "resourcebinding", binding, "--namespace", string(unbound))
		}
		f.kubectl("annotate", "clusterresourcebinding", teamBinding, policy.UnlockAnnotation+"="+teamBinding)
		f.force("delete", "crd", ledgerCRD.name)
		for _, a := range []app{named, selected, unbound} {
			f.awaitGone(m.apiServer, a.stateless()...)
		}
		f.awaitGone(m.apiServer, teamNamespace, ledgerCRD)
	})
}

// operatorOnTheHost has a bare API server for the host, since the fleet's own may not be the user's to touch.
func operatorOnTheHost(f *fleet) {
	host, err := harness.StartAPIServer()
	require.NoError(f, err)
	defer func() { assert.NoError(f, host.Stop()) }()
	crd, instance, _ := strings.Cut(operatorManifests, "---\n")
	for _, manifests := range []string{crd, instance} {
		f.eventually(func(c *assert.CollectT) {
			_, err := host.Kubectl(f.ctx, manifests, "apply", "-f", "-")
			assert.NoError(c, err)
		})
	}

	example, err := os.ReadFile(filepath.Join(harness.Root(), "charts", "karmada-guard", "examples", "host-operator.yaml"))
	require.NoError(f, err)
	var values struct{ Config json.RawMessage }
	require.NoError(f, yaml.Unmarshal(example, &values))
	config, err := yaml.JSONToYAML(values.Config)
	require.NoError(f, err)
	g, err := host.NewGuard(string(config))
	require.NoError(f, err)
	require.NoError(f, g.Start(f.ctx))
	defer g.Kill()
	require.NoError(f, host.AwaitConfig(f.ctx, g.ConfigFile))

	for _, args := range [][]string{{"karmada", "main", "--namespace=platform"}, {"crd", "karmadas.operator.karmada.io"}} {
		assert.Contains(f, f.refused(append([]string{"delete", "--kubeconfig", host.Kubeconfig}, args...)...), "protection.objects")
	}
}
