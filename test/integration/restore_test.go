package integration

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestRecoveryFromAnEtcdRestore(t *testing.T) {
	f := newFixture(t)
	f.create("karmada-system", nil)
	f.trackedWorks(1)
	f.guard = f.replica("")
	require.NoError(t, f.api.Grant(t.Context(), f.guard))
	require.NoError(t, f.api.BackUp())
	// The restored etcd must not catch up with the guard's watches by itself.
	for i := range 300 {
		f.create(fmt.Sprint("later-", i), nil)
	}
	require.NoError(t, f.guard.Start(t.Context()))
	awaitRepairs := func() {
		require.NoError(t, f.api.AwaitConfig(t.Context(), f.guard.ConfigFile))
		f.awaitLabels("karmada-system", managed("karmada-system", "install"))
		f.awaitOverride(argoKeys...)
		f.eventually(func(c *assert.CollectT) {
			work, err := f.api.GetWork(t.Context(), space, "work-0000")
			require.NoError(c, err)
			assert.Equal(c, keys{"team": "a"}, work.Manifest().GetLabels())
		})
		assert.Contains(t, refusal(t, f.tryRemove("karmada-system")), "holds Karmada's control plane")
	}
	awaitRepairs()

	require.NoError(t, f.api.Restore())
	awaitRepairs()
	f.awaitMetrics("registration_in_sync 1")
}
