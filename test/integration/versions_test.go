package integration

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/karmada-guard/karmada-guard/pkg/karmada"
	"github.com/karmada-guard/karmada-guard/test/harness"
)

// asIn110 is how a join by Karmada 1.10 or older labels what it makes.
var asIn110 = keys{karmada.CopyLabel: "true"}

func TestOlderKarmadaOnTheControlPlane(t *testing.T) {
	f := newFixture(t)
	clusters := f.install()
	f.create("creds", asIn110)
	f.create(space, nil)
	clusters.Add("tokyo", "creds", "creds")
	clusters.Add("oslo", "creds", "")
	clusters.RenameSecret("oslo", "written-by-hand")
	f.start("")
	f.awaitDiscovered(`{"install":["demo"],"cluster":["creds"]}`)
	f.awaitLabels("creds", managed("creds", "cluster", karmada.CopyLabel, "true"))
	f.awaitLabels("demo", managed("demo", "install"))
	f.awaitLabels(space, managed(space, "execution"))
	propagate := func(namespace, name string) error {
		work := harness.NewWork(space, name, asIn110, nil)
		work.Manifest().SetKind("Secret")
		work.Manifest().SetNamespace(namespace)
		_, err := f.api.TryWork(t.Context(), work)
		return err
	}

	for _, name := range []string{"tokyo", "tokyo-impersonator", "written-by-hand"} {
		assert.Contains(t, refusal(f, propagate("creds", name)), "holds the credentials of a member cluster")
	}
	assert.NoError(t, propagate("creds", "registry"))
	assert.Regexp(t, "unlabelled-join-credentials +ok", f.cli("verify", "--config", f.guard.ConfigFile).out)

	inbound := harness.NewWork(space, "collected", keys{instance: "shop"}, nil)
	inbound.Labels = keys{"propagation.karmada.io/instruction": "suppressed"}
	f.withoutCalls(func() {
		assert.NoError(t, propagate("shop", "tokyo"))
		stored, err := f.api.TryWork(t.Context(), inbound)
		require.NoError(t, err)
		assert.Contains(t, stored.Manifest().GetLabels(), instance)
	})

	f.guard.Kill()
	assert.NoError(t, propagate("creds", "registry"), "an ordinary Secret must not wait for the guard")
}

func TestOlderJoinsAndInitOnACluster(t *testing.T) {
	f := newFixture(t)
	f.start("site: Cluster\nnamespaces: {cluster: [creds]}")
	const binding = "karmada-controller-manager:karmada-tokyo"
	for _, name := range []string{"karmada-cluster", "creds"} {
		f.create(name, asIn110)
		f.addAccount(name, "karmada-impersonator", asIn110)
		f.addAccount(name, "karmada-tokyo", asIn110)
		f.kubectl("", "create", "clusterrolebinding", binding, "--clusterrole=view")
		assert.Contains(t, refusal(f, f.tryRemove(name)), `holds ServiceAccount "karmada-tokyo"`)
		f.kubectl("", "delete", "clusterrolebinding", binding)
		assert.NoError(t, f.tryRemove(name))
	}
	f.withoutCalls(func() {
		f.create("copy", asIn110)
		assert.NoError(t, f.remove("copy"))
	})

	f.create("platform", system)
	f.kubectl("", "create", "deployment", "karmada-agent", "--image=agent", "--namespace=platform")
	assert.NoError(t, f.tryRemove("platform"), "unregister deletes the namespace before the agent")
	f.kubectl("", "create", "deployment", "karmada-apiserver", "--image=apiserver", "--namespace=platform")
	assert.Contains(t, refusal(f, f.tryRemove("platform")), "is where Karmada is installed")
	assert.NotContains(t, f.guard.Output(), "forbidden")
}
