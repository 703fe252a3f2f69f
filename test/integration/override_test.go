package integration

import (
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	rbacv1 "k8s.io/api/rbac/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/karmada-guard/karmada-guard/pkg/policy"
	"github.com/karmada-guard/karmada-guard/test/harness"
)

const (
	installationID = "argocd.argoproj.io/installation-id"
	ownPolicy      = "clusteroverridepolicy/karmada-guard"
	secondPolicy   = ownPolicy + "-namespaces"
	deleteCommand  = "karmada-guard unregister --purge"

	selectsByInstance = `{apiVersion: policy.karmada.io/v1alpha1, kind: OverridePolicy, metadata: {namespace: default, name: prod},
  spec: {resourceSelectors: [{apiVersion: v1, kind: ConfigMap, labelSelector: {matchLabels: {argocd.argoproj.io/instance: shop}}}]}}`
	removesTrackingID = `{apiVersion: policy.karmada.io/v1alpha1, kind: ClusterOverridePolicy, metadata: {name: written-by-hand},
  spec: {overrideRules: [{overriders: {plaintext: [{operator: remove, path: /metadata/annotations/argocd.argoproj.io~1tracking-id}]}}]}}`
)

var argoKeys = []string{instance, installationID, trackingID}

// awaitOverride waits for the policy to remove these keys, labels first. With none, there must be no policy.
func (f *fixture) awaitOverride(want ...string) {
	f.Helper()
	f.eventually(func(c *assert.CollectT) {
		stored, err := f.api.OverridePolicy(f.Context())
		_, secondErr := f.api.Kubectl(f.Context(), "", "get", secondPolicy)
		assert.Equal(c, err == nil, secondErr == nil, "the two policies come and go together")
		if len(want) == 0 {
			assert.True(c, apierrors.IsNotFound(err), "the policy should be gone: %v", err)
			return
		}
		require.NoError(c, err)
		labels, annotations := stored.Removes()
		assert.Equal(c, want, append(labels, annotations...))
	})
}

func (f *fixture) awaitOverrideState(state string) {
	f.Helper()
	f.awaitMetrics(fmt.Sprintf(`override_policy_state{state=%q} 1`, state))
}

var overrideWrites = regexp.MustCompile(`(?m)^apiserver_request_total\{.*resource="clusteroverridepolicies".*verb="(?:POST|PUT|PATCH|APPLY|DELETE)".*\} (\d+)$`)

// withoutOverrideWrites counts requests, so that it sees one that changed nothing too.
func (f *fixture) withoutOverrideWrites(body func()) {
	f.Helper()
	before := f.serverCount(overrideWrites)
	require.Positive(f, before, "the count must see the writes made so far")
	body()
	// A new config takes 2 s to reach the policy.
	time.Sleep(3 * time.Second)
	assert.Equal(f, before, f.serverCount(overrideWrites))
}

func (f *fixture) assertStripsInstance() {
	f.Helper()
	stored, err := f.tryWork(keysOf("app "+instance), nil)
	require.NoError(f, err)
	assert.Equal(f, keysOf("app"), stored.Manifest().GetLabels())
}

func TestOverridePolicyFollowsTheConfig(t *testing.T) {
	f := newFixture(t)
	f.create(space, nil)
	f.start("")
	f.awaitOverride(argoKeys...)
	f.awaitOverrideState("current")
	assert.Contains(t, f.kubectl("", "get", ownPolicy, "-o=jsonpath={.metadata.annotations}"), deleteCommand)

	f.step("it is what print writes", func(f *fixture) {
		printed := f.cli("print", "override-policy", "--config", f.guard.ConfigFile)
		assert.Empty(f, f.kubectl(printed.out, "diff", "--server-side", "-f", "-"))
	})
	f.step("it is put back", func(f *fixture) {
		want := f.kubectl("", "get", ownPolicy, "-o=jsonpath={.spec}")
		for _, damage := range [][]string{
			{"delete", "--wait=false", ownPolicy},
			{"patch", ownPolicy, "--type=merge", `-p={"spec":{"overrideRules":[]}}`},
			{"patch", ownPolicy, "--type=merge", `-p={"metadata":{"labels":{"team":"sre"}},"spec":{"resourceSelectors":[{"apiVersion":"v1","kind":"Pod"}]}}`},
		} {
			f.kubectl("", damage...)
			f.eventually(func(c *assert.CollectT) {
				assert.Equal(c, want, f.kubectl("", "get", ownPolicy, "--ignore-not-found", "-o=jsonpath={.spec}"))
			})
		}
		assert.Equal(f, "sre", f.kubectl("", "get", ownPolicy, "-o=jsonpath={.metadata.labels.team}"))
	})
	f.step("it holds exact keys that are not kept", func(f *fixture) {
		f.reconfigure("exclusions: {labels: [team, 'ci/*'], keep: {annotations: ['*/installation-id']}}")
		f.awaitOverride(instance, "team", trackingID)
		f.awaitMetrics(`exclusions_needing_guard{reason="pattern"} 1`, `exclusions_needing_guard{reason="contested"} 0`)
	})
	for _, config := range []string{"exclusions: {overridePolicy: false}", "exclusions: {action: Deny}", "exclusions: {presets: [], labels: ['ci/*']}"} {
		f.step("it goes with "+config, func(f *fixture) {
			f.reconfigure("")
			f.awaitOverride(argoKeys...)
			f.reconfigure(config)
			f.awaitOverride()
			f.awaitOverrideState("off")
		})
	}
}

