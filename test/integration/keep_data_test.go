package integration

import (
	"fmt"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/karmada-guard/karmada-guard/pkg/decode"
	"github.com/karmada-guard/karmada-guard/pkg/karmada"
	"github.com/karmada-guard/karmada-guard/pkg/policy"
	"github.com/karmada-guard/karmada-guard/pkg/rules"
	"github.com/karmada-guard/karmada-guard/test/harness"
)

var bindingWrites = regexp.MustCompile(`(?m)^apiserver_request_total\{.*resource="resourcebindings".*verb="(?:PUT|PATCH)".*\} (\d+)$`)

func shopBinding(name string) target { return target{karmada.ResourceBindings.GVR(), "shop", name} }

// claimBinding is that of a claim which the workload "db" requires on member1.
func claimBinding(name string) string {
	return fmt.Sprintf("\n---\n{apiVersion: work.karmada.io/v1alpha2, kind: ResourceBinding, metadata: {namespace: shop, name: %s}, "+
		"spec: {resource: {apiVersion: v1, kind: PersistentVolumeClaim, namespace: shop, name: %[1]s}, "+
		"requiredBy: [{namespace: shop, name: db, clusters: [{name: member1}]}]}}", name)
}

// moveWorkload changes Karmada's entry alone, as its dependencies distributor does.
func (f *fixture) moveWorkload(claim, to string) {
	f.kubectl("", "patch", "resourcebinding", claim, "--namespace=shop", "--type=json",
		`--patch=[{"op":"replace","path":"/spec/requiredBy/0/clusters","value":[{"name":"`+to+`"}]}]`)
}

func (f *fixture) read(t require.TestingT, o target) *policy.Object {
	stored, err := f.api.Dynamic.Resource(o.resource).Namespace(o.namespace).Get(f.Context(), o.name, metav1.GetOptions{})
	require.NoError(t, err)
	body, err := stored.MarshalJSON()
	require.NoError(t, err)
	object, err := decode.Object(body)
	require.NoError(t, err)
	return object
}

func (f *fixture) listed(t require.TestingT, claim string) []string {
	return f.read(t, shopBinding(claim)).Binding.Listed()
}

func (f *fixture) awaitListed(claim string, members ...string) {
	f.Helper()
	f.eventually(func(c *assert.CollectT) { assert.Equal(c, members, f.listed(c, claim)) })
}

func (f *fixture) twoMembers() *harness.ClusterAPI {
	clusters := f.deliverWhole()
	f.addMember(clusters, "member2", "karmada-cluster")
	return clusters
}

