package recordings_test

import (
	"maps"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/karmada-guard/karmada-guard/pkg/policy"
	"github.com/karmada-guard/karmada-guard/test/harness"
)

func replicatorSetting(*testing.T, string) (string, policy.State) {
	return "site: Cluster\ncopiers: [{preset: replicator}]", policy.State{}
}

func TestReplicatorRecordings(t *testing.T) {
	isCopy := map[string]bool{
		"replicator/secret.create.copy-argocd":                 true,
		"replicator/secret.update.copy-after-source-edit":      true,
		"replicator/secret.update.pull-target-owned-by-argocd": false,
	}
	assert.ElementsMatch(t, recorded(t, "replicator"), slices.Collect(maps.Keys(isCopy)))
	for name, stripped := range isCopy {
		settings, _ := replicatorSetting(t, name)
		sent, stored := admit(t, harness.InProcess{Policy: load(t, settings+"\nexclusions: {annotations: ['*']}")}, name, "")
		var expected, actual unstructured.Unstructured
		require.NoError(t, expected.UnmarshalJSON(sent))
		require.NoError(t, actual.UnmarshalJSON(stored))
		if require.Contains(t, expected.GetLabels(), instance); stripped {
			unstructured.RemoveNestedField(expected.Object, "metadata", "labels", instance)
		}
		assert.Equal(t, expected, actual, name)
	}
}
