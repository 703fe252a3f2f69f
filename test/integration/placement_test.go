package integration

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/karmada-guard/karmada-guard/pkg/decode"
	"github.com/karmada-guard/karmada-guard/pkg/karmada"
	"github.com/karmada-guard/karmada-guard/pkg/policy"
	"github.com/karmada-guard/karmada-guard/pkg/rules"
	"github.com/karmada-guard/karmada-guard/test/harness"
)

var (
	placedBinding = target{karmada.Bindings.For("shop").GVR(), "shop", "db"}
	placingPolicy = target{karmada.Policies.For("shop").GVR(), "shop", "db"}
)

// These are the scheduler's patches.
const (
	noMember  = `{"metadata":{"annotations":{"policy.karmada.io/applied-placement":"{}"}},"spec":{"clusters":null}}`
	fitsAgain = `{"metadata":{"annotations":{"policy.karmada.io/applied-placement":"{}"}}}`
)

// place stores a policy and a binding, as Karmada would for a ConfigMap on member1.
func (f *fixture) place() {
	const groups = "placement: {clusterAffinities: [{affinityName: far, labelSelector: {matchLabels: {tier: web}}}, " +
		"{affinityName: near, labelSelector: {matchLabels: {tier: db}}}, {affinityName: any}]}"
	f.add(
		policyOf("db", "", "placement: {clusterAffinity: {clusterNames: [member1]}}"),
		bindingOf("db", "labels: {propagationpolicy.karmada.io/permanent-id: db}, annotations: {propagationpolicy.karmada.io/name: db}, "+
			"ownerReferences: [{apiVersion: v1, kind: ConfigMap, name: db, uid: db}]", "clusters: [{name: member1, replicas: 1}], "+groups, "{}"))
}

func (f *fixture) tryPatch(o target, patch string) error {
	return f.mergePatch(o, patch, metav1.PatchOptions{DryRun: dryRun})
}

func (f *fixture) mergePatch(o target, patch string, options metav1.PatchOptions) error {
	_, err := f.api.Dynamic.Resource(o.resource).Namespace(o.namespace).Patch(f.Context(), o.name, types.MergePatchType, []byte(patch), options)
	return err
}

func (f *fixture) schedule(patch string) {
	f.Helper()
	require.NoError(f, f.mergePatch(placedBinding, patch, metav1.PatchOptions{}))
}

// keptMembers returns those that are left after a dry run of emptying the binding.
func (f *fixture) keptMembers(t require.TestingT) []string {
	bindings := f.api.Dynamic.Resource(placedBinding.resource).Namespace(placedBinding.namespace)
	patched, err := bindings.Patch(f.Context(), placedBinding.name, types.MergePatchType, []byte(noMember), metav1.PatchOptions{DryRun: dryRun})
	require.NoError(t, err)
	text, err := patched.MarshalJSON()
	require.NoError(t, err)
	binding, err := decode.Object(text)
	require.NoError(t, err)
	return binding.Binding.Scheduled()
}

func (f *fixture) placedField(path string) string {
	return f.kubectl("", "get", "resourcebinding", placedBinding.name, "--namespace=shop", "--output=jsonpath={"+path+"}")
}

// awaitRescheduling waits for the leader's request to the scheduler, which it then takes away, with the placement put right.
func (f *fixture) awaitRescheduling() {
	f.Helper()
	f.eventually(func(c *assert.CollectT) { assert.NotEmpty(c, f.placedField(".spec.rescheduleTriggeredAt")) })
	f.schedule(fitsAgain)
	f.schedule(`{"spec":{"rescheduleTriggeredAt":null}}`)
}

func naming(name string) string {
	return `{"spec":{"placement":{"clusterAffinity":{"clusterNames":["` + name + `"]}}}}`
}

