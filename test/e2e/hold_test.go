//go:build e2e

package e2e

import (
	_ "embed"
	"maps"
	"strings"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	appsv1 "k8s.io/api/apps/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/karmada-guard/karmada-guard/pkg/karmada"
	"github.com/karmada-guard/karmada-guard/pkg/policy"
)

const holding = "protection: {members: Deny}"

//go:embed testdata/placed.yaml
var placedManifests string

// addPlaced adds a Deployment to the app.
func (f *fleet) addPlaced(a app, name, placement string) object {
	f.Helper()
	f.apply(expand(placedManifests, map[string]string{"NAMESPACE": string(a), "NAME": name, "PLACEMENT": placement}))
	return object{"apps/v1", "Deployment", string(a), name}
}

func holdingAMember(f *fleet) {
	f.guarded(holding)
	m, a := f.first, f.deploy("held", f.first)
	const everywhere = "{}"
	remade, kept := f.addPlaced(a, "remade", everywhere), f.record(a, m)
	f.uids(f.second.apiServer, remade)
	maps.Copy(kept, f.uids(m.apiServer, remade))

	f.kubectl("delete", "cluster", m.name, "--wait=false")
	f.eventually(func(c *assert.CollectT) {
		assert.Regexp(c, `rule=held-space .*`+m.space(), f.guard.Output(), "Karmada has yet to try")
		assert.Regexp(c, `rule=held-bindings .*`+string(a), f.guard.Output(), "Karmada has yet to try")
	})
	f.rollOut(a, m)
	f.assertKept(m.apiServer, kept)

	f.step("a template that is made again reaches the other member", func(f *fleet) {
		f.kubectl("delete", "deployment", remade.name, "--namespace", string(a))
		f.awaitGone(f.second.apiServer, remade)
		f.addPlaced(a, remade.name, everywhere)
		f.uids(f.second.apiServer, remade)
		f.assertKept(m.apiServer, kept)
	})

	f.paste(f.refused("delete", "namespace", m.space()))
	f.awaitGone(m.apiServer, a.all()...)
	f.eventually(func(c *assert.CollectT) { assert.Nil(c, f.clusterOf(c, m)) })
	// Deleting a Cluster leaves its account on the member, where only the unjoin of a later join removes it.
	f.join(m)
}

// placedCopy is what a hold must keep of a Deployment on a member.
type placedCopy struct {
	uid      types.UID
	replicas int32
}

// placements returns the app's Deployments by member and name.
func (f *fleet) placements(t require.TestingT, a app) map[string]placedCopy {
	found := map[string]placedCopy{}
	for _, m := range f.both() {
		var list appsv1.DeploymentList
		require.NoError(t, m.List(f.ctx, &list, client.InNamespace(a)))
		for _, d := range list.Items {
			found[m.name+"/"+d.Name] = placedCopy{d.UID, *d.Spec.Replicas}
		}
	}
	return found
}

// throughout checks every second.
func (f *fleet) throughout(duration time.Duration, check func()) {
	f.Helper()
	for end := time.Now().Add(duration); time.Now().Before(end); time.Sleep(time.Second) {
		if check(); f.Failed() || f.ctx.Err() != nil {
			f.FailNow()
		}
	}
}