func TestOverridePolicyLeavesOutContestedKeys(t *testing.T) {
	f := newFixture(t)
	f.install()
	f.create(space, nil)
	f.kubectl(selectsByInstance, "apply", "-f", "-")
	f.start("exclusions: {conflicts: Warn}")
	f.awaitLabels("demo", managed("demo", "install"))

	f.step("from its first version", func(f *fixture) {
		stored, err := f.api.AwaitOverridePolicy(f.Context())
		require.NoError(f, err)
		f.awaitOverride(installationID, trackingID)
		assert.EqualValues(f, 1, stored.Generation)
		f.assertStripsInstance()
		f.awaitLog(f.guard, `key=argocd.argoproj.io/instance policies="OverridePolicy default/prod"`)
	})
	f.step("to a path in a ClusterOverridePolicy, which audit names", func(f *fixture) {
		f.kubectl(removesTrackingID, "apply", "-f", "-")
		f.awaitOverride(installationID)
		f.awaitMetrics(`exclusions_needing_guard{reason="contested"} 2`)
		f.awaitLabels(space, managed(space, "execution"))
		audited := f.cli("audit", "--config", f.guard.ConfigFile)
		assert.Zero(f, audited.code)
		assert.Contains(f, audited.errOut, `note: OverridePolicy default/prod: selects by the excluded label "argocd.argoproj.io/instance"`)
		assert.Contains(f, audited.errOut, "note: ClusterOverridePolicy written-by-hand: only removes keys that the guard's own")
		found := f.awaitAttention("contested-key prod", "contested-key written-by-hand").Attention
		assert.Contains(f, found[0].Detail, "only the guard will remove that key, in every namespace")
		assert.Contains(f, found[1].Remedy, "delete this policy")
		assert.Regexp(f, `override-policy +ok +Karmada removes 1 of the 3 exact keys itself`, f.cli("verify", "--config", f.guard.ConfigFile).out)
	})
	f.step("until no key is left", func(f *fixture) {
		f.kubectl("", "patch", "overridepolicy/prod", "--type=merge", `-p={"spec":{"overriders":{"fieldOverrider":[{"fieldPath":"/metadata/annotations/argocd.argoproj.io~1installation-id"}]}}}`)
		f.awaitOverride()
	})
	f.step("and takes each key back", func(f *fixture) {
		f.kubectl("", "patch", "overridepolicy/prod", "--type=merge", `-p={"spec":{"resourceSelectors":null}}`)
		f.awaitOverride(instance)
		f.kubectl("", "delete", "overridepolicy/prod", "clusteroverridepolicy/written-by-hand")
		f.awaitOverride(argoKeys...)
	})
	f.step("but not while the guard is down, which verify and audit show", func(f *fixture) {
		require.NoError(f, f.guard.Stop())
		f.kubectl(selectsByInstance, "apply", "-f", "-")
		assert.Regexp(f, `override-policy +failed`, f.cli("verify", "--config", f.guard.ConfigFile).out)
		audited := f.cli("audit", "--config", f.guard.ConfigFile)
		assert.Equal(f, 0, audited.code)
		assert.Contains(f, audited.errOut, deleteCommand)
	})
}

