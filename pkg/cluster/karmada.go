package cluster

import (
	"context"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// ClusterAPIService is registered by every Karmada installer, for a Service in the install namespace.
const ClusterAPIService = "v1alpha1.cluster.karmada.io"

var (
	apiServices = schema.GroupVersionResource{Group: "apiregistration.k8s.io", Version: "v1", Resource: "apiservices"}
	clusters    = schema.GroupVersionResource{Group: "cluster.karmada.io", Version: "v1alpha1", Resource: "clusters"}
)

// referencedNamespaces returns spec.<reference>.namespace for each reference that is set.
func referencedNamespaces(object *unstructured.Unstructured, references ...string) []string {
	var names []string
	for _, reference := range references {
		if name, _, _ := unstructured.NestedString(object.Object, "spec", reference, "namespace"); name != "" {
			names = append(names, name)
		}
	}
	return names
}

func installNamespaceOf(apiService *unstructured.Unstructured) []string {
	return referencedNamespaces(apiService, "service")
}

// A member in pull mode may have neither reference.
func clusterNamespacesOf(cluster *unstructured.Unstructured) []string {
	return referencedNamespaces(cluster, "secretRef", "impersonatorSecretRef")
}

// findInstallNamespace fails while the APIService is missing: that says Karmada
// is broken or being upgraded, not that it has moved.
func (c *Client) findInstallNamespace(ctx context.Context) ([]string, error) {
	ctx, cancel := context.WithTimeout(ctx, RequestTimeout)
	defer cancel()
	apiService, err := c.dynamic.Resource(apiServices).Get(ctx, ClusterAPIService, metav1.GetOptions{})
	if err != nil {
		return nil, err
	}
	return installNamespaceOf(apiService), nil
}

func (c *Client) findClusterNamespaces(ctx context.Context) ([]string, error) {
	var names []string
	_, err := listPages(ctx, c.dynamic.Resource(clusters), "", func(cluster *unstructured.Unstructured) {
		names = append(names, clusterNamespacesOf(cluster)...)
	})
	return sortedSet(names), err
}

func sortedSet(lists ...[]string) []string {
	names := slices.Concat(lists...)
	slices.Sort(names)
	return slices.Compact(names)
}
