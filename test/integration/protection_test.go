package integration

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/karmada-guard/karmada-guard/pkg/karmada"
	"github.com/karmada-guard/karmada-guard/pkg/policy"
	"github.com/karmada-guard/karmada-guard/pkg/rules"
	"github.com/karmada-guard/karmada-guard/test/harness"
)

// target is one stored object.
type target struct {
	resource        schema.GroupVersionResource
	namespace, name string
}

var (
	workCRD        = target{karmada.CRDs.GVR(), "", karmada.WorkCRD}
	clusterAPI     = target{karmada.APIServices.GVR(), "", karmada.ClusterAPIService}
	joinSecret     = target{karmada.Secrets.GVR(), "karmada-cluster", "member1"}
	boundWork      = target{harness.Works, space, "web"}
	namespacesWork = target{harness.Works, space, "shop"}

	likeKubectl          = metav1.DeleteOptions{PropagationPolicy: new(metav1.DeletePropagationBackground)}
	likeKarmada          = metav1.DeleteOptions{}
	likeGarbageCollector = metav1.DeleteOptions{PropagationPolicy: likeKubectl.PropagationPolicy, Preconditions: &metav1.Preconditions{}}
)

func (f *fixture) tryDelete(o target, options metav1.DeleteOptions) error {
	options.DryRun = dryRun
	return f.api.Dynamic.Resource(o.resource).Namespace(o.namespace).Delete(f.Context(), o.name, options)
}

func (f *fixture) tryDeleteAllWorks() error {
	return f.api.Dynamic.Resource(harness.Works).Namespace(space).DeleteCollection(f.Context(), metav1.DeleteOptions{DryRun: dryRun}, metav1.ListOptions{})
}

// deliver stores what Karmada would for member1, and for a ConfigMap that is propagated to it.
func (f *fixture) deliver() *harness.ClusterAPI {
	clusters := f.install()
	clusters.Add("member1", "karmada-cluster", "karmada-cluster")
	f.create(space, system)
	f.kubectl(fmt.Sprintf(`
{apiVersion: v1, kind: Secret, metadata: {namespace: karmada-cluster, name: member1,
  ownerReferences: [{apiVersion: cluster.karmada.io/v1alpha1, kind: Cluster, name: member1, uid: member1}]}}
---
{apiVersion: v1, kind: Secret, metadata: {namespace: karmada-cluster, name: ordinary}}
---
{apiVersion: work.karmada.io/v1alpha2, kind: ResourceBinding, metadata: {namespace: shop, name: web}, spec: {clusters: [{name: member1}]}}
---
{apiVersion: work.karmada.io/v1alpha1, kind: Work, metadata: {namespace: karmada-es-member1, name: web,
  annotations: {resourcebinding.karmada.io/namespace: shop, resourcebinding.karmada.io/name: web}},
  spec: {workload: {manifests: [{apiVersion: v1, kind: ConfigMap, metadata: {namespace: shop, name: web}}]}}}
---
{apiVersion: work.karmada.io/v1alpha1, kind: Work, metadata: {namespace: karmada-es-member1, name: shop,
  ownerReferences: [{apiVersion: v1, kind: Namespace, name: shop, uid: %s}]},
  spec: {workload: {manifests: [{apiVersion: v1, kind: Namespace, metadata: {name: shop}}]}}}
`, f.create("shop", nil).UID), "create", "--validate=false", "-f", "-")
	return clusters
}

// runAsTold runs the kubectl command that a message ends with.
func (f *fixture) runAsTold(message string) {
	f.kubectl("", strings.Fields(message[strings.LastIndex(message, "kubectl ")+len("kubectl "):])...)
}

func (f *fixture) withoutCalls(body func()) {
	f.Helper()
	before := f.calls()
	body()
	assert.Equal(f, before, f.calls(), "the guard should not have been called")
}

