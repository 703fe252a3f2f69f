package integration

import (
	"fmt"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"github.com/karmada-guard/karmada-guard/pkg/cluster"
	"github.com/karmada-guard/karmada-guard/pkg/karmada"
	"github.com/karmada-guard/karmada-guard/pkg/policy"
	"github.com/karmada-guard/karmada-guard/pkg/rules"
	"github.com/karmada-guard/karmada-guard/test/harness"
)

// longName is of the greatest length, so that few fill a condition.
func longName(i int) string { return fmt.Sprintf("n%062d", i) }

func (f *fixture) awaitOmitted(want policy.Omitted) {
	f.Helper()
	f.eventually(func(c *assert.CollectT) {
		r, err := f.api.Registration(f.Context())
		require.NoError(c, err)
		assert.Equal(c, want, cluster.ParseDiscovered(r.Validating.Annotations[cluster.DiscoveredAnnotation]).Omitted)
	})
	require.NoError(f, f.api.SyncAdmission(f.Context()))
}

func (f *fixture) ordinaryNamespaceWrites(name string) {
	f.Helper()
	f.withoutCalls(func() {
		f.create(name, nil)
		_, err := f.patch(name, `{"labels":{"a":"b"}}`)
		assert.NoError(f, err)
		assert.NoError(f, f.remove(name))
	})
}

const withoutRole = `{"labels":{"` + policy.RoleLabel + `":null}}`

func TestMoreClusterNamespacesThanAConditionHolds(t *testing.T) {
	f := newFixture(t)
	clusters := f.install()
	const count = 3500
	for i := range count {
		clusters.Add(fmt.Sprint("member-", i), longName(i), longName(i))
	}
	first, last, later := longName(0), longName(count-1), longName(count-2)
	f.create(first, nil)
	f.create(last, nil)
	f.start("")
	f.awaitOmitted(policy.Omitted{Names: true})
	protected := func(f *fixture) {
		f.ordinaryNamespaceWrites("shop-" + fmt.Sprint(f.calls()))
		for _, name := range []string{first, last} {
			f.awaitLabels(name, managed(name, "cluster"))
			assert.Contains(f, refusal(f, f.tryRemove(name)), "is where Karmada keeps the credentials")
			stored, err := f.patch(name, withoutRole)
			require.NoError(f, err)
			assert.Equal(f, managed(name, "cluster"), stored.Labels)
		}
	}

	f.step("the label stands in", protected)
	f.step("one that is not labelled yet is counted", func(f *fixture) {
		f.awaitMetrics(`uncovered_namespaces{reason="unlabelled"} 0`)
		restore := f.revoke("namespaces", "patch")
		f.create(later, nil)
		f.awaitMetrics(`uncovered_namespaces{reason="unlabelled"} 1`)
		f.awaitLog(f.guard, "1 managed namespaces are open until they are labelled")
		restore()
		f.awaitLabels(later, managed(later, "cluster"))
		f.awaitMetrics(`uncovered_namespaces{reason="unlabelled"} 0`)
	})
	f.step("with the guard dead", func(f *fixture) {
		require.NoError(f, f.guard.Stop())
		f.ordinaryNamespaceWrites("shop")
		for _, name := range []string{"demo", first, last} {
			f.assertFailsClosed(f.tryRemove(name))
			for _, label := range []string{policy.RoleLabel, karmada.SkipLabel} {
				_, err := f.patch(name, `{"labels":{"`+label+`":null}}`)
				f.assertFailsClosed(err)
			}
		}
		_, err := f.patch(last, `{"labels":{"team":"sre"}}`)
		assert.NoError(f, err)
		_, err = f.patch(last, `{"labels":{"team":null}}`)
		assert.NoError(f, err)
	})
	f.step("after a restart that cannot list the Clusters", func(f *fixture) {
		clusters.SetHealth(harness.Unavailable)
		require.NoError(f, f.guard.Start(f.Context()))
		f.awaitLog(f.guard, "became the leader")
		f.assertSettled()
		protected(f)
	})
	f.step("a namespace that no Cluster refers to any more loses its role", func(f *fixture) {
		clusters.SetHealth(harness.Healthy)
		clusters.Remove(fmt.Sprint("member-", count-1))
		f.awaitLabels(last, managed(last, "", policy.RoleLabel, absent))
		assert.NoError(f, f.tryRemove(last))
	})
}

func TestMoreSubNamespacesThanAConditionHolds(t *testing.T) {
	f := newFixture(t)
	c := f.controller(accurate)
	f.create("root", nil)
	const count = 1600
	var creations errgroup.Group
	creations.SetLimit(8)
	for i := range count {
		creations.Go(func() error {
			_, err := f.api.CreateNamespace(t.Context(), longName(i), managed(longName(i), "install", rules.AccurateParent, "root"))
			return err
		})
	}
	require.NoError(t, creations.Wait())
	c.spawn(f, "root", "unlisted", nil)
	c.spawn(f, "unlisted", "unlisted-leaf", nil)
	f.start(enabled(accurate) + "namespaces: {install: [root]}")
	f.awaitOmitted(policy.Omitted{Names: true})
	f.awaitMetrics(fmt.Sprintf(`managed_namespaces{role="install"} %d`, count+3), `uncovered_namespaces{reason="unlabelled"} 0`)
	f.eventually(func(c *assert.CollectT) { assert.Contains(c, f.get("unlisted-leaf").Labels, policy.RoleLabel) })

	f.ordinaryNamespaceWrites("shop")
	assert.Contains(t, refusal(t, f.tryRemove("unlisted-leaf")), `is a sub-namespace of "root"`)
	anchors := f.api.Dynamic.Resource(karmada.SubNamespaces.GVR()).Namespace("unlisted")
	assert.Contains(t, refusal(t, anchors.Delete(t.Context(), "unlisted-leaf", likeKubectl)), "deletes its namespace")
	f.unlock("unlisted", "unlisted")
	assert.Contains(t, refusal(t, f.tryRemove("unlisted")), "deletes its sub-namespaces")

	f.guard.Signal(syscall.SIGKILL)
	_ = f.guard.Wait()
	f.ordinaryNamespaceWrites("market")
	f.assertFailsClosed(f.tryRemove("unlisted-leaf"))
	_, err := f.patch("unlisted-leaf", withoutRole)
	f.assertFailsClosed(err)
}
