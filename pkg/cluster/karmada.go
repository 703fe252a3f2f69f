package cluster

import (
	"context"
	"errors"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/karmada-guard/karmada-guard/pkg/internal/informer"
	"github.com/karmada-guard/karmada-guard/pkg/policy"
)

// clusterAPIService is registered by every Karmada installer, for a Service in the install namespace.
const clusterAPIService = "v1alpha1.cluster.karmada.io"

var (
	// Works is Karmada's Work.
	Works = Resource{Group: policy.WorkResource.Group, Version: "v1alpha1", Resource: policy.WorkResource.Name}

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
	apiService, err := c.Dynamic.Resource(apiServices).Get(ctx, clusterAPIService, metav1.GetOptions{})
	if err != nil {
		return nil, err
	}
	return installNamespaceOf(apiService), nil
}

func (c *Client) findClusterNamespaces(ctx context.Context) ([]string, error) {
	var names []string
	_, err := informer.Each(ctx, c.Dynamic.Resource(clusters), "", func(cluster *unstructured.Unstructured) {
		names = append(names, clusterNamespacesOf(cluster)...)
	})
	return sortedSet(names), err
}

// Discover looks once. A missing API has nothing to discover. After any other
// failure, it returns what the guard remembers along with the error.
func (c *Client) Discover(ctx context.Context) (policy.Discovered, error) {
	// Without the right to read it, there is only less to fall back on.
	names, _ := c.Live(ctx, RequestTimeout).Remembered()
	var errs []error
	refresh := func(list *[]string, lookUp func(context.Context) ([]string, error)) {
		if found, err := lookUp(ctx); err == nil {
			*list = found
		} else if !apierrors.IsNotFound(err) {
			errs = append(errs, err)
		}
	}
	refresh(&names.Install, c.findInstallNamespace)
	refresh(&names.Cluster, c.findClusterNamespaces)
	return names, errors.Join(errs...)
}

func sortedSet(lists ...[]string) []string {
	names := slices.Concat(lists...)
	slices.Sort(names)
	return slices.Compact(names)
}
