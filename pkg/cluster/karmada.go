package cluster

import (
	"context"
	"errors"
	"maps"
	"reflect"
	"slices"
	"strings"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/karmada-guard/karmada-guard/pkg/internal/informer"
	"github.com/karmada-guard/karmada-guard/pkg/policy"
)

var (
	// Works is Karmada's Work.
	Works = Resource{Group: policy.WorkResource.Group, Version: "v1alpha1", Resource: policy.WorkResource.Name}
	// ClusterResource is its Cluster.
	ClusterResource = Resource{Group: "cluster.karmada.io", Version: "v1alpha1", Resource: "clusters"}
	// Bindings is its ResourceBinding and ClusterResourceBinding.
	Bindings = pairOf("v1alpha2", policy.BindingResource, policy.ClusterBindingResource)
	// PropagationPolicies is its PropagationPolicy and ClusterPropagationPolicy.
	PropagationPolicies = pairOf("v1alpha1", policy.PropagationPolicyResource, policy.ClusterPropagationPolicyResource)

	apiServices = V1(policy.APIServiceResource)
)

// ResourcePair is a namespaced resource of Karmada's, and then its cluster-scoped twin.
type ResourcePair [2]Resource

func pairOf(version string, namespaced, clusterScoped policy.Resource) ResourcePair {
	return ResourcePair{
		{Group: namespaced.Group, Version: version, Resource: namespaced.Name},
		{Group: clusterScoped.Group, Version: version, Resource: clusterScoped.Name},
	}
}

// For returns the resource of an object in that namespace, or in none.
func (p ResourcePair) For(namespace string) Resource {
	if namespace == "" {
		return p[1]
	}
	return p[0]
}

func reference(object *unstructured.Unstructured, field string) policy.Reference {
	namespace, _, _ := unstructured.NestedString(object.Object, "spec", field, "namespace")
	name, _, _ := unstructured.NestedString(object.Object, "spec", field, "name")
	return policy.Reference{Namespace: namespace, Name: name}
}

func installNamespaceOf(apiService *unstructured.Unstructured) []string {
	if service := reference(apiService, "service"); service.Namespace != "" {
		return []string{service.Namespace}
	}
	return nil
}

func (c *Client) clusterOf(object *unstructured.Unstructured) *policy.Member {
	created := object.GetCreationTimestamp()
	cluster := &policy.Member{
		Name: object.GetName(), UID: string(object.GetUID()), Terminating: object.GetDeletionTimestamp() != nil,
		Created: timestamp(created), New: c.Now().Sub(created.Time) < policy.NewClusterMinutes*time.Minute,
	}
	mode, _, _ := unstructured.NestedString(object.Object, "spec", "syncMode")
	cluster.Pull, cluster.Settings = mode == "Pull", settingsOf(object)
	// A member in pull mode may have neither reference.
	for _, field := range []string{"secretRef", "impersonatorSecretRef"} {
		if secret := reference(object, field); secret.Namespace != "" {
			cluster.Secrets = append(cluster.Secrets, secret)
		}
	}
	return cluster
}

func settingsOf(cluster *unstructured.Unstructured) *policy.ClusterSettings {
	var settings policy.ClusterSettings
	_ = runtime.DefaultUnstructuredConverter.FromUnstructured(cluster.Object, &settings) // The Cluster API has checked the types.
	// Karmada sets and lifts its own taints. One that was put back by hand would stay for ever.
	settings.Spec.Taints = slices.DeleteFunc(settings.Spec.Taints, func(taint policy.Taint) bool {
		return strings.HasPrefix(taint.Key, ClusterResource.Group+"/")
	})
	if len(settings.Spec.Taints) == 0 {
		settings.Spec.Taints = nil
	}
	if reflect.ValueOf(settings).IsZero() {
		return nil
	}
	return &settings
}

func timestamp(t metav1.Time) string { return t.UTC().Format(time.RFC3339) }

func secretNamespaces(clusters ...*policy.Member) (names []string) {
	for _, cluster := range clusters {
		for _, secret := range cluster.Secrets {
			names = append(names, secret.Namespace)
		}
	}
	return sortedSet(names)
}

// ClusterInformer returns an informer of Karmada's Clusters.
func (c *Client) ClusterInformer() *informer.Informer[*policy.Member] {
	return informer.New(c.Dynamic.Resource(ClusterResource), "", c.clusterOf)
}

// Clusters lists them, by name.
func (c *Client) Clusters(ctx context.Context) (map[string]*policy.Member, error) {
	found := map[string]*policy.Member{}
	_, err := informer.Each(ctx, c.Dynamic.Resource(ClusterResource), "", func(cluster *unstructured.Unstructured) {
		found[cluster.GetName()] = c.clusterOf(cluster)
	})
	if err != nil {
		return nil, err
	}
	return found, nil
}

// MemberHasNamespace asks the member itself, through Karmada's proxy.
func (c *Client) MemberHasNamespace(ctx context.Context, member, name string) (bool, error) {
	err := c.Objects(Namespaces).OnMember(member).request("GET", "").Name(name).Do(ctx).Error()
	if status, found := errors.AsType[*apierrors.StatusError](err); found && isGone(err, name) && status.ErrStatus.Details.Kind == Namespaces.Resource {
		return false, nil
	}
	return err == nil, err
}

// findInstallNamespace fails while the APIService is missing: that says Karmada
// is broken or being upgraded, not that it has moved.
func (c *Client) findInstallNamespace(ctx context.Context) ([]string, error) {
	ctx, cancel := context.WithTimeout(ctx, RequestTimeout)
	defer cancel()
	apiService, err := c.Dynamic.Resource(apiServices).Get(ctx, policy.ClusterAPIService, metav1.GetOptions{})
	if err != nil {
		return nil, err
	}
	return installNamespaceOf(apiService), nil
}

func (c *Client) findClusterNamespaces(ctx context.Context) ([]string, error) {
	found, err := c.Clusters(ctx)
	return secretNamespaces(slices.Collect(maps.Values(found))...), err
}

// Discover looks once. A missing API has nothing to discover. After any other
// failure, it returns what the guard remembers along with the error.
func (c *Client) Discover(ctx context.Context) (policy.Discovered, error) {
	listed, err := c.Clusters(ctx)
	return c.DiscoverWith(ctx, listed, err)
}

// DiscoverWith is Discover for a caller that has the result of Clusters already.
func (c *Client) DiscoverWith(ctx context.Context, listed map[string]*policy.Member, listErr error) (policy.Discovered, error) {
	// Without the right to read it, there is only less to fall back on.
	names, _ := c.Live(ctx, RequestTimeout).Remembered()
	install, err := c.findInstallNamespace(ctx)
	if err == nil {
		names.Install = install
	}
	if listErr == nil {
		names.Cluster, names.Omitted = secretNamespaces(slices.Collect(maps.Values(listed))...), policy.Omitted{}
	}
	return names, errors.Join(slices.DeleteFunc([]error{err, listErr}, apierrors.IsNotFound)...)
}

func sortedSet(lists ...[]string) []string {
	names := slices.Concat(lists...)
	slices.Sort(names)
	return slices.Compact(names)
}