func TestAccidentsAndTheirTwins(t *testing.T) {
	f := newFixture(t)
	clusters := f.deliver()
	f.start("")
	f.awaitDiscovered(`{"install":["demo"],"cluster":["karmada-cluster"]}`)
	f.awaitLabels(space, managed(space, "execution", karmada.SystemLabel, "true"))
	f.awaitLabels("demo", managed("demo", "install"))
	accidents := map[target]string{
		workCRD: "removes every propagated object", clusterAPI: "serves Karmada's Clusters", joinSecret: "which is cut off without it",
		boundWork: `delivers ConfigMap "shop/web"`, namespacesWork: `delivers namespace "shop"`,
	}
	ordinaryDeletionsPass := func(f *fixture) {
		assert.NoError(f, f.tryDelete(boundWork, likeKarmada))
		assert.NoError(f, f.tryDelete(namespacesWork, likeGarbageCollector))
		assert.NoError(f, f.tryDelete(target{joinSecret.resource, "karmada-cluster", "ordinary"}, likeKubectl))
		assert.NoError(f, f.tryDelete(target{workCRD.resource, "", "subnamespaces.accurate.cybozu.com"}, likeKubectl))
		assert.NoError(f, f.tryDelete(target{clusterAPI.resource, "", "v1alpha1.work.karmada.io"}, likeKubectl))
	}

	f.step("each accident is refused", func(f *fixture) {
		for object, loss := range accidents {
			assert.Contains(f, refusal(f, f.tryDelete(object, likeKubectl)), loss)
		}
		assert.Contains(f, refusal(f, f.tryDeleteAllWorks()), "which would lose it")
	})
	f.step("Karmada's own deletions, and ordinary ones, make no call", func(f *fixture) {
		f.withoutCalls(func() { ordinaryDeletionsPass(f) })
	})
	f.step("verify probes each rule, with the printed rights", func(f *fixture) {
		f.kubectl(f.cli("print", "rbac", "--verify", "--config", f.guard.ConfigFile).out, "apply", "-f", "-")
		result := f.cli("verify", "--config", f.guard.ConfigFile, "--kubeconfig", f.guard.Kubeconfig, "--wait=10s")
		assert.Equal(f, 0, result.code, result.errOut)
		for _, rule := range []policy.Rule{"crd-deletion", "cluster-api-deletion", rules.JoinSecretDeletion, rules.WorkDeletion} {
			assert.Regexp(f, string(rule)+` +ok +deleting .* was refused`, result.out)
		}
	})
	f.step("a refusal is an Event, also for an object in no namespace", func(f *fixture) {
		refusal(f, f.api.Dynamic.Resource(workCRD.resource).Delete(f.Context(), workCRD.name, likeKubectl))
		f.eventually(func(c *assert.CollectT) {
			events, err := f.api.CoreV1().Events(metav1.NamespaceDefault).List(f.Context(), metav1.ListOptions{FieldSelector: "involvedObject.name=" + karmada.WorkCRD})
			require.NoError(c, err)
			assert.NotEmpty(c, events.Items)
		})
	})
	f.step("a Work is protected for as long as its binding wants it", func(f *fixture) {
		for spec, wanted := range map[string]bool{
			`{"clusters":[{"name":"member2"}]}`:                                               false,
			`{"requiredBy":[{"clusters":[{"name":"member1"}]}]}`:                              true,
			`{"gracefulEvictionTasks":[{"fromCluster":"member1","purgeMode":"Gracefully"}]}`:  true,
			`{"gracefulEvictionTasks":[{"fromCluster":"member1","purgeMode":"Directly"}]}`:    false,
			`{"gracefulEvictionTasks":[{"fromCluster":"member1","purgeMode":"Immediately"}]}`: false,
		} {
			f.setBinding(spec)
			assert.Equal(f, wanted, f.tryDelete(boundWork, likeKubectl) != nil, spec)
		}
		f.setBinding(`{"clusters":[{"name":"member1"}]}`)
	})
	f.step("an unjoin passes", func(f *fixture) {
		clusters.Terminate("member1")
		assert.NoError(f, f.tryDeleteAllWorks())
		assert.NoError(f, f.tryDelete(joinSecret, likeGarbageCollector))
		clusters.Add("member1", "karmada-cluster", "karmada-cluster")
	})
	f.step("Warn is followed", func(f *fixture) {
		f.reconfigure("namespaces: {deletion: Warn}")
		for object, loss := range accidents {
			assert.NoError(f, f.tryDelete(object, likeKubectl))
			assert.Contains(f, strings.Join(f.api.Warnings.Take(), ""), loss)
		}
		f.reconfigure("")
	})
	assert.NotContains(t, f.guard.Output(), "forbidden")

	refusals := map[target]string{}
	for object := range accidents {
		refusals[object] = refusal(f, f.tryDelete(object, likeKubectl))
	}
	f.step("a lookup that is late lets no accident through, and holds up no controller", func(f *fixture) {
		clusters.SetHealth(harness.Hanging)
		defer clusters.SetHealth(harness.Healthy)
		for _, object := range []target{boundWork, joinSecret} {
			assert.Regexp(f, "was not checked.*no answer within 1.5s; try again$", refusal(f, f.tryDelete(object, likeKubectl)))
		}
		assert.NoError(f, f.tryDelete(joinSecret, likeGarbageCollector))
		f.awaitLog(f.guard, `msg="a lookup failed" rule=work-deletion`)
	})
	f.step("with the guard down, each accident waits, and no controller does", func(f *fixture) {
		f.guard.Kill()
		for object := range accidents {
			f.assertFailsClosed(f.tryDelete(object, likeKubectl))
		}
		assert.NoError(f, f.tryDelete(joinSecret, likeGarbageCollector))
		assert.NoError(f, f.tryDeleteAllWorks())
		ordinaryDeletionsPass(f)
	})
	f.step("the command in each refusal unlocks its object", func(f *fixture) {
		for object, message := range refusals {
			f.runAsTold(message)
			assert.NoError(f, f.tryDelete(object, likeKubectl))
		}
	})
}

