//go:build e2e

package e2e

import (
	"errors"
	"net"
	"path/filepath"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/client-go/tools/clientcmd"

	"github.com/karmada-guard/karmada-guard/pkg/cluster"
	"github.com/karmada-guard/karmada-guard/test/harness"
)

// guardsResources are those in which the guard, or its rights, have an object named after it.
const guardsResources = "validatingwebhookconfigurations,mutatingwebhookconfigurations,clusteroverridepolicies," +
	"validatingadmissionpolicybindings,validatingadmissionpolicies,leases,rolebindings,roles,clusterrolebindings,clusterroles"

// guard is the one replica. It outlives the scenarios, since a restart just after a kill must wait for the Lease.
type guard struct {
	*harness.Guard
	config string
}

func (g *guard) running() bool { return g.Process != nil && g.Running() }

func (f *fleet) newGuard() *guard {
	g, err := harness.NewGuard(f.TempDir(), f.guardsKubeconfig(), "")
	require.NoError(f, err)
	g.Binary, err = harness.Binary()
	require.NoError(f, err)
	host, _, err := net.SplitHostPort(f.guardAddress)
	require.NoError(f, err, "E2E_GUARD_ADDRESS must look like HOST:PORT")
	g.WebhookAddress, g.Args = f.bindAddress, []string{"--url=https://" + f.guardAddress}
	require.NoError(f, g.SetCertificate(g.CA, host))
	return &guard{Guard: g}
}

// guardsKubeconfig impersonates the guard's user, so that it has only the rights of 'print rbac'.
func (f *fleet) guardsKubeconfig() string {
	file, err := clientcmd.LoadFromFile(f.controlPlane)
	require.NoError(f, err)
	for _, user := range file.AuthInfos {
		user.Impersonate = cluster.Name
	}
	path := filepath.Join(f.TempDir(), "guard.kubeconfig")
	require.NoError(f, errors.Join(clientcmd.ResolveLocalPaths(file), clientcmd.WriteToFile(*file, path)))
	return path
}

// guardWith returns once a guard enforces that config.
func (f *fleet) guardWith(config string) {
	f.Helper()
	g := f.guard
	if g.running() && g.config == config {
		return
	}
	g.config = config
	require.NoError(f, g.SetConfig(config))
	f.apply(f.must("", g.Binary, "print", "rbac", "--config", g.ConfigFile))
	if !g.running() {
		require.NoError(f, g.Start(f.ctx))
	}
	// A killed guard leaves its registration and its Lease behind, so verify alone would not show that this one leads.
	f.awaitLeader()
	f.must("", g.Binary, "verify", "--config", g.ConfigFile, "--wait", patience.String())
}

func (f *fleet) awaitLeader() {
	f.Helper()
	f.eventually(func(c *assert.CollectT) {
		exported, err := f.guard.Metrics(f.ctx)
		require.NoError(c, err)
		assert.Contains(c, exported, "\nkarmada_guard_leader 1\n")
	})
}

func (f *fleet) cli(args ...string) outcome {
	f.Helper()
	return f.try("", f.guard.Binary, args...)
}

// removeGuard does not use unregister, since it must work whatever is broken in the guard.
func (f *fleet) removeGuard() {
	if f.guard.running() {
		assert.NoError(f, f.guard.Stop())
	}
	f.kubectl("delete", "--ignore-not-found", "--namespace=kube-system", guardsResources, cluster.Name, cluster.Name+"-namespaces")
	f.kubectl("delete", "events", "--all-namespaces", "--field-selector=source="+cluster.Name)
}