func TestOverridePolicyIsWrittenOnlyWhenItChanges(t *testing.T) {
	f := newFixture(t)
	f.kubectl(selectsByInstance, "apply", "-f", "-")
	leader, follower, _ := f.behindProxy("")
	f.awaitOverride(installationID, trackingID)
	// The policy can be read a moment before the request that wrote it is counted.
	f.awaitOverrideState("current")
	restart := func() {
		require.NoError(t, f.guard.Stop())
		require.NoError(t, f.guard.Start(t.Context()))
	}

	f.withoutOverrideWrites(func() {
		require.NoError(t, leader.Stop())
		f.guard = follower
		f.awaitOverrideState("current")
		restart()
		f.awaitOverrideState("current")
		f.reconfigure("namespaces: {install: [demo]}\nexclusions: {labels: ['ci/*']}")
		f.kubectl("{apiVersion: policy.karmada.io/v1alpha1, kind: OverridePolicy, metadata: {name: unrelated}, spec: {}}", "apply", "-f", "-")
	})
	// Taking a failed list for an empty one would put the contested key back.
	f.withoutOverrideWrites(func() {
		role, err := f.api.RbacV1().ClusterRoles().Get(t.Context(), "karmada-guard", metav1.GetOptions{})
		require.NoError(t, err)
		role.Rules = slices.DeleteFunc(role.Rules, func(rule rbacv1.PolicyRule) bool { return rule.Resources[0] == "overridepolicies" })
		_, err = f.api.RbacV1().ClusterRoles().Update(t.Context(), role, metav1.UpdateOptions{})
		require.NoError(t, err)
		restart()
		f.awaitOverrideState("missing-rights")
		require.NoError(t, f.api.Grant(t.Context(), f.guard))
		f.awaitOverrideState("current")
	})
	f.awaitOverride(installationID, trackingID)
}

// A new guard writes the policy a moment after it registers, and the README runs status straight after 'helm test'.
func TestVerifyWaitsForALateOverridePolicy(t *testing.T) {
	f := newFixture(t)
	f.install()
	f.create(space, nil)
	// This guard may not write the policy, which leaves the moment to the test.
	f.startWithout("overridepolicies", "clusteroverridepolicies")
	f.awaitLabels(space, managed(space, "execution"))
	// The API server holds a create for 2 s while its CRD is new. Inside verify, that would pass for the wait.
	f.assertStripsInstance()
	printed, applied := f.cli("print", "override-policy", "--config", f.guard.ConfigFile).out, make(chan error, 1)
	time.AfterFunc(2*time.Second, func() {
		_, err := f.api.Kubectl(t.Context(), printed, "apply", "--server-side", "-f", "-")
		applied <- err
	})
	assert.Regexp(t, `override-policy +ok`, f.cli("verify").out)
	require.NoError(t, <-applied)
}

func TestOverridePolicyDegradesOpenly(t *testing.T) {
	f := newFixture(t)
	f.create(space, nil)
	f.create("karmada-system", nil)
	f.install()
	f.startWithout("overridepolicies", "clusteroverridepolicies")
	f.awaitLabels("demo", managed("demo", "install"))
	worksAsBefore := func(f *fixture, why string) {
		f.assertStripsInstance()
		assert.Contains(f, refusal(f, f.remove("karmada-system")), "holds Karmada's control plane")
		verified := f.cli("verify", "--config", f.guard.ConfigFile)
		assert.Equal(f, 0, verified.code, verified.errOut)
		assert.Regexp(f, `override-policy +skipped .*`+why, verified.out)
		f.awaitLabels(space, managed(space, "execution"))
		audited := f.cli("audit", "--config", f.guard.ConfigFile)
		assert.Equal(f, 0, audited.code, audited.errOut)
		assert.Contains(f, audited.errOut, why)
	}

	f.step("without the rights", func(f *fixture) {
		f.awaitOverrideState("missing-rights")
		assert.Regexp(f, `cannot keep the override policy.*cannot list resource .*clusteroverridepolicies.*'karmada-guard print rbac' again`, f.guard.Output())
		worksAsBefore(f, "there is no ClusterOverridePolicy karmada-guard")
	})
	f.step("turning it off needs none", func(f *fixture) {
		require.NoError(f, f.guard.SetConfig("exclusions: {overridePolicy: false}"))
		f.awaitOverrideState("off")
	})
	f.step("with the rights", func(f *fixture) {
		f.reconfigure("")
		f.awaitOverride(argoKeys...)
	})
	f.step("without the CRDs", func(f *fixture) {
		crds := filepath.Join(harness.Root(), "test", "harness", "crds", "overrides.yaml")
		require.NoError(f, f.guard.Stop())
		for _, name := range []string{"overridepolicies.policy.karmada.io", "clusteroverridepolicies.policy.karmada.io"} {
			f.kubectl("", "annotate", "crd", name, policy.UnlockAnnotation+"="+name)
		}
		f.kubectl("", "delete", "-f", crds)
		require.NoError(f, f.guard.Start(f.Context()))
		f.awaitOverrideState("missing-crd")
		f.awaitLog(f.guard, "lacks Karmada's CRDs for override policies")
		worksAsBefore(f, "lacks Karmada's CRDs")
		f.kubectl("", "apply", "-f", crds)
		f.awaitOverride(argoKeys...)
		f.awaitOverrideState("current")
	})
}

