package integration

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/karmada-guard/karmada-guard/pkg/karmada"
	"github.com/karmada-guard/karmada-guard/pkg/rules"
	"github.com/karmada-guard/karmada-guard/test/harness"
)

var (
	placedBinding = target{karmada.Bindings.For("shop").GVR(), "shop", "db"}
	placingPolicy = target{karmada.Policies.For("shop").GVR(), "shop", "db"}
)

const noMember = `{"spec":{"clusters":null}}`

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

// setScheduled sets the condition in which Karmada's scheduler quotes a refusal.
func (f *fixture) setScheduled(status string) {
	require.NoError(f, f.mergePatch(placedBinding, `{"status":{"conditions":[{"type":"Scheduled","status":`+status+
		`,"message":"admission webhook binding-placement.karmada-guard.io denied the request"}]}}`, metav1.PatchOptions{}))
}

func naming(name string) string {
	return `{"spec":{"placement":{"clusterAffinity":{"clusterNames":["` + name + `"]}}}}`
}

func TestPlacement(t *testing.T) {
	f := newFixture(t)
	clusters := f.deliverWhole()
	f.place()
	f.start("protection: {placement: Deny}")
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

	f.step("each accident is refused", func(f *fixture) {
		assert.Contains(f, refusal(f, f.tryPatch(placedBinding, noMember)), `ConfigMap "db" would be removed from member cluster "member1"`)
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
	f.step("the scheduler's retries are logged once, and reach status", func(f *fixture) {
		before := strings.Count(f.guard.Output(), "rule=binding-placement")
		for range 10 {
			refusal(f, f.mergePatch(placedBinding, noMember, metav1.PatchOptions{}))
		}
		f.setScheduled(`"False"`)
		report := f.awaitAttention("repeated-refusals db")
		assert.Contains(f, report.Attention[0].Remedy, "correct its propagation policy")
		f.setScheduled(`"True"`)
		f.awaitAttention()
		assert.Equal(f, before+1, strings.Count(f.guard.Output(), "rule=binding-placement"))
	})
	f.step("an outage of the Cluster API loses nothing", func(f *fixture) {
		clusters.SetHealth(harness.Unavailable)
		defer clusters.SetHealth(harness.Healthy)
		f.eventually(func(c *assert.CollectT) {
			assert.Contains(c, refusal(f, f.tryPatch(placedBinding, noMember)), rules.NotChecked)
		})
	})
	f.step("an unjoin passes", func(f *fixture) {
		clusters.Terminate("member1")
		f.eventually(func(c *assert.CollectT) { assert.NoError(c, f.tryPatch(placedBinding, noMember)) })
		clusters.Add("member1", "karmada-cluster", "karmada-cluster")
		f.eventually(func(c *assert.CollectT) { assert.Error(c, f.tryPatch(placedBinding, noMember)) })
	})
	message := refusal(t, f.tryPatch(placedBinding, noMember))
	f.step("an unlock on the policy counts, and is only a note", func(f *fixture) {
		f.runAsTold(refusal(f, f.tryPatch(placingPolicy, naming("membr1"))))
		assert.NoError(f, f.tryPatch(placingPolicy, naming("membr1")))
		assert.NoError(f, f.tryPatch(placedBinding, noMember))
		f.eventually(func(c *assert.CollectT) {
			result := f.cli("audit")
			assert.Zero(c, result.code, result.out)
			assert.Regexp(c, `note: these are unlocked.*PropagationPolicy "shop/db"`, result.errOut)
		})
	})
	assert.NotContains(t, f.guard.Output(), "is forbidden:")
	f.step("with the guard down, only the emptying of a binding waits", func(f *fixture) {
		f.guard.Kill()
		f.assertFailsClosed(f.tryPatch(placedBinding, noMember))
		assert.NoError(f, f.tryDelete(placedBinding, likeKubectl))
		ordinaryWritesPass(f)
		f.runAsTold(message)
		assert.NoError(f, f.tryPatch(placedBinding, noMember))
	})
}
