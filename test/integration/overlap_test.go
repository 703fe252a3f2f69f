package integration

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/dynamic"

	"github.com/karmada-guard/karmada-guard/pkg/rules"
)

// withOneCall counts the guard's own lines. SyncAdmission gives a second one the time to appear.
func (f *fixture) withOneCall(logged string, body func()) {
	f.Helper()
	before := strings.Count(f.guard.Output(), logged)
	body()
	f.eventually(func(c *assert.CollectT) { assert.Greater(c, strings.Count(f.guard.Output(), logged), before) })
	require.NoError(f, f.api.SyncAdmission(f.Context()))
	assert.Equal(f, before+1, strings.Count(f.guard.Output(), logged))
}

func TestADeletionThatTwoRulesCoverIsDecidedOnce(t *testing.T) {
	f := newFixture(t)
	clusters := f.deliver()
	f.start("protection: {members: Deny}")
	const refused = `msg="refused a deletion"`
	deleteBoth := func(f *fixture) {
		f.withOneCall(refused, func() { refusal(f, f.tryRemove(space)) })
		f.withOneCall(refused, func() { refusal(f, f.tryDelete(boundWork, likeKubectl)) })
	}

	f.step("under a live Cluster", func(f *fixture) {
		deleteBoth(f)
		f.awaitMetrics(`decisions_total{outcome="refused",rule="namespace-deletion"} 1`, `decisions_total{outcome="refused",rule="work-deletion"} 1`)
	})
	clusters.Terminate("member1")
	f.step("during a hold", func(f *fixture) {
		deleteBoth(f)
		f.awaitMetrics(`decisions_total{outcome="refused",rule="held-space"} 1`, `decisions_total{outcome="refused",rule="held-works"} 1`)
	})
	f.step("the webhook that fails closed keeps the request", func(f *fixture) {
		f.reconfigure("protection: {members: Deny}\nnamespaces: {deletion: Warn}")
		require.NoError(f, f.guard.Stop())
		assert.ErrorContains(f, f.tryRemove(space), `failed calling webhook "held-space.karmada-guard.io"`)
	})
}

func TestACopyThatTwoRulesCoverIsDecidedOnce(t *testing.T) {
	f := newFixture(t)
	client := dynamic.NewForConfigOrDie(f.account("tools", "syncer"))
	config := syncer("syncer", "secrets, configmaps, clusterroles.rbac.authorization.k8s.io") +
		"hnc: {enabled: true, user: 'system:serviceaccount:tools:syncer', resources: [secrets, clusterroles.rbac.authorization.k8s.io]}\n"
	f.start(config)
	copyOf := func(resource schema.GroupVersionResource, kind string) *unstructured.Unstructured {
		object := trackedObject(resource, kind, copiedFrom)
		object.SetLabels(keys{rules.HNCMarker: "platform"})
		return object
	}
	copied := copyOf(secrets, "Secret")

	f.step("under Strip", func(f *fixture) {
		assert.False(f, f.keepsKeys(client, secrets, "tools", copied))
	})
	f.step("what HNC's webhook does not select stays with the copier's", func(f *fixture) {
		clusterRoles := schema.GroupVersionResource{Group: "rbac.authorization.k8s.io", Version: "v1", Resource: "clusterroles"}
		assert.False(f, f.keepsKeys(client, configMaps, "tools", copyOf(configMaps, "ConfigMap")), "another resource")
		assert.False(f, f.keepsKeys(client, clusterRoles, "", copyOf(clusterRoles, "ClusterRole")), "another scope")
	})
	f.step("under Warn", func(f *fixture) {
		f.reconfigure(config + "exclusions: {action: Warn}")
		f.withOneCall(`msg="allowed with a warning"`, func() { assert.True(f, f.keepsKeys(client, secrets, "tools", copied)) })
		assert.Equal(f, 1, strings.Count(f.guard.Output(), "has the excluded annotation"))
	})
}

func TestAnIgnoredExecutionSpaceAndItsWorksAreOpenAlike(t *testing.T) {
	f := newFixture(t)
	f.deliver()
	f.start("protection: {members: Deny}\nnamespaces: {ignore: [karmada-es-mem*], discover: false}")
	// The leader's own repair of a namespace makes a call.
	f.awaitLabels("karmada-cluster", managed("karmada-cluster", "cluster"))
	f.withoutCalls(func() {
		assert.NoError(t, f.tryRemove(space))
		assert.NoError(t, f.tryDelete(boundWork, likeKubectl))
		assert.NoError(t, f.tryDeleteAllWorks())
	})
}

func TestAWorkWithManyManifests(t *testing.T) {
	f := newFixture(t)
	f.create(space, nil)
	f.start("exclusions: {presets: []}")
	const (
		clean       = `{"apiVersion":"v1","kind":"ConfigMap","metadata":{"name":"web"}}`
		credentials = `{"apiVersion":"v1","kind":"Secret","metadata":{"namespace":"karmada-cluster","name":"tokyo","labels":{"karmada.io/system":"true"}}}`
	)
	create := func(count int, last string) error {
		work := fmt.Sprintf(`{"apiVersion":"work.karmada.io/v1alpha1","kind":"Work","metadata":{"name":"w"},"spec":{"workload":{"manifests":[%s]}}}`,
			strings.Repeat(clean+",", count-1)+last)
		_, err := f.api.Kubectl(t.Context(), work, "create", "--namespace", space, "--dry-run=server", "--validate=false", "-f", "-")
		return err
	}

	for _, config := range []string{"exclusions: {presets: []}", "exclusions: {action: Warn, failurePolicy: Ignore}"} {
		f.step(config, func(f *fixture) {
			f.reconfigure(config)
			for _, count := range []int{251, 2000, 2001} {
				assert.ErrorContains(f, create(count, credentials), "holds the credentials of a member cluster", count)
			}
			require.NoError(f, f.guard.Stop())
			for _, count := range []int{251, 2000, 2001} {
				assert.NoError(f, create(count, clean), count)
			}
			f.assertFailsClosed(create(2000, credentials))
			require.NoError(f, f.guard.Start(f.Context()))
		})
	}
}
