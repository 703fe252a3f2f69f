//go:build e2e

package e2e

import (
	"encoding/json"
	"slices"
	"sync"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/karmada-guard/karmada-guard/pkg/karmada"
)

// member is a cluster, with the names under which it is joined.
type member struct {
	*apiServer
	name, clusterNamespace string
}

func (m *member) space() string { return karmada.ExecutionPrefix + m.name }

// karmadaCluster is Karmada's Cluster, with the fields that the tests read.
type karmadaCluster struct {
	metav1.ObjectMeta `json:"metadata"`
	Spec              struct {
		ID        string                 `json:"id"`
		SyncMode  string                 `json:"syncMode"`
		SecretRef corev1.SecretReference `json:"secretRef"`
		clusterSettings
	} `json:"spec"`
	Status struct {
		Conditions []metav1.Condition `json:"conditions"`
	} `json:"status"`
}

// clusterSettings are those that a user may have given a Cluster.
type clusterSettings struct {
	Provider string         `json:"provider,omitempty"`
	Region   string         `json:"region,omitempty"`
	Zones    []string       `json:"zones,omitempty"`
	Taints   []corev1.Taint `json:"taints,omitempty"`
}

func (f *fleet) clusters(t require.TestingT) []karmadaCluster {
	result := f.try("", "kubectl", "get", "--raw", "/apis/cluster.karmada.io/v1alpha1/clusters")
	var list struct{ Items []karmadaCluster }
	require.NoError(t, json.Unmarshal([]byte(result.out), &list), result.errOut)
	return list.Items
}

// clusterOf is nil for a member that is not joined.
func (f *fleet) clusterOf(t require.TestingT, m *member) *karmadaCluster {
	clusters := f.clusters(t)
	if i := slices.IndexFunc(clusters, func(c karmadaCluster) bool { return c.Name == m.name }); i >= 0 {
		return &clusters[i]
	}
	return nil
}

func (f *fleet) karmadactl(verb string, m *member) outcome {
	return f.try("", "karmadactl", verb, m.name, "--kubeconfig", f.controlPlane,
		"--cluster-kubeconfig", m.kubeconfig, "--cluster-context", m.context, "--cluster-namespace", m.clusterNamespace)
}

// join returns once the members can take workloads. It passes over one that is joined.
func (f *fleet) join(members ...*member) {
	f.Helper()
	for _, m := range members {
		if f.clusterOf(f, m) == nil {
			result := f.karmadactl("join", m)
			require.Zero(f, result.code, result.errOut)
		}
	}
	for _, m := range members {
		f.eventually(func(c *assert.CollectT) {
			joined := f.clusterOf(c, m)
			require.NotNil(c, joined)
			assert.True(c, meta.IsStatusConditionTrue(joined.Status.Conditions, "Ready"), "%s is not ready", m.name)
			assert.False(c, slices.ContainsFunc(joined.Spec.Taints, isKarmadasTaint), "%s is tainted", m.name)
			assert.NotNil(c, f.find(c, f.karmada, namespace(m.space())), "%s has no execution space", m.name)
		})
	}
}

// unjoin passes over a member that is not joined.
func (f *fleet) unjoin(members ...*member) {
	f.Helper()
	// Most of an unjoin is waiting, so they run side by side.
	results := make([]outcome, len(members))
	var unjoins sync.WaitGroup
	defer unjoins.Wait()
	for i, m := range members {
		if f.clusterOf(f, m) != nil {
			unjoins.Go(func() { results[i] = f.karmadactl("unjoin", m) })
		}
	}
	unjoins.Wait()
	for _, result := range results {
		require.Zero(f, result.code, result.errOut)
	}
	for _, m := range members {
		f.awaitGone(f.karmada, namespace(m.space()))
		f.awaitGone(m.apiServer, namespace(m.clusterNamespace))
	}
}

// guarded is how most scenarios begin.
func (f *fleet) guarded(config string) {
	f.Helper()
	f.guardWith(config)
	f.join(f.both()...)
}

func (f *fleet) setTaints(m *member, taints string) {
	f.Helper()
	f.kubectl("patch", "cluster", m.name, "--type=merge", "--patch", `{"spec":{"taints":`+taints+`}}`)
}
