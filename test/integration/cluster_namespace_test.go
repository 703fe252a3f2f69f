package integration

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestTheClusterNamespaceStaysWhileALookupFails(t *testing.T) {
	f := newFixture(t)
	f.start("site: Cluster")
	f.create("karmada-cluster", nil)
	// Only its ClusterRoleBinding tells whether an unlabelled account belongs to a join. This one has none.
	f.addAccount("karmada-cluster", "karmada-tokyo", nil)
	require.NoError(t, f.tryRemove("karmada-cluster"))

	for _, resource := range []string{"deployments", "clusterrolebindings"} {
		f.step("it is refused without the right to get "+resource, func(f *fixture) {
			f.revoke(resource, "get")
			f.eventually(func(c *assert.CollectT) {
				err := f.tryRemove("karmada-cluster")
				require.Error(c, err, "it passed, with the warnings %q", f.api.Warnings.Take())
				message := refusal(c, err)
				assert.Contains(c, message, "could not read")
				assert.Contains(c, message, resource)
				assert.Contains(c, message, "try again")
			})
		})
		f.step("it passes again with the right to get "+resource, func(f *fixture) {
			require.NoError(f, f.api.Grant(f.Context(), f.guard))
			f.eventually(func(c *assert.CollectT) {
				assert.NoError(c, f.tryRemove("karmada-cluster"))
				assert.Empty(c, f.api.Warnings.Take())
			})
		})
	}
}
