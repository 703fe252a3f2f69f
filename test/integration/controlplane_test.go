package integration

import (
	"encoding/base64"
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/karmada-guard/karmada-guard/pkg/cluster"
	"github.com/karmada-guard/karmada-guard/pkg/karmada"
	"github.com/karmada-guard/karmada-guard/pkg/policy"
	"github.com/karmada-guard/karmada-guard/test/harness"
)

var system = keys{karmada.SystemLabel: "true"}

// install makes the API server a control plane, with Karmada installed in "demo".
func (f *fixture) install() *harness.ClusterAPI {
	f.create("demo", nil)
	f.create("karmada-cluster", nil)
	clusters := f.api.StartClusterAPI()
	require.NoError(f, clusters.Register(f.Context(), "demo"))
	return clusters
}

// ensure creates a namespace as karmadactl does: labelled only if it was missing.
func (f *fixture) ensure(name string) {
	if f.kubectl("", "get", "namespace", name, "--ignore-not-found") == "" {
		f.create(name, system)
	}
}

func (f *fixture) join(clusters *harness.ClusterAPI, name, clusterNamespace string) {
	f.ensure(clusterNamespace)
	clusters.Add(name, clusterNamespace, clusterNamespace)
	assert.Equal(f, managed("karmada-es-"+name, "execution", karmada.SystemLabel, "true"), f.create("karmada-es-"+name, system).Labels)
}

// unjoin leaves no time between the steps, as Karmada leaves none.
func (f *fixture) unjoin(clusters *harness.ClusterAPI, name string) {
	clusters.Terminate(name)
	require.NoError(f, f.remove("karmada-es-"+name))
	f.finish("karmada-es-" + name)
	clusters.Remove(name)
}

func (f *fixture) awaitDiscovered(want string) {
	f.Helper()
	f.eventually(func(c *assert.CollectT) {
		r, err := f.api.Registration(f.Context())
		require.NoError(c, err)
		assert.JSONEq(c, want, r.Validating.Annotations[cluster.DiscoveredAnnotation])
	})
	require.NoError(f, f.api.SyncAdmission(f.Context()))
}

func TestControlPlaneLifeCycle(t *testing.T) {
	f := newFixture(t)
	clusters := f.install()
	f.start("")

	f.step("the install namespace is discovered", func(f *fixture) {
		f.awaitDiscovered(`{"install":["demo"]}`)
		f.awaitLabels("demo", managed("demo", "install"))
		f.awaitLabels("karmada-cluster", managed("karmada-cluster", "cluster"))
	})
	f.step("a join through a new namespace has it labelled in the very CREATE", func(f *fixture) {
		assert.Equal(f, managed("fleet-creds", "cluster", karmada.SystemLabel, "true"), f.create("fleet-creds", system).Labels)
		f.join(clusters, "tokyo", "fleet-creds")
		f.join(clusters, "oslo", "karmada-cluster")
	})
	f.step("a join through an existing namespace is discovered, by either reference", func(f *fixture) {
		f.create("older", nil)
		f.create("pull-creds", nil)
		f.join(clusters, "lima", "older")
		clusters.Add("pulled", "", "pull-creds")
		clusters.Add("bare", "", "")
		f.awaitDiscovered(`{"install":["demo"],"cluster":["fleet-creds","karmada-cluster","older","pull-creds"]}`)
		f.awaitLabels("older", managed("older", "cluster"))
		f.awaitLabels("pull-creds", managed("pull-creds", "cluster"))
	})
	f.step("accidents are refused", func(f *fixture) {
		assert.Contains(f, refusal(f, f.remove("demo")), "holds Karmada's control plane")
		for _, name := range []string{"karmada-cluster", "fleet-creds", "older", "pull-creds"} {
			assert.Contains(f, refusal(f, f.remove(name)), "keeps the credentials")
		}
		assert.Equal(f, `namespace "karmada-es-tokyo" holds every workload of member cluster "tokyo"; unjoin the cluster instead, or run:`+"\n"+
			"kubectl annotate namespace karmada-es-tokyo karmada-guard.io/allow-deletion=karmada-es-tokyo --field-manager=unlock", refusal(f, f.remove("karmada-es-tokyo")))
	})
	f.step("unjoin passes, and a second join is protected again", func(f *fixture) {
		for name, clusterNamespace := range (keys{"tokyo": "fleet-creds", "oslo": "karmada-cluster"}) {
			f.unjoin(clusters, name)
			f.join(clusters, name, clusterNamespace)
			assert.Contains(f, refusal(f, f.remove("karmada-es-"+name)), "holds every workload")
		}
	})
	f.step("a forced unjoin leaves a space that can be deleted, and frees its cluster namespace", func(f *fixture) {
		clusters.Remove("lima")
		require.NoError(f, f.remove("karmada-es-lima"))
		f.awaitLabels("older", managed("older", absent, policy.RoleLabel, absent))
		assert.NoError(f, f.remove("older"))
	})
	f.step("a broad pattern does not hold up an unjoin", func(f *fixture) {
		f.reconfigure(`namespaces: {install: ["karmada-*"]}`)
		f.unjoin(clusters, "oslo")
	})
	f.step("the install namespace moves", func(f *fixture) {
		f.create("moved", nil)
		require.NoError(f, clusters.Register(f.Context(), "moved"))
		f.awaitLabels("moved", managed("moved", "install"))
		f.awaitLabels("demo", managed("demo", absent, policy.RoleLabel, absent))
	})
	assert.NotContains(t, f.guard.Output(), "forbidden", "print rbac must grant all that the guard uses")

	f.step("without discovery, only listed names and execution spaces are managed", func(f *fixture) {
		f.reconfigure("namespaces: {discover: false}")
		assert.NoError(f, f.tryRemove("moved"))
		assert.NoError(f, f.tryRemove("fleet-creds"))
		assert.Contains(f, refusal(f, f.remove("karmada-es-tokyo")), "holds every workload")
	})
}

