package integration

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestTheOverridePolicyWaitsForTheWebhooks(t *testing.T) {
	f := newFixture(t)
	f.guard = f.replica("")
	require.NoError(t, f.api.Grant(t.Context(), f.guard))
	restore := f.revoke("validatingwebhookconfigurations", "create")
	// The right is for one name, and revoke waits only for a request that has none.
	f.eventually(func(c *assert.CollectT) {
		// kubectl exits with 1 when the answer is no.
		answer, _ := f.api.Kubectl(t.Context(), "", "auth", "can-i", "--as=karmada-guard",
			"create", "validatingwebhookconfigurations/karmada-guard")
		assert.Equal(c, "no", strings.TrimSpace(answer))
	})
	require.NoError(t, f.guard.Start(t.Context()))

	f.step("none is written while they cannot be", func(f *fixture) {
		f.awaitLog(f.guard, "cannot write the registration")
		// Nothing reports a write that is not made, and a config takes 2 s to reach the policy.
		time.Sleep(3 * time.Second)
		require.Empty(f, f.kubectl("", "get", "validatingwebhookconfigurations", "--output=name"))
		assert.Empty(f, f.kubectl("", "get", "clusteroverridepolicies", "--output=name"))
	})
	f.step("it follows once they are", func(f *fixture) {
		restore()
		require.NoError(f, f.api.AwaitConfig(f.Context(), f.guard.ConfigFile))
		f.awaitOverride(argoKeys...)
	})
}
