package integration

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestCommandsUseThePublishedLeaseNamespace(t *testing.T) {
	f := newFixture(t)
	f.create("elections", nil)
	// It runs as the administrator, since the harness grants the Lease only in kube-system.
	g := f.replica("")
	g.Args = append(g.Args, "--leader-election-namespace=elections")
	start := func(f *fixture) {
		require.NoError(f, g.Start(f.Context()))
		require.NoError(f, f.api.AwaitConfig(f.Context(), g.ConfigFile))
	}
	start(f)
	const configurations = "mutatingwebhookconfigurations,validatingwebhookconfigurations"
	// A running guard puts back what is deleted, so only the UIDs show that nothing was.
	registered := func(f *fixture) string {
		return f.kubectl("", "get", configurations, "--output=jsonpath={.items[*].metadata.uid}")
	}
	leases := func(f *fixture) string {
		return f.kubectl("", "get", "leases", "--namespace=elections", "--output=jsonpath={.items[*].metadata.name}")
	}
	succeed := func(f *fixture, args ...string) string {
		f.Helper()
		result := f.cli(args...)
		require.Equal(f, 0, result.code, result.errOut)
		return result.out
	}

	config, kubeconfig := "--config="+g.ConfigFile, "--kubeconfig="+f.api.Kubeconfig
	for _, c := range []struct {
		name, want string
		flags      []string
	}{
		{"without --config", "elections", nil},
		{"with --config and --kubeconfig", "elections", []string{config, kubeconfig}},
		// KUBECONFIG is set, and leads to the guard.
		{"with --config alone", "kube-system", []string{config}},
		{"with the flag", "other", []string{"--leader-election-namespace=other"}},
		{"with the flag at its default", "kube-system", []string{"--leader-election-namespace=kube-system"}},
	} {
		f.step("print rbac "+c.name, func(f *fixture) {
			printed := succeed(f, append([]string{"print", "rbac"}, c.flags...)...)
			objects := f.kubectl(printed, "create", "--dry-run=client", "--validate=false", "-f", "-",
				`--output=jsonpath={.kind}/{.metadata.namespace}{" "}`)
			assert.Equal(f, []string{"ClusterRole/", "ClusterRoleBinding/", "Role/" + c.want, "RoleBinding/" + c.want},
				strings.Fields(objects))
		})
	}
	f.step("unregister sees the running replica", func(f *fixture) {
		before := registered(f)
		assert.Contains(f, succeed(f, "unregister", "--skip-if-running"), "is still running")
		assert.Equal(f, before, registered(f))
	})
	f.step("unregister deletes the Lease once the replica has stopped", func(f *fixture) {
		require.NoError(f, f.api.AwaitConfig(f.Context(), g.ConfigFile))
		require.NoError(f, g.Stop())
		require.Equal(f, "karmada-guard", leases(f))
		succeed(f, "unregister")
		assert.Empty(f, registered(f))
		assert.Empty(f, leases(f))
	})
	f.step("unregister obeys the flag", func(f *fixture) {
		start(f)
		require.NoError(f, g.Stop())
		succeed(f, "unregister", "--leader-election-namespace=kube-system")
		assert.Empty(f, registered(f))
		assert.Equal(f, "karmada-guard", leases(f))
	})
}