func TestKeepData(t *testing.T) {
	f := newFixture(t)
	clusters := f.twoMembers()
	f.add(claimBinding("old"))
	f.start("")

	f.step("the leader lists what was there before", func(f *fixture) { f.awaitListed("old", "member1") })
	f.step("a new binding is listed as it is stored, and so is a move", func(f *fixture) {
		f.add(claimBinding("data"))
		assert.Equal(f, []string{"member1"}, f.listed(f, "data"))
		f.moveWorkload("data", "member2")
		assert.Equal(f, []string{"member1", "member2"}, f.listed(f, "data"))
	})
	f.step("the kept copy is reported", func(f *fixture) {
		f.eventually(func(c *assert.CollectT) {
			assert.Regexp(c, `^OBJECT +KEPT ON +IN USE ON +SINCE\nPersistentVolumeClaim shop/data +member1 +member2 +20\S+Z\n$`, f.cli("kept").out)
		})
		f.awaitMetrics("kept_copies 1", `bindings_at_risk{reason="unkept-data"} 0`)
		assert.Contains(f, f.cli("status").errOut, "note: kept-data: copies that are on a member only because the guard keeps them: 1;")
		assert.JSONEq(f, `{"copies":[]}`, f.cli("kept", "--member=member2", "-o=json").out)
	})
	f.step("at rest it writes nothing, and other writes make no call", func(f *fixture) {
		before := f.serverCount(bindingWrites)
		f.withoutCalls(func() {
			assert.NoError(f, f.mergePatch(shopBinding("data"), `{"metadata":{"labels":{"a":"b"}}}`, metav1.PatchOptions{}))
			assert.NoError(f, f.mergePatch(shopBinding("web"), `{"spec":{"clusters":[{"name":"member1"},{"name":"member2"}]}}`, metav1.PatchOptions{}))
		})
		time.Sleep(2 * time.Second)
		assert.Equal(f, before+2, f.serverCount(bindingWrites))
	})
	f.step("with the guard dead a move passes, and the leader makes up for it", func(f *fixture) {
		require.NoError(f, f.guard.Stop())
		f.moveWorkload("old", "member2")
		assert.Equal(f, []string{"member1"}, f.listed(f, "old"))
		f.eventually(func(c *assert.CollectT) { assert.Regexp(c, `! unkept-data: .*"shop/old"`, f.cli("status").out) })
		require.NoError(f, f.guard.Start(f.Context()))
		f.awaitListed("old", "member1", "member2")
	})
	f.step("kept --delete needs a filter and a yes", func(f *fixture) {
		assert.Equal(f, 2, f.cli("kept", "--delete", "--yes").code)
		declined := f.cli("kept", "--delete", "old")
		assert.Equal(f, 1, declined.code)
		assert.Contains(f, declined.out, "shop/old")
		assert.Len(f, f.listed(f, "old"), 2)

		deleted := f.cli("kept", "--delete", "old", "--namespace=shop", "--yes")
		assert.Contains(f, deleted.out, "Karmada now deletes PersistentVolumeClaim shop/old on member1.", deleted.errOut)
		assert.Equal(f, []string{"member2"}, f.listed(f, "old"))
		assert.NotContains(f, f.read(f, shopBinding("old")).Annotations, rules.KeptSinceAnnotation)
		assert.Len(f, f.listed(f, "data"), 2)
	})
	f.step("it leaves a Namespace that a workload still uses", func(f *fixture) {
		f.add(`{apiVersion: work.karmada.io/v1alpha2, kind: ClusterResourceBinding, metadata: {name: shop}, ` +
			`spec: {resource: {apiVersion: v1, kind: Namespace, name: shop}, requiredBy: [{name: shop, clusters: [{name: member2}]}]}}`)
		refused := f.cli("kept", "--delete", "shop", "--yes")
		assert.Equal(f, 2, refused.code)
		assert.Contains(f, refused.errOut, "is still placed on that member, and could go with it")
		assert.Contains(f, f.cli("kept", "shop").out, "Namespace shop")
		f.kubectl("", "delete", "clusterresourcebinding", "shop")
	})
	f.step("turned off, only the kept copy stays listed", func(f *fixture) {
		f.reconfigure("protection: {keepData: false}")
		f.awaitListed("old")
		f.awaitListed("data", "member1")
		f.reconfigure("")
		f.awaitListed("old", "member2")
	})
	f.step("a member stays listed until its execution space has gone too", func(f *fixture) {
		f.addMember(clusters, "member3", "karmada-cluster")
		f.moveWorkload("old", "member3")
		f.moveWorkload("old", "member2")
		clusters.Remove("member3")
		f.eventually(func(c *assert.CollectT) { assert.NoError(c, f.remove("karmada-es-member3")) })
		f.eventually(func(c *assert.CollectT) {
			assert.Contains(c, rules.KeptSince(f.read(c, shopBinding("old"))), "member3")
		})
		f.finish("karmada-es-member3")
		f.awaitListed("old", "member2")
	})
	f.step("unregister --purge does the same as turning it off", func(f *fixture) {
		require.NoError(f, f.guard.Stop())
		result := f.cli("unregister", "--purge", "--kubeconfig", f.guard.Kubeconfig)
		assert.Zero(f, result.code)
		assert.Contains(f, result.errOut, "kept copies that stay on their members: 1;")
		assert.Empty(f, f.listed(f, "old"))
		assert.Equal(f, []string{"member1"}, f.listed(f, "data"))
	})
}

func TestLeaderChangesADeletedBindingThatKarmadaWouldSkip(t *testing.T) {
	f := newFixture(t)
	f.deliverWhole()
	for name, members := range map[string]string{"skipped": "[]", "scheduled": "[{name: member1}]", "live": "[]"} {
		f.add(fmt.Sprintf("{apiVersion: work.karmada.io/v1alpha2, kind: ResourceBinding, metadata: {namespace: shop, name: %s, finalizers: [%s]}, "+
			"spec: {resource: {apiVersion: apps/v1, kind: Deployment, namespace: shop, name: %[1]s}, clusters: %[3]s}}",
			name, karmada.DependenciesFinalizer, members))
	}
	f.kubectl("", "delete", "resourcebinding", "skipped", "scheduled", "--namespace=shop", "--wait=false")
	generation := func(t require.TestingT, name string) int64 { return f.read(t, shopBinding(name)).Generation }
	deleted := generation(f, "skipped")
	f.start("")

	for _, changes := range []int64{1, 2} {
		f.eventually(func(c *assert.CollectT) { assert.GreaterOrEqual(c, generation(c, "skipped"), deleted+changes) })
	}
	assert.Equal(f, deleted, generation(f, "scheduled"))
	assert.EqualValues(f, 1, generation(f, "live"))
}

