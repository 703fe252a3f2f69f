package integration

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"

	"github.com/karmada-guard/karmada-guard/pkg/policy"
)

func (f *fixture) awaitMetrics(lines ...string) {
	f.Helper()
	f.eventually(func(c *assert.CollectT) {
		exported, err := f.guard.Metrics(f.Context())
		require.NoError(c, err)
		for _, line := range lines {
			assert.Contains(c, strings.Split(exported, "\n"), "karmada_guard_"+line)
		}
	})
}

func TestMetrics(t *testing.T) {
	f := newFixture(t)
	f.start("")
	f.create("karmada-system", nil)
	f.create(space, nil)
	f.createWork("tracked", keys{instance: "shop"}, keys{trackingID: "x", "argocd.argoproj.io/installation-id": "x"})
	_, err := f.tryWork(keys{instance: "shop"}, nil)
	require.NoError(t, err)
	require.Error(t, f.remove("karmada-system"))

	f.awaitMetrics(
		`decisions_total{outcome="patched",rule="namespace-labels"} 2`,
		`decisions_total{outcome="patched",rule="work-exclusions"} 2`,
		`decisions_total{outcome="refused",rule="namespace-deletion"} 1`,
		`dry_run_decisions_total{outcome="patched",rule="work-exclusions"} 1`,
		`dry_run_decisions_total{outcome="refused",rule="namespace-deletion"} 0`,
		`review_duration_seconds_count 5`,
		`keys_stripped_total{field="labels"} 1`,
		`keys_stripped_total{field="annotations"} 2`,
		`managed_namespaces{role="install"} 1`, `managed_namespaces{role="cluster"} 0`, `managed_namespaces{role="execution"} 1`,
		`config_info{hash="`+f.registration().Validating.Annotations["karmada-guard.io/config-hash"]+`"} 1`,
		"config_last_reload_successful 1", "registration_in_sync 1", "leader 1")

	require.NoError(t, f.guard.SetConfig("nonsense: true"))
	f.kubectl("", "patch", "clusterrole", "karmada-guard", "--type=json", `-p=[{"op":"replace","path":"/rules/0/verbs","value":["list","watch"]}]`)
	f.kubectl("", "delete", "mutatingwebhookconfiguration", "karmada-guard")
	f.awaitMetrics("config_last_reload_successful 0", "registration_in_sync 0")
}

func TestRefusedDeletionsNameWhoTried(t *testing.T) {
	f := newFixture(t)
	f.start("")
	f.create("karmada-system", nil)
	f.create("karmada-cluster", nil)
	access, _, err := f.api.User("test-user", "system:masters")
	require.NoError(t, err)
	user, err := kubernetes.NewForConfig(access)
	require.NoError(t, err)
	events := func(c require.TestingT, namespace string) []corev1.Event {
		list, err := f.api.CoreV1().Events(namespace).List(t.Context(), metav1.ListOptions{})
		require.NoError(c, err)
		return list.Items
	}

	require.Error(t, f.tryRemove("karmada-cluster"))
	for range 50 {
		require.Error(t, user.CoreV1().Namespaces().Delete(t.Context(), "karmada-system", metav1.DeleteOptions{}))
	}
	// Events are sent in order, so this one comes after all that the others caused.
	require.Error(t, f.remove("karmada-cluster"))
	f.eventually(func(c *assert.CollectT) { assert.Len(c, events(c, "karmada-cluster"), 1) })
	assert.EqualValues(t, 1, events(t, "karmada-cluster")[0].Count, "the dry run must have sent none")

	flood := events(t, "karmada-system")
	require.Len(t, flood, 1)
	assert.Equal(t, "DeletionRefused", flood[0].Reason)
	assert.Contains(t, flood[0].Message, `Refused to let "test-user" delete it: namespace "karmada-system" holds`)
	assert.InDelta(t, 10, flood[0].Count, 1)
	assert.Equal(t, 50, strings.Count(f.guard.Output(),
		`msg="refused a deletion" rule=namespace-deletion kind=Namespace namespace="" name=karmada-system user=test-user dryRun=false`))
}

func TestWarnModeIsLogged(t *testing.T) {
	f := newFixture(t)
	f.install()
	f.start("exclusions: {action: Warn}\nnamespaces: {deletion: Warn}")
	f.create("karmada-system", nil)
	f.create(space, nil)
	require.NoError(t, f.tryRemove("karmada-system"))
	f.awaitLog(f.guard, `msg="allowed with a warning" rule=namespace-deletion kind=Namespace namespace="" name=karmada-system user=admin dryRun=true`)

	verified := f.cli("verify")
	assert.Equal(t, 0, verified.code)
	assert.Equal(t, "note: nothing is enforced: no deletion was refused, and no key was kept off a copy\n"+
		"note: in Warn mode, and letting every write through: namespace-deletion, crd-deletion, cluster-api-deletion, join-secret-deletion, work-deletion, "+
		"binding-deletion, binding-placement, policy-placement, own-objects, work-exclusions\n", verified.errOut)

	f.createWork("tracked", keys{instance: "a-private-value"}, nil)
	f.awaitLog(f.guard, `kind=Work namespace=karmada-es-member1 name=tracked user=admin dryRun=false warning="ConfigMap`)
	assert.Contains(t, f.guard.Output(), `has the excluded label \"argocd.argoproj.io/instance\"" unloggedBefore=0`)
	f.eventually(func(c *assert.CollectT) {
		for range 50 {
			_, err := f.tryWork(keys{instance: "a-private-value"}, nil)
			require.NoError(c, err)
		}
		assert.Regexp(c, `unloggedBefore=[1-9]`, f.guard.Output())
	})
	assert.NotContains(t, f.guard.Output(), "a-private-value")
}

func TestATrialRefusesNothingAndChangesNothing(t *testing.T) {
	f := newFixture(t)
	f.deliverWhole()
	f.place()
	stored := f.createWork("tracked", keys{instance: "shop"}, nil)
	f.start("exclusions: {action: Warn}\nnamespaces: {deletion: Warn}")
	f.awaitOverrideState("off")

	assert.Empty(t, f.keptMembers(t))
	assert.NoError(t, f.tryPatch(placingPolicy, naming("membr1")))
	f.kubectl(selectsByInstance, "apply", "-f", "-")
	taken, err := f.tryWork(nil, overwriting)
	require.NoError(t, err)
	assert.Equal(t, overwriting, taken.Manifest().GetAnnotations())
	assert.Empty(t, f.kubectl("", "get", "clusteroverridepolicies", "--output=name"))
	assert.Empty(t, f.kubectl("", "get", "validatingadmissionpolicy", policy.OwnName, "--ignore-not-found", "--output=name"))

	f.guard.Kill()
	assert.Empty(t, f.keptMembers(t))
	for _, object := range []target{placedBinding, boundWork, joinSecret} {
		assert.NoError(t, f.tryDelete(object, likeKubectl))
	}
	now, err := f.api.GetWork(t.Context(), space, stored.Name)
	require.NoError(t, err)
	assert.Equal(t, stored, now)
}