func TestClusterAPIOutage(t *testing.T) {
	f := newFixture(t)
	clusters := f.install()
	f.create("older", nil)
	f.start("")
	f.join(clusters, "tokyo", "older")
	const everything = `{"install":["demo"],"cluster":["older"]}`
	f.awaitDiscovered(everything)
	f.awaitLabels("older", managed("older", "cluster"))

	survives := func(f *fixture, cause string) {
		check := func() {
			assert.Contains(f, refusal(f, f.remove("demo")), "holds Karmada's control plane")
			assert.Contains(f, refusal(f, f.remove("older")), "keeps the credentials")
			assert.Equal(f, `namespace "karmada-es-tokyo" may hold every workload of member cluster "tokyo", and the guard could not read that Cluster: `+cause+
				"; try again, or run:\nkubectl annotate namespace karmada-es-tokyo karmada-guard.io/allow-deletion=karmada-es-tokyo --field-manager=unlock", refusal(f, f.remove("karmada-es-tokyo")))
			relabelled, err := f.patch("older", `{"labels":null}`)
			require.NoError(f, err)
			assert.Equal(f, managed("older", "cluster"), relabelled.Labels)
		}
		check()
		require.NoError(f, f.guard.Stop())
		require.NoError(f, f.guard.Start(f.Context()))
		check()
		f.awaitLog(f.guard, "became the leader")
		f.assertSettled()
		f.awaitDiscovered(everything)
	}

	f.step("503", func(f *fixture) {
		clusters.SetHealth(harness.Unavailable)
		survives(f, "the server is currently unable to handle the request")
	})
	f.step("no answer", func(f *fixture) {
		clusters.SetHealth(harness.Hanging)
		survives(f, "no answer within 1.5s")
	})
	f.step("missing", func(f *fixture) {
		clusters.SetHealth(harness.Healthy)
		require.NoError(f, clusters.Unregister(f.Context()))
		survives(f, "the API server does not serve cluster.karmada.io/v1alpha1")
	})
	f.step("names outlive a deleted registration", func(f *fixture) {
		f.kubectl("", "delete", "validatingwebhookconfiguration", "karmada-guard", "--wait=false")
		f.awaitDiscovered(everything)
	})
	f.step("a follower that could discover nothing refuses what the leader does", func(f *fixture) {
		require.NoError(f, f.guard.Stop())
		f.kubectl("", "patch", "lease", "-n", "kube-system", "karmada-guard", "--type=merge", `-p={"spec":{"holderIdentity":"peer","leaseDurationSeconds":600}}`)
		require.NoError(f, f.guard.Start(f.Context()))
		assert.Contains(f, refusal(f, f.remove("demo")), "holds Karmada's control plane")

		f.kubectl("", "delete", "clusterrolebinding", "karmada-guard")
		f.eventually(func(c *assert.CollectT) {
			assert.Contains(c, refusal(c, f.remove("karmada-es-tokyo")), "forbidden")
		})
		assert.Contains(f, refusal(f, f.remove("older")), "keeps the credentials")
		relabelled, err := f.patch("older", `{"labels":null}`)
		require.NoError(f, err)
		assert.Equal(f, managed("older", "cluster"), relabelled.Labels)
		require.NoError(f, f.api.Grant(f.Context(), f.guard))
		f.kubectl("", "delete", "lease", "-n", "kube-system", "karmada-guard", "--wait=false")
	})
	f.step("a successful lookup forgets what left meanwhile", func(f *fixture) {
		clusters.Remove("tokyo")
		require.NoError(f, clusters.Register(f.Context(), "demo"))
		f.awaitDiscovered(`{"install":["demo"]}`)
		assert.NoError(f, f.remove("karmada-es-tokyo"))
	})
}