func TestOverridePolicyOutlivesTheGuard(t *testing.T) {
	f := newFixture(t)
	f.create(space, nil)
	f.start("")
	stored, err := f.api.AwaitOverridePolicy(t.Context())
	require.NoError(t, err)

	f.step("a purge that waits leaves the policy of a guard that still runs", func(f *fixture) {
		assert.Equal(f, 2, f.cli("unregister", "--purge", "--wait=1s").code)
		assert.Equal(f, string(stored.UID), f.kubectl("", "get", ownPolicy, "-o=jsonpath={.metadata.uid}"))
		require.NoError(f, f.api.AwaitConfig(f.Context(), f.guard.ConfigFile))
	})
	require.NoError(t, f.guard.Stop())
	f.step("a Work that Karmada renders under it needs no guard", func(f *fixture) {
		work := f.recordedWork("create.deployment-argocd")
		_, err := f.api.TryWork(f.Context(), work)
		f.assertFailsClosed(err)
		require.NoError(f, stored.Render(work))
		_, err = f.api.TryWork(f.Context(), work)
		assert.NoError(f, err)
	})
	f.step("unregister leaves it, and says so", func(f *fixture) {
		result := f.cli("unregister", "--kubeconfig", f.guard.Kubeconfig)
		assert.Equal(f, 0, result.code)
		assert.Regexp(f, `^note: ClusterOverridePolicy "karmada-guard" stays, and still removes its keys.*puts its keys back.*`+deleteCommand+"\n$", result.errOut)
		f.awaitOverride(argoKeys...)
	})
	f.step("without the rights, unregister can neither see it nor purge it", func(f *fixture) {
		f.withdraw("clusteroverridepolicies")
		f.eventually(func(c *assert.CollectT) {
			result := f.cli("unregister", "--kubeconfig", f.guard.Kubeconfig)
			assert.Equal(c, 0, result.code)
			assert.Contains(c, result.errOut, "stays, if there is one")
		})
		assert.Equal(f, 2, f.cli("unregister", "--purge", "--kubeconfig", f.guard.Kubeconfig).code)
	})
	f.step("the printed rights can", func(f *fixture) {
		require.NoError(f, f.api.Grant(f.Context(), f.guard))
		const unregistered = "the guard was not registered\n"
		const purged = `ClusterOverridePolicy "karmada-guard" deleted
ClusterOverridePolicy "karmada-guard-namespaces" deleted
ValidatingAdmissionPolicyBinding "karmada-guard" deleted
ValidatingAdmissionPolicy "karmada-guard" deleted
`
		assert.Equal(f, outcome{out: unregistered + purged}, f.cli("unregister", "--purge", "--kubeconfig", f.guard.Kubeconfig))
		assert.Equal(f, outcome{out: unregistered}, f.cli("unregister", "--purge"))
	})
	f.step("a guard that does not register leaves a printed one alone", func(f *fixture) {
		f.kubectl(strings.ReplaceAll(f.cli("print", "override-policy", "--config", f.guard.ConfigFile).out, instance, "edited"), "apply", "-f", "-")
		f.withoutOverrideWrites(func() {
			f.guard.Args, f.guard.Kubeconfig = []string{"--register=false"}, f.api.Kubeconfig
			require.NoError(f, f.guard.Start(f.Context()))
			f.awaitLog(f.guard, "the guard writes no override policy")
			f.awaitOverrideState("off")
		})
	})
}
