package integration

import (
	"fmt"
	"regexp"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/karmada-guard/karmada-guard/pkg/karmada"
	"github.com/karmada-guard/karmada-guard/pkg/policy"
	"github.com/karmada-guard/karmada-guard/test/harness"
)

func TestWhileTheGuardIsDown(t *testing.T) {
	f := newFixture(t)
	f.create(space, nil)
	f.create("leaving", nil)
	require.NoError(t, f.remove("leaving"))
	stuck, err := f.api.CreateWork(t.Context(), f.recordedWork("create.configmap-argocd"))
	require.NoError(t, err)
	require.NoError(t, f.api.Dynamic.Resource(harness.Works).Namespace(space).Delete(t.Context(), stuck.Name, metav1.DeleteOptions{}))
	f.start("namespaces: {install: [demo, unlocked, leaving]}")
	f.create("demo", nil)
	f.create("unlocked", nil)
	require.NoError(t, f.guard.Stop())

	f.step("ordinary writes pass", func(f *fixture) {
		f.create("shop", keys{policy.RoleLabel: "stale"})
		_, err := f.patch("shop", `{"labels":{"a":"b"}}`)
		require.NoError(f, err)
		require.NoError(f, f.remove("shop"))
		f.createWork("clean", keys{"app": "shop"}, keys{"argocd.argoproj.io/sync-wave": "1"})
		f.create("karmada-es-tokyo", nil)
	})
	f.step("anything terminating passes", func(f *fixture) {
		f.finish("leaving")
		require.NoError(f, f.api.Dynamic.Resource(harness.Works).Namespace(space).Delete(f.Context(), stuck.Name, metav1.DeleteOptions{}))
		work, err := f.api.GetWork(f.Context(), space, stuck.Name)
		require.NoError(f, err)
		work.Finalizers = nil
		_, err = f.api.UpdateWork(f.Context(), work)
		require.NoError(f, err)
	})
	f.step("a labelled namespace can be updated, unlocked and deleted", func(f *fixture) {
		f.unlock("unlocked", "unlocked")
		require.NoError(f, f.remove("unlocked"))
		f.finish("unlocked")
	})
	f.step("what needs the guard is refused", func(f *fixture) {
		f.assertFailsClosed(f.remove("demo"))
		f.assertFailsClosed(f.remove(space))
		_, err := f.api.CreateNamespace(f.Context(), "fleet-creds", system)
		f.assertFailsClosed(err)
		for _, subresource := range [][]string{nil, {"status"}} {
			_, err = f.patch("demo", `{"labels":null}`, subresource...)
			f.assertFailsClosed(err)
		}
		_, err = f.tryWork(keys{instance: "shop"}, nil)
		f.assertFailsClosed(err)
	})

	for config, passes := range map[string]bool{
		"exclusions: {failurePolicy: Ignore}":               true,
		"exclusions: {action: Deny}":                        false,
		"exclusions: {action: Deny, failurePolicy: Ignore}": true,
		"exclusions: {action: Warn}":                        true,
	} {
		f.step(config, func(f *fixture) {
			f.start(config + "\nnamespaces: {install: [demo], deletion: Warn}")
			require.NoError(f, f.guard.Stop())
			require.NoError(f, f.tryRemove("demo"))
			if _, err := f.tryWork(keys{instance: "shop"}, nil); passes {
				assert.NoError(f, err)
			} else {
				f.assertFailsClosed(err)
			}
		})
	}
}

func (f *fixture) serverCount(series *regexp.Regexp) int {
	count, err := f.api.Count(f.Context(), series)
	require.NoError(f, err)
	return count
}

func (f *fixture) calls() int { return f.serverCount(harness.GuardCalls) }

func TestKarmadasInstallersDoNotWaitForTheGuard(t *testing.T) {
	f := newFixture(t)
	f.start("namespaces: {install: [demo]}")
	f.create("demo", nil)
	f.create("karmada-system", nil)
	require.NoError(t, f.guard.Stop())
	// karmadactl init replaces a namespace whole.
	replace := func(name string) error {
		_, err := f.api.CoreV1().Namespaces().Update(t.Context(), &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: name, Labels: system}}, metav1.UpdateOptions{})
		return err
	}

	f.create("karmada-cluster", nil)
	for _, name := range []string{"karmada-system", "karmada-cluster"} {
		require.NoError(t, replace(name))
		f.assertFailsClosed(f.remove(name))
	}
	f.assertFailsClosed(replace("demo"))

	require.NoError(t, f.guard.Start(t.Context()))
	f.awaitLabels("karmada-system", managed("karmada-system", "install", karmada.SystemLabel, "true"))
	f.awaitLabels("karmada-cluster", managed("karmada-cluster", "cluster", karmada.SystemLabel, "true"))
}

func TestOrdinaryWritesNeverCallTheGuard(t *testing.T) {
	f := newFixture(t)
	f.start(`namespaces: {install: ["site-*"]}
exclusions: {presets: [argocd, flux], labels: ["team.example.com/*"], annotations: ["*.internal/*"]}`)
	f.create(space, nil)
	before := f.calls()

	for i := range 100 {
		name := fmt.Sprint("shop-", i)
		f.create(name, keys{instance: "shop"})
		_, err := f.patch(name, `{"labels":{"a":"b"}}`)
		require.NoError(t, err)
		require.NoError(t, f.remove(name))

		work := f.recordedWork("create.namespace-install-leak")
		work.Name = name
		work, err = f.api.CreateWork(t.Context(), work)
		require.NoError(t, err)
		work.Manifest().SetName("changed")
		_, err = f.api.UpdateWork(t.Context(), work)
		require.NoError(t, err)
	}
	assert.Equal(t, before, f.calls())

	f.create("site-a", nil)
	f.createWork("tracked", keys{instance: "shop"}, nil)
	assert.Equal(t, before+2, f.calls(), "a write with something to do costs one call")
}
