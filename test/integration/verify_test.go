package integration

import (
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/karmada-guard/karmada-guard/pkg/registration"
	"github.com/karmada-guard/karmada-guard/test/harness"
)

func TestVerifyNamesTheCause(t *testing.T) {
	f := newFixture(t)
	g := f.replica("")
	f.guard = g
	fails := func(f *fixture, configFile, cause string) {
		f.Helper()
		result := f.cli("verify", "--config", configFile)
		assert.Equal(f, 1, result.code, result.errOut)
		assert.Contains(f, result.errOut, "Likely cause: "+cause)
	}
	passes := func(f *fixture, args ...string) string {
		f.Helper()
		result := f.cli(append([]string{"verify", "--config", g.ConfigFile}, args...)...)
		assert.Equal(f, 0, result.code, result.out+result.errOut)
		return result.out
	}
	f.create("karmada-system", nil)

	f.step("unregistered", func(f *fixture) {
		fails(f, g.ConfigFile, "the guard is unregistered")
		assert.Nil(f, f.get("karmada-system").DeletionTimestamp, "with no guard to refuse it, the deletion must still be a dry run")
	})
	f.launch(g)
	f.step("too few rights, and then those of print rbac --verify", func(f *fixture) {
		assert.Equal(f, 2, f.cli("verify", "--config", g.ConfigFile, "--kubeconfig", g.Kubeconfig).code)
		f.kubectl(f.cli("print", "rbac", "--verify", "--config", g.ConfigFile).out, "apply", "-f", "-")
		passes(f, "--kubeconfig", g.Kubeconfig)
	})
	f.step("every action", func(f *fixture) {
		for config, want := range (keys{
			"exclusions: {action: Warn, presets: [], annotations: ['a.io/*']}\nnamespaces: {deletion: Warn}": `propagating the key "a.io/verify" drew a warning`,
			"exclusions: {action: Deny}": `propagating the key "argocd.argoproj.io/instance" was refused`,
			"exclusions: {presets: []}":  "the config excludes no key",
		}) {
			f.reconfigure(config)
			assert.Contains(f, passes(f), want)
		}
		f.reconfigure("")
		f.awaitOverride(argoKeys...)
	})
	f.step("another config", func(f *fixture) {
		fails(f, f.replica("exclusions: {presets: [flux]}").ConfigFile, "the guard runs another config")
	})
	f.step("packets are dropped", func(f *fixture) {
		g.Signal(syscall.SIGSTOP)
		defer g.Signal(syscall.SIGCONT)
		fails(f, g.ConfigFile, "the guard is unreachable; a firewall")
	})
	f.step("nothing listens", func(f *fixture) {
		require.NoError(f, g.Stop())
		fails(f, g.ConfigFile, "the guard is unreachable; check that its pods are ready")
	})
	g.Args = []string{"--register=false"}
	f.step("an expiring certificate", func(f *fixture) {
		require.NoError(f, g.Start(f.Context()))
		passes(f)
		validity := time.Now().AddDate(0, 0, -85).UTC().Format(time.RFC3339) + "/" + time.Now().AddDate(0, 0, 5).UTC().Format(time.RFC3339)
		f.kubectl("", "annotate", "--overwrite", "validatingwebhookconfiguration/karmada-guard", registration.ValidityAnnotation+"="+validity)
		fails(f, g.ConfigFile, "the guard's certificate is expiring")
	})
	f.step("an untrusted certificate", func(f *fixture) {
		require.NoError(f, g.Stop())
		stranger, err := harness.NewCA()
		require.NoError(f, err)
		require.NoError(f, g.SetCertificate(stranger))
		require.NoError(f, g.Start(f.Context()))
		fails(f, g.ConfigFile, "the guard's certificate is untrusted")
	})
}