func TestStatusGivesTheRightsToKeepData(t *testing.T) {
	f := newFixture(t)
	f.deliverWhole()
	f.add(claimBinding("data"))
	f.startWithout("resourcebindings")
	report := f.awaitAttention("missing-rights", "unkept-data")
	f.paste(report.Attention[:1])
	f.awaitListed("data", "member1")
	f.awaitAttention()
}

func claimWork(name string) string {
	return fmt.Sprintf(`{"apiVersion":"work.karmada.io/v1alpha1","kind":"Work","metadata":{"namespace":%q,"name":%q,"finalizers":[%q],`+
		`"annotations":{"resourcebinding.karmada.io/namespace":"shop","resourcebinding.karmada.io/name":%[2]q}},`+
		`"spec":{"workload":{"manifests":[{"apiVersion":"v1","kind":"PersistentVolumeClaim","metadata":{"namespace":"shop","name":%[2]q}}]}}}`,
		space, name, karmada.ExecutionFinalizer)
}

func TestKeepDataOnUnjoin(t *testing.T) {
	f := newFixture(t)
	clusters := f.deliverWhole()
	f.start("")
	works := f.api.Dynamic.Resource(harness.Works).Namespace(space)
	deliver := func(f *fixture, name string) { f.add(claimBinding(name), "\n---\n"+claimWork(name)) }
	// Karmada deletes the member's copy if, and only if, the Work still has its finalizer.
	remains := func(f *fixture, name string) bool {
		return f.kubectl("", "get", "work", name, "--namespace", space, "--ignore-not-found") != ""
	}
	isWhole := func(f *fixture, name string) bool {
		work := f.read(f, target{harness.Works, space, name})
		return work.ExecutionFinalizer > 0 && !work.Terminating
	}
	deleteAll := func(f *fixture) error {
		return works.DeleteCollection(f.Context(), metav1.DeleteOptions{}, metav1.ListOptions{})
	}
	deliver(f, "data")

	f.step("a dry run patches nothing", func(f *fixture) {
		require.NoError(f, f.tryDelete(target{harness.Works, space, "data"}, likeKarmada))
		assert.Contains(f, strings.Join(f.api.Warnings.Take(), "\n"), `"shop/data" stays on member cluster "member1"`)
		assert.Regexp(f, `keep-data +ok .*\nkeep-data-on-unjoin +ok `, f.cli("verify").out)
		assert.True(f, isWhole(f, "data"))
	})
	f.step("a review that is made up patches no other Work", func(f *fixture) {
		f.add(strings.Replace(claimWork("settings"), "PersistentVolumeClaim", "ConfigMap", 1), claimBinding("settings"))
		review := `{"apiVersion":"admission.k8s.io/v1","kind":"AdmissionReview","request":{"uid":"one","operation":"DELETE","name":"settings",` +
			`"resource":{"group":"work.karmada.io","resource":"works"},"options":{},"oldObject":` + claimWork("settings") + `}}`
		answer, err := f.caller(f.guard.CA).Validate(f.guard.WebhookAddress, []byte(review))
		require.NoError(f, err)
		assert.Contains(f, string(answer), `"allowed":true`)
		assert.True(f, isWhole(f, "settings"))
	})
	f.step("karmadactl unregister deletes by name", func(f *fixture) {
		deliver(f, "pulled")
		require.NoError(f, works.Delete(f.Context(), "pulled", likeKarmada))
		assert.False(f, remains(f, "pulled"))
	})
	f.step("a Work whose template is gone keeps its finalizer", func(f *fixture) {
		f.add(claimWork("orphan"))
		require.NoError(f, works.Delete(f.Context(), "orphan", likeKarmada))
		assert.True(f, remains(f, "orphan"))
	})

	clusters.Terminate("member1")
	f.step("an unjoin waits for a dead guard", func(f *fixture) {
		require.NoError(f, f.guard.Stop())
		f.assertFailsClosed(deleteAll(f))
		assert.True(f, isWhole(f, "data"))
		assert.Contains(f, f.cli("pause").out, "! Cluster member1: is being unjoined, which then deletes its volume claims")
		require.NoError(f, f.guard.Start(f.Context()))
	})
	f.step("and for the right to patch", func(f *fixture) {
		defer f.revoke("works", "patch")()
		assert.Contains(f, refusal(f, deleteAll(f)), "could not remove its finalizer")
		assert.True(f, isWhole(f, "data"))
	})
	f.step("and then leaves the data, but not the rest", func(f *fixture) {
		f.eventually(func(c *assert.CollectT) { assert.NoError(c, deleteAll(f)) })
		assert.False(f, remains(f, "data"))
		assert.True(f, remains(f, "settings"))
	})
}