func (f *fixture) setBinding(spec string) {
	f.kubectl("", "patch", "resourcebinding", "web", "--namespace=shop", "--type=json", `--patch=[{"op":"replace","path":"/spec","value":`+spec+`}]`)
}

func TestUnlockedNamespacesGoUnderALiveCluster(t *testing.T) {
	f := newFixture(t)
	f.deliver()
	f.start("protection: {members: Deny}")
	for _, name := range []string{space, "karmada-cluster"} {
		f.runAsTold(refusal(f, f.remove(name)))
		require.NoError(t, f.remove(name))
		f.unlock(name, "changed my mind")
	}
	assert.NoError(t, f.tryDeleteAllWorks())
	assert.NoError(t, f.tryDelete(joinSecret, likeKubectl))
}

func TestProtectionWithoutTheRightToReadBindings(t *testing.T) {
	f := newFixture(t)
	f.deliver()
	f.startWithout("resourcebindings", "clusterresourcebindings")
	assert.Contains(t, refusal(f, f.tryDelete(joinSecret, likeKubectl)), "cut off")
	assert.Contains(t, refusal(f, f.tryDelete(namespacesWork, likeKubectl)), "delivers namespace")
	assert.Regexp(t, `Work "karmada-es-member1/web" was not checked.* is forbidden.*; try again`, refusal(f, f.tryDelete(boundWork, likeKubectl)))
	f.awaitMetrics(`lookup_failures_total{rule="work-deletion"} 1`)
	f.awaitLog(f.guard, "a lookup failed for lack of a right")
}

func TestProtectedNamespaces(t *testing.T) {
	f := newFixture(t)
	f.start("namespaces: {protect: [shop-*, karmada-es-*], ignore: [shop-test]}")
	for _, name := range []string{"shop-eu", "shop-test"} {
		assert.Equal(t, ordinary(name), f.create(name, nil).Labels, "it must still propagate")
	}
	f.create("shop-copy", keys{karmada.CopyLabel: "true"})
	assert.NoError(t, f.tryRemove("shop-test"))
	assert.Contains(t, refusal(f, f.tryRemove("shop-copy")), "on every member too")
	assert.Regexp(t, `namespace-deletion +ok +deleting namespace "shop-copy" was refused`, f.cli("verify", "--config", f.guard.ConfigFile).out)

	f.reconfigure("site: Cluster\nnamespaces: {protect: [shop-*]}")
	message := refusal(f, f.tryRemove("shop-eu"))
	f.guard.Kill()
	assert.NoError(t, f.tryRemove("shop-copy"), "Karmada must be able to take its copy off a member")
	f.assertFailsClosed(f.tryRemove("shop-eu"))
	f.runAsTold(message)
	assert.NoError(t, f.tryRemove("shop-eu"))
}