func TestPlacement(t *testing.T) {
	f := newFixture(t)
	clusters := f.deliverWhole()
	f.place()
	f.start("")
	f.awaitDiscovered(`{"install":["demo"],"cluster":["karmada-cluster"]}`)
	f.awaitLabels(space, managed(space, "execution", karmada.SystemLabel, "true"))
	f.awaitLabels("demo", managed("demo", "install"))
	ordinaryWritesPass := func(f *fixture) {
		for _, patch := range []string{
			`{"spec":{"replicas":3}}`,
			`{"spec":{"clusters":[{"name":"member2"}]}}`,
			`{"spec":{"clusters":null,"replicaRequirements":{}}}`,
			`{"spec":{"clusters":null,"gracefulEvictionTasks":[{"fromCluster":"member1"}]}}`,
		} {
			assert.NoError(f, f.tryPatch(placedBinding, patch), patch)
		}
		assert.NoError(f, f.tryDelete(placedBinding, likeGarbageCollector))
		assert.NoError(f, f.tryPatch(placingPolicy, `{"spec":{"priority":1}}`))
	}

	f.step("each accident is stopped", func(f *fixture) {
		assert.Equal(f, []string{"member1"}, f.keptMembers(f))
		assert.Contains(f, strings.Join(f.api.Warnings.Take(), ""), `ConfigMap "db" would be removed from member cluster "member1"`)
		assert.Contains(f, refusal(f, f.tryPatch(placingPolicy, naming("membr1"))), `did you mean "member1"?`)
		assert.Contains(f, refusal(f, f.tryDelete(placedBinding, likeKubectl)), "which would lose it")
	})
	f.step("ordinary writes make no call", func(f *fixture) { f.withoutCalls(func() { ordinaryWritesPass(f) }) })
	f.step("verify probes each rule, with the printed rights", func(f *fixture) {
		f.kubectl(f.cli("print", "rbac", "--verify", "--config", f.guard.ConfigFile).out, "apply", "-f", "-")
		result := f.cli("verify", "--config", f.guard.ConfigFile, "--kubeconfig", f.guard.Kubeconfig, "--wait=10s")
		assert.Equal(f, 0, result.code, result.errOut)
		assert.Regexp(f, `binding-deletion +ok .*\nbinding-placement +ok .*\npolicy-placement +ok `, result.out)
		require.NoError(f, f.api.Grant(f.Context(), f.guard))
	})
	f.step("a member that has just joined is no mistake", func(f *fixture) {
		clusters.Add("member2", "", "")
		assert.NoError(f, f.tryPatch(placingPolicy, naming("member2")))
		assert.Empty(f, f.api.Warnings.Take())
		clusters.Remove("member2")
	})
	f.step("an unknown name is shown to its author, and not logged", func(f *fixture) {
		assert.NoError(f, f.tryPatch(placingPolicy, naming(`member1","pasted-by-mistake`)))
		assert.Contains(f, strings.Join(f.api.Warnings.Take(), "\n"), "pasted-by-mistake")
		f.awaitLog(f.guard, `msg="allowed with a warning" rule=policy-placement`)
		assert.NotContains(f, f.guard.Output(), "pasted-by-mistake")
	})
	var remedy string
	f.step("a kept placement is in status, an Event, the log and a metric until it fits again", func(f *fixture) {
		generation := f.placedField(".metadata.generation")
		f.schedule(noMember)
		assert.Equal(f, generation, f.placedField(".metadata.generation"), "or the scheduler would try again at once")
		remedy = f.awaitAttention("refused-placement db member1").Attention[0].Remedy
		f.eventually(func(c *assert.CollectT) {
			events := f.kubectl("", "get", "events", "--all-namespaces", "--field-selector=reason=PlacementKept")
			assert.Equal(c, 2, strings.Count(events, remedy), "one for the binding, and one for its template")
		})
		f.awaitLog(f.guard, `msg="kept a placement" rule=binding-placement`)
		f.awaitMetrics(`bindings_at_risk{reason="refused-placement"} 1`)
		assert.Empty(f, f.placedField(".spec.rescheduleTriggeredAt"))
		f.schedule(fitsAgain)
		f.awaitAttention()
		f.awaitMetrics(`bindings_at_risk{reason="refused-placement"} 0`)
	})
	f.step("an outage of the Cluster API loses nothing", func(f *fixture) {
		clusters.SetHealth(harness.Unavailable)
		defer clusters.SetHealth(harness.Healthy)
		f.eventually(func(c *assert.CollectT) {
			assert.Equal(c, []string{"member1"}, f.keptMembers(c))
			assert.Contains(c, strings.Join(f.api.Warnings.Take(), ""), rules.NotChecked)
		})
	})
	f.step("an unjoin has the binding scheduled again, and drops only that member", func(f *fixture) {
		clusters.Add("member2", "", "")
		f.schedule(`{"spec":{"clusters":[{"name":"member1"},{"name":"member2"}]}}`)
		f.schedule(noMember)
		clusters.Terminate("member2")
		f.awaitRescheduling()
		assert.Equal(f, []string{"member1"}, f.keptMembers(f))
		f.schedule(`{"spec":{"clusters":[{"name":"member1","replicas":1}]}}`)
		clusters.Remove("member2")
	})
	for kind, unlock := range map[string]string{"resourcebinding": remedy, "propagationpolicy": "kubectl annotate propagationpolicy db --namespace=shop " + unlockedDB} {
		f.step("so does the unlock of the "+kind+", which is reported once it lies unused", func(f *fixture) {
			f.schedule(noMember)
			f.runAsTold(unlock)
			f.awaitRescheduling()
			assert.Empty(f, f.keptMembers(f))
			f.paste(f.awaitAttention("unlocked db").Attention)
			f.awaitAttention()
		})
	}
	f.step("during a pause, an unjoin still has the binding scheduled again", func(f *fixture) {
		f.schedule(noMember)
		require.Zero(f, f.cli("pause", "--yes").code)
		f.awaitMetrics("paused 1")
		clusters.Terminate("member1")
		f.awaitRescheduling()
		clusters.Add("member1", "karmada-cluster", "karmada-cluster")
		require.Zero(f, f.cli("resume").code)
		f.eventually(func(c *assert.CollectT) { assert.Equal(c, []string{"member1"}, f.keptMembers(c)) })
	})
	assert.NotContains(t, f.guard.Output(), "is forbidden:")
	f.schedule(noMember)
	f.step("with the guard down, only the accidents wait", func(f *fixture) {
		require.NoError(f, f.guard.Stop())
		f.assertFailsClosed(f.tryPatch(placedBinding, noMember))
		f.assertFailsClosed(f.tryDelete(placedBinding, likeKubectl))
		ordinaryWritesPass(f)
		f.runAsTold(remedy)
		assert.Empty(f, f.keptMembers(f))
	})
	f.step("with no guard, unregister names it, and status gives the command that lets it go", func(f *fixture) {
		assert.Contains(f, f.cli("unregister").errOut, `these run where their placement no longer fits: ConfigMap "db";`)
		_, findings := f.audit(f.guard.ConfigFile)
		require.Equal(f, []string{"refused-placement db member1"}, summarise(findings))
		f.paste(findings)
		f.awaitRescheduling()
	})
}

const unlockedDB = policy.UnlockAnnotation + "=db"

func TestPreservingCountsOnceTheWorkHasIt(t *testing.T) {
	const id = "resourcebinding.karmada.io/permanent-id"
	f := newFixture(t)
	f.deliverWhole()
	f.place()
	f.kubectl("", "label", "resourcebinding", "db", "--namespace=shop", id+"=db")
	f.kubectl("", "label", "work", boundWork.name, "--namespace", space, id+"=db")
	f.start("")
	const preserve = `{"spec":{"preserveResourcesOnDeletion":true}}`

	f.schedule(preserve)
	assert.Equal(t, []string{"member1"}, f.keptMembers(t))
	assert.Contains(t, refusal(t, f.tryDelete(placedBinding, likeKubectl)), "which would lose it")

	require.NoError(t, f.mergePatch(boundWork, preserve, metav1.PatchOptions{}))
	assert.Empty(t, f.keptMembers(t))
	assert.NoError(t, f.tryDelete(placedBinding, likeKubectl))
}
