//go:build e2e

package e2e

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/karmada-guard/karmada-guard/pkg/cluster"
	"github.com/karmada-guard/karmada-guard/pkg/karmada"
	"github.com/karmada-guard/karmada-guard/pkg/policy"
)

// ownPrefix begins the name of every namespace that a scenario makes.
const ownPrefix = "e2e-"

// takeOver unjoins the members, so that the scenarios can join them in their own way. Afterwards it puts all back.
func (f *fleet) takeOver() {
	found := f.kubectl("get", "--ignore-not-found", "--namespace=kube-system", "--output=name", guardsResources, cluster.Name)
	require.Empty(f, found, "a guard is registered here already, or has left these behind; this run would take them over, and delete them")
	joined := f.joinedBefore()
	before, labels := f.inventory(f), f.namespaceLabels(f, f.karmada)
	for name := range labels {
		require.False(f, strings.HasPrefix(name, ownPrefix), "namespace %s has a name that this run uses; delete it first", name)
	}

	f.afterwards(func(f *fleet) {
		f.removeGuard()
		// A member that was unjoined under the guard still has its data. With no guard, a join and an unjoin remove that.
		f.join(f.both()...)
		f.unjoin(f.both()...)
		f.deleteOwnNamespaces()
		f.restoreLabels(labels)
		for m, was := range joined {
			f.join(m)
			f.restoreCluster(was)
		}
		f.eventually(func(c *assert.CollectT) { assert.Equal(c, before, f.inventory(c), "the fleet is not as it was found") })
	})
	f.unjoin(slices.Collect(maps.Keys(joined))...)
}

// joinedBefore finds the members' Clusters by their ID, which is the UID of kube-system.
func (f *fleet) joinedBefore() map[*member]karmadaCluster {
	byID := map[string]*member{}
	for _, m := range f.both() {
		byID[string(f.live(f, m.apiServer, namespace(metav1.NamespaceSystem)).UID)] = m
	}
	require.Len(f, byID, 2, "E2E_MEMBER1 and E2E_MEMBER2 lead to the same cluster")
	joined := map[*member]karmadaCluster{}
	for _, c := range f.clusters(f) {
		m := byID[c.Spec.ID]
		require.NotNil(f, m, "Cluster %s is neither of the two members, and this run could empty it; unjoin it first", c.Name)
		require.Equal(f, "Push", c.Spec.SyncMode, "this run could not register %s again; unregister it first", c.Name)
		joined[&member{apiServer: m.apiServer, name: c.Name, clusterNamespace: c.Spec.SecretRef.Namespace}] = c
	}
	return joined
}

func isKarmadasTaint(taint corev1.Taint) bool {
	return strings.HasPrefix(taint.Key, "cluster.karmada.io/")
}

func (f *fleet) restoreCluster(was karmadaCluster) {
	var patch struct {
		Metadata metav1.ObjectMeta `json:"metadata"`
		Spec     clusterSettings   `json:"spec"`
	}
	patch.Metadata.Labels, patch.Metadata.Annotations, patch.Spec = was.Labels, was.Annotations, was.Spec.clusterSettings
	patch.Spec.Taints = slices.DeleteFunc(patch.Spec.Taints, isKarmadasTaint)
	f.kubectl("patch", "cluster", was.Name, "--type=merge", "--patch", asJSON(f, patch))
}

func (f *fleet) namespaceLabels(t require.TestingT, server *apiServer) map[string]map[string]string {
	var list corev1.NamespaceList
	require.NoError(t, server.List(f.ctx, &list))
	labels := map[string]map[string]string{}
	for _, n := range list.Items {
		labels[n.Name] = n.Labels
	}
	return labels
}

// restoreLabels takes the guard's labels off again.
func (f *fleet) restoreLabels(before map[string]map[string]string) {
	for name, now := range f.namespaceLabels(f, f.karmada) {
		for _, key := range []string{policy.RoleLabel, karmada.SkipLabel, policy.ManagedByLabel} {
			if now[key] != "" && before[name][key] == "" {
				// A selector does not mind a namespace that has gone meanwhile.
				f.kubectl("label", "namespaces", "--selector", corev1.LabelMetadataName+"="+name, key+"-")
			}
		}
	}
}

func (f *fleet) deleteOwnNamespaces() {
	for _, server := range []*apiServer{f.karmada, f.first.apiServer, f.second.apiServer} {
		for name := range f.namespaceLabels(f, server) {
			if strings.HasPrefix(name, ownPrefix) {
				f.kubectlOn(server, "delete", "namespace", name, "--ignore-not-found", "--wait=false")
			}
		}
	}
}

// inventory lists what a run could leave behind or lose.
func (f *fleet) inventory(t require.TestingT) (lines []string) {
	list := func(server *apiServer, resources string) {
		result := f.try("", "kubectl", "--kubeconfig", server.kubeconfig, "get", resources, "--output=name")
		require.Zero(t, result.code, result.errOut)
		for name := range strings.FieldsSeq(result.out) {
			lines = append(lines, server.kubeconfig+": "+name)
		}
	}
	list(f.karmada, "clusters,crds,apiservices,clusterroles,clusteroverridepolicies,clusterpropagationpolicies,"+
		"validatingwebhookconfigurations,mutatingwebhookconfigurations,validatingadmissionpolicies,validatingadmissionpolicybindings")
	for _, m := range f.both() {
		list(m.apiServer, "namespaces,clusterroles,clusterrolebindings")
	}
	for name, labels := range f.namespaceLabels(t, f.karmada) {
		lines = append(lines, fmt.Sprint("namespace ", name, " ", labels))
	}
	slices.Sort(lines)
	return lines
}
