package integration

import (
	"log/slog"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/karmada-guard/karmada-guard/pkg/cluster"
)

//nolint:staticcheck // Mirror is deprecated, but was released.
func TestReleasedMirrorStillFollowsTheCluster(t *testing.T) {
	f := newFixture(t)
	client, err := cluster.New(f.api.Config)
	require.NoError(t, err)
	mirror := client.MirrorNamespaces()
	assert.Zero(t, mirror.Revision())
	go mirror.Run(t.Context(), slog.New(slog.DiscardHandler))
	f.eventually(func(c *assert.CollectT) { assert.Contains(c, mirror.ByName(), "default") })

	listed := mirror.Revision()
	f.create("shop", keys{"tier": "gold"})
	f.eventually(func(c *assert.CollectT) {
		require.NotNil(c, mirror.Get("shop"))
		assert.Greater(c, mirror.Revision(), listed)
	})
	assert.Equal(t, "gold", mirror.Get("shop").Labels["tier"])
	assert.Contains(t, mirror.Items(), mirror.Get("shop"))
}
