package integration

import (
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/karmada-guard/karmada-guard/test/harness"
)

// startVerify gives verify more time than the harness waits for it, so it never ends because its time is up.
func (f *fixture) startVerify(kubeconfig string, flags ...string) *harness.Process {
	f.Helper()
	binary, err := harness.Binary()
	require.NoError(f, err)
	args := append([]string{"verify", "--wait=1h", "--kubeconfig", kubeconfig}, flags...)
	process, err := harness.StartProcess(exec.CommandContext(f.Context(), binary, args...))
	require.NoError(f, err)
	f.Cleanup(process.Kill)
	return process
}

func TestVerifyWaitsThroughErrors(t *testing.T) {
	f := newFixture(t)
	f.create("karmada-system", nil)
	f.start("")
	config := "--config=" + f.guard.ConfigFile
	// This also gives those that started earlier the time to meet the same error.
	assertTimesOut := func(f *fixture, kubeconfig, lastError string) {
		f.Helper()
		result := f.cli("verify", "--wait=3s", "--kubeconfig", kubeconfig)
		assert.Equal(f, 2, result.code)
		assert.Contains(f, result.errOut, lastError)
	}

	f.step("a mistake in the command is not retried", func(f *fixture) {
		assertFails := func(process *harness.Process, message string) {
			f.Helper()
			assert.ErrorContains(f, process.Wait(), "exit status 2")
			assert.Contains(f, process.Output(), message)
		}
		missing := filepath.Join(f.TempDir(), "missing")
		assertFails(f.startVerify(f.api.Kubeconfig, "--config", f.replica("nonsense: true").ConfigFile), "unknown field")
		assertFails(f.startVerify(missing), "no such file")
		assertFails(f.startVerify(missing, config), "no such file")
	})
	f.step("rights are granted while it waits", func(f *fixture) {
		_, newcomer, err := f.api.User("newcomer")
		require.NoError(f, err)
		// The guard's own user may read namespaces, so it is refused later, in the checks themselves.
		waiting := map[string]*harness.Process{
			"with no rights":      f.startVerify(newcomer),
			"with too few rights": f.startVerify(f.guard.Kubeconfig, config),
		}
		assertTimesOut(f, newcomer, "forbidden")
		f.kubectl("", "create", "clusterrolebinding", "verify", "--clusterrole=cluster-admin",
			"--user=newcomer", "--user=karmada-guard")
		for name, process := range waiting {
			assert.NoError(f, process.Wait(), name)
		}
	})
	f.step("the API server comes back while it waits", func(f *fixture) {
		require.NoError(f, f.api.Halt())
		waiting := map[string]*harness.Process{
			"with the published config": f.startVerify(f.api.Kubeconfig),
			"with a config file":        f.startVerify(f.api.Kubeconfig, config),
		}
		assertTimesOut(f, f.api.Kubeconfig, "connection refused")
		require.NoError(f, f.api.Resume())
		for name, process := range waiting {
			assert.NoError(f, process.Wait(), name)
		}
	})
}
