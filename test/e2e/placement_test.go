//go:build e2e

package e2e

import (
	_ "embed"
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/api/meta"
	"sigs.k8s.io/yaml"

	"github.com/karmada-guard/karmada-guard/pkg/karmada"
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
	byLabel     = `{"clusterAffinity":{"clusterNames":null,"labelSelector":{"matchLabels":{"e2e-tier":"db"}}}}`
	mistyped    = `{"clusterAffinity":{"clusterNames":["e2e-frist"]}}`
	guardIsDown = `failed calling webhook "binding-placement`
)

// awaitScheduled waits for the scheduler's last word on a binding.
func (f *fleet) awaitScheduled(a app, binding, text string) {
	f.Helper()
	f.eventually(func(c *assert.CollectT) {
		scheduled := meta.FindStatusCondition(f.binding(c, a, binding).Status.Conditions, "Scheduled")
		require.NotNil(c, scheduled)
		assert.Contains(c, scheduled.Message, text)
	})
}

// awaitKeptPlacement returns the line of 'kubectl describe' that tells the owner of the app's Deployment.
func (f *fleet) awaitKeptPlacement(a app) (event string) {
	f.Helper()
	f.eventually(func(c *assert.CollectT) {
		described := f.try("", "kubectl", "describe", "deployment", "web", "--namespace", string(a))
		event = regexp.MustCompile("PlacementKept .*").FindString(described.out)
		assert.Contains(c, event, "it stays there and still gets edits")
	})
	return event
}

// selectByLabel has the app placed by a label that it puts on those members.
func (f *fleet) selectByLabel(a app, members ...*member) {
	f.Helper()
	for _, m := range members {
		f.kubectl("label", "cluster", m.name, "e2e-tier=db", "--overwrite")
		f.afterwards(func(f *fleet) { f.try("", "kubectl", "label", "cluster", m.name, "e2e-tier-") })
	}
	f.setPlacement(a, byLabel)
	f.eventually(func(c *assert.CollectT) {
		stored := f.live(c, f.karmada, object{"work.karmada.io/v1alpha2", "ResourceBinding", string(a), "web-deployment"})
		assert.Contains(c, stored.Annotations[karmada.AppliedPlacementAnnotation], "e2e-tier")
	})
}

func removingAnAddOn(f *fleet) {
	f.guarded("")
	m, a := f.first, f.deploy("add-on", f.first)
	f.selectByLabel(a, m)
	kept := f.record(a, m)
	f.kubectl("label", "cluster", m.name, "e2e-tier-")
	unlabelled := time.Now()
	f.eventually(func(c *assert.CollectT) { assert.NotEmpty(c, f.statusFindings(c)) })
	f.Logf("status showed it %s after the label was taken off", time.Since(unlabelled).Round(100*time.Millisecond))
	event, findings := f.awaitKeptPlacement(a), f.awaitStatus("refused-placement")
	f.throughout(5*time.Second, func() { f.assertKept(m.apiServer, kept) })
	require.Len(f, findings, 2, "one for the Deployment, and one for the Service")
	assert.Contains(f, event, findings[0].Remedy)

	began := time.Now()
	f.paste(event)
	f.paste(findings[1].Remedy)
	f.awaitGone(m.apiServer, a.stateless()...)
	f.Logf("it had left %s after the unlock", time.Since(began).Round(100*time.Millisecond))
	f.awaitStatus()

	f.step("an unlock that is left over is reported", func(f *fleet) {
		f.kubectl("label", "cluster", m.name, "e2e-tier=db")
		f.uids(m.apiServer, a.contents()...)
		f.eventually(func(c *assert.CollectT) { assert.Len(c, f.audit(c)["unlocked"], 2) })
		f.followRemedies("unlocked")
	})
}

func unjoinWhileAPlacementIsKept(f *fleet) {
	f.guarded("")
	a := f.deploy("kept-unjoin", f.both()...)
	f.selectByLabel(a, f.both()...)
	kept := f.record(a, f.second)
	f.setPlacement(a, `{"clusterAffinity":{"labelSelector":{"matchLabels":{"e2e-tier":"typo"}}}}`)
	f.awaitKeptPlacement(a)

	f.unjoin(f.first)
	f.awaitGone(f.first.apiServer, a.stateless()...)
	f.throughout(5*time.Second, func() { f.assertKept(f.second.apiServer, kept) })
	for _, finding := range f.awaitStatus("refused-placement") {
		assert.Equal(f, []string{f.second.name}, finding.Members)
	}
}

func (f *fleet) unlockPolicy(a app) {
	f.Helper()
	f.kubectl("annotate", "propagationpolicy", "web", "--namespace", string(a), policy.UnlockAnnotation+"=web")
}

func placementAccidents(f *fleet) {
	const config = "namespaces: {protect: [e2e-*-prod]}\nprotection: {" +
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
		f.awaitKeptPlacement(selected)
		// The namespace needs no refusal, since it is kept.
		f.awaitKept(m, teamNamespace)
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
		f.kubectl("annotate", "clusterresourcebinding", teamBinding, policy.UnlockAnnotation+"="+teamBinding)
		f.unlockPolicy(named)
		f.awaitGone(m.apiServer, named.stateless()...)
		for _, finding := range f.awaitStatus("refused-placement") {
			f.paste(finding.Remedy)
		}
		for _, binding := range []string{"web-deployment", "web-service"} {
			f.force("delete", "resourcebinding", binding, "--namespace", string(unbound))
		}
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