func TestJoinCredentialsStayHome(t *testing.T) {
	f := newFixture(t)
	clusters := f.install()
	f.create(space, nil)
	leaked, err := f.api.CreateWork(t.Context(), f.recordedWork("create.join-credentials"))
	require.NoError(t, err)
	f.start("exclusions: {action: Warn, failurePolicy: Ignore}")
	// No Cluster refers to it yet, as in the middle of a join.
	f.create("fleet-creds", system)
	f.create("shop", nil)
	try := func(edit func(*harness.Work)) error {
		work := f.recordedWork("create.join-credentials")
		work.Name = "trial"
		edit(work)
		_, err := f.api.TryWork(t.Context(), work)
		return err
	}
	unedited := func(*harness.Work) {}
	ordinarySecret := func(w *harness.Work) { w.Manifest().SetLabels(nil) }
	token := base64.StdEncoding.EncodeToString([]byte("rotated-token"))
	update := func(f *fixture, label string) {
		leaked.Labels[label] = "yes"
		leaked, err = f.api.UpdateWork(f.Context(), leaked)
		require.NoError(f, err)
	}

	f.step("they are refused, whatever the action", func(f *fixture) {
		assert.Equal(f, `Secret "fleet-creds/member1" holds the credentials of a member cluster, which must stay on the control plane; `+
			"narrow the propagation policy that selects it, or start karmada-controller-manager with --skipped-propagating-namespaces='kube-.*,fleet-creds'",
			refusal(f, try(unedited)))
	})
	f.step("also from a namespace made by hand, a moment before the Cluster exists", func(f *fixture) {
		f.create("handmade", nil)
		// The first lookup for the Cluster finds none.
		clusters.AfterMiss(func() { clusters.Add("lima", "handmade", "handmade") })
		assert.Contains(f, refusal(f, try(func(w *harness.Work) {
			w.Manifest().SetNamespace("handmade")
			w.Manifest().SetName("lima-impersonator")
		})), "must stay on the control plane")
	})
	f.step("other Secrets propagate", func(f *fixture) {
		assert.NoError(f, try(ordinarySecret))
		assert.NoError(f, try(func(w *harness.Work) { w.Manifest().SetNamespace("shop") }))
	})
	f.step("an older Work can be updated, but not with new credentials", func(f *fixture) {
		update(f, "first")
		changed, err := f.api.GetWork(f.Context(), space, leaked.Name)
		require.NoError(f, err)
		changed.Manifest().Object["data"] = map[string]any{"token": token}
		_, err = f.api.UpdateWork(f.Context(), changed)
		assert.Contains(f, refusal(f, err), "must stay on the control plane")
		assert.NotContains(f, fmt.Sprint(err, f.guard.Output()), token)
	})
	f.step("even if the guard itself strips a key from it", func(f *fixture) {
		labels := leaked.Manifest().GetLabels()
		labels["team"] = "a"
		leaked.Manifest().SetLabels(labels)
		update(f, "labelled")
		f.reconfigure("exclusions: {labels: [team], failurePolicy: Ignore}")
		update(f, "stripped")
		assert.NotContains(f, leaked.Manifest().GetLabels(), "team")
	})
	f.step("while the guard is down", func(f *fixture) {
		require.NoError(f, f.guard.Stop())
		f.assertFailsClosed(try(unedited))
		assert.NoError(f, try(ordinarySecret))
		update(f, "second")
	})
}
