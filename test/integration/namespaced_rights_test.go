package integration

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestAGrantInOneNamespaceIsNotClusterWide(t *testing.T) {
	f := newFixture(t)
	f.deliverWhole()
	f.start("")
	// This comes first, so that no review finds the right missing altogether. kube-system holds the Lease.
	f.add(`{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: {name: get-clusters},
  rules: [{apiGroups: [cluster.karmada.io], resources: [clusters], verbs: [get]}]}`)
	f.kubectl("", "create", "rolebinding", "get-clusters", "--namespace=kube-system",
		"--clusterrole=get-clusters", "--user=karmada-guard")
	f.awaitMetrics(`degraded{reason="missing-rights"} 0`)
	restore := f.revoke("clusters", "get")
	assert.Contains(t, refusal(t, f.tryRemove(space)), "could not read that Cluster", "the right must really be lost")

	f.step("the metric shows it", func(f *fixture) {
		f.awaitMetrics(`degraded{reason="missing-rights"} 1`)
	})
	f.step("status names the right", func(f *fixture) {
		assert.Contains(f, f.awaitAttention("missing-rights").Attention[0].Detail, "get clusters")
	})
	restore()
	f.awaitMetrics(`degraded{reason="missing-rights"} 0`)
}