func takingAMemberBack(f *fleet) {
	f.guarded(holding)
	m := f.first
	f.kubectl("label", "cluster", m.name, "e2e-tier=db", "--overwrite")
	// The app's own Deployment is the one that names a single member.
	a := f.deploy("taken-back", m)
	names := strings.NewReplacer("FIRST", m.name, "SECOND", f.second.name)
	for name, placement := range map[string]string{
		"named": "{clusterAffinity: {clusterNames: [FIRST, SECOND]}}",
		"divided": "{clusterAffinity: {clusterNames: [FIRST, SECOND]}, replicaScheduling: {replicaSchedulingType: Divided, " +
			"replicaDivisionPreference: Weighted, weightPreference: {staticWeightList: [" +
			"{targetCluster: {clusterNames: [FIRST]}, weight: 1}, {targetCluster: {clusterNames: [SECOND]}, weight: 1}]}}}",
		"grouped":  "{clusterAffinities: [{affinityName: primary, clusterNames: [FIRST]}, {affinityName: backup, clusterNames: [SECOND]}]}",
		"selected": "{clusterAffinity: {labelSelector: {matchLabels: {e2e-tier: db}}}}",
		"spread":   "{spreadConstraints: [{spreadByField: cluster, minGroups: 2, maxGroups: 2}]}",
	} {
		f.uids(m.apiServer, f.addPlaced(a, name, names.Replace(placement)))
	}
	var before map[string]placedCopy
	f.eventually(func(c *assert.CollectT) {
		before = f.placements(c, a)
		assert.Len(c, before, 9)
	})
	kept := f.record(a, m)
	f.setTaints(m, `[{"key":"e2e-dedicated","value":"db","effect":"NoSchedule"}]`)
	f.afterwards(func(f *fleet) {
		f.try("", "kubectl", "patch", "cluster", m.name, "--type=merge", `--patch={"metadata":{"labels":{"e2e-tier":null}},"spec":{"taints":null}}`)
	})
	unchangedFor := func(f *fleet, duration time.Duration) {
		f.Helper()
		f.throughout(duration, func() {
			assert.Equal(f, before, f.placements(f, a))
			f.assertKept(m.apiServer, kept)
		})
	}

	f.step("the Cluster is deleted", func(f *fleet) {
		f.kubectl("delete", "cluster", m.name, "--wait=false")
		f.awaitStatus("held-member")
		f.rollOut(a, m)
		unchangedFor(f, 10*time.Second)
	})
	f.step("without the Cluster API", func(f *fleet) {
		f.ask("stop-cluster-api")
		f.afterwards(func(f *fleet) { f.ask("start-cluster-api") })
		unchangedFor(f, 30*time.Second)
	})
	f.step("without the guard", func(f *fleet) {
		f.guard.Kill()
		unchangedFor(f, 30*time.Second)
	})
	f.guardWith(holding)
	f.step("the way back", func(f *fleet) {
		remedy := f.awaitStatus("held-member")[0].Remedy
		f.Setenv("MEMBER_KUBECONFIG", m.kubeconfig)
		f.must("", "bash", "-c", remedy[strings.LastIndex(remedy, "run:")+len("run:"):])
		back := f.clusterOf(f, m)
		assert.Equal(f, "db", back.Labels["e2e-tier"])
		assert.Contains(f, asJSON(f, back.Spec.Taints), "e2e-dedicated")
		f.awaitStatus()
	})
	f.step("past the end of the hold", func(f *fleet) {
		unchangedFor(f, time.Until(f.clusterOf(f, m).CreationTimestamp.Add(karmada.NewClusterMinutes*time.Minute)))
		f.eventually(func(c *assert.CollectT) {
			assert.NotContains(c, f.live(c, f.karmada, namespace(m.space())).Annotations, policy.HoldAnnotation)
		})
		unchangedFor(f, time.Minute)
		f.awaitStatus()
	})
}

func pullMember(f *fleet) {
	f.guarded("")
	f.unjoin(f.second)
	f.guardWith(holding)
	m, logged := f.second, len(f.guard.Output())
	// 'karmadactl register' makes the execution space, and the agent makes the Cluster later.
	f.ensureNamespace(m.space())
	f.throughout(2*time.Second, func() { assert.NotContains(f, f.cli("status").out, "held-member") })
	f.ask("start-agent " + m.name + " " + m.clusterNamespace)
	f.afterwards(func(f *fleet) { f.ask("stop-agent") })
	f.eventually(func(c *assert.CollectT) { assert.NotNil(c, f.clusterOf(c, m)) })
	f.join(m)

	a := f.deploy("pulled", m)
	data := f.recordData(a, m)
	f.move(a, m, f.first)
	f.move(a, f.first, m)
	f.must("", "karmadactl", "unregister", m.name, "--karmada-config", f.controlPlane,
		"--cluster-kubeconfig", m.kubeconfig, "--cluster-namespace", m.clusterNamespace)
	f.awaitGone(f.karmada, namespace(m.space()))
	f.awaitGone(m.apiServer, namespace(m.clusterNamespace))
	assert.NotContains(f, f.guard.Output()[logged:], "held")
	f.awaitGone(m.apiServer, a.stateless()...)
	f.assertKept(m.apiServer, data)
}
