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
	"github.com/karmada-guard/karmada-guard/pkg/karmada"
	"github.com/karmada-guard/karmada-guard/pkg/policy"
)

func reference(object *unstructured.Unstructured, field string) karmada.Reference {
	namespace, _, _ := unstructured.NestedString(object.Object, "spec", field, "namespace")
	name, _, _ := unstructured.NestedString(object.Object, "spec", field, "name")
	return karmada.Reference{Namespace: namespace, Name: name}
}

func installNamespaceOf(apiService *unstructured.Unstructured) []string {
	if service := reference(apiService, "service"); service.Namespace != "" {
		return []string{service.Namespace}
	}
	return nil
}

func (c *Client) clusterOf(object *unstructured.Unstructured) *karmada.Cluster {
	created := object.GetCreationTimestamp()
	cluster := &karmada.Cluster{
		Name: object.GetName(), UID: string(object.GetUID()), Terminating: object.GetDeletionTimestamp() != nil,
		Created: timestamp(created), New: c.Now().Sub(created.Time) < karmada.NewClusterMinutes*time.Minute,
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

func settingsOf(cluster *unstructured.Unstructured) *karmada.ClusterSettings {
	var settings karmada.ClusterSettings
	_ = runtime.DefaultUnstructuredConverter.FromUnstructured(cluster.Object, &settings) // The Cluster API has checked the types.
	// Karmada sets and lifts its own taints. One that was put back by hand would stay for ever.
	settings.Spec.Taints = slices.DeleteFunc(settings.Spec.Taints, func(taint karmada.Taint) bool {
		return strings.HasPrefix(taint.Key, karmada.Clusters.Group+"/")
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

func secretNamespaces(clusters ...*karmada.Cluster) (names []string) {
	for _, cluster := range clusters {
		for _, secret := range cluster.Secrets {
			names = append(names, secret.Namespace)
		}
	}
	return sortedSet(names)
}

// ClusterInformer returns an informer of Karmada's Clusters.
func (c *Client) ClusterInformer() *informer.Informer[*karmada.Cluster] {
	return informer.New(c.Dynamic.Resource(karmada.Clusters.GVR()), "", c.clusterOf)
}

// Clusters lists them, by name.
func (c *Client) Clusters(ctx context.Context) (map[string]*karmada.Cluster, error) {
	found := map[string]*karmada.Cluster{}
	_, err := informer.Each(ctx, c.Dynamic.Resource(karmada.Clusters.GVR()), "", func(cluster *unstructured.Unstructured) {
		found[cluster.GetName()] = c.clusterOf(cluster)
	})
	if err != nil {
		return nil, err
	}
	return found, nil
}

// MemberHasNamespace asks the member itself, through Karmada's proxy.
func (c *Client) MemberHasNamespace(ctx context.Context, member, name string) (bool, error) {
	err := c.Objects(karmada.Namespaces).OnMember(member).request("GET", "").Name(name).Do(ctx).Error()
	if status, found := errors.AsType[*apierrors.StatusError](err); found && isGone(err, name) && status.ErrStatus.Details.Kind == karmada.Namespaces.Name {
		return false, nil
	}
	return err == nil, err
}

// findInstallNamespace fails while the APIService is missing: that says Karmada
// is broken or being upgraded, not that it has moved.
func (c *Client) findInstallNamespace(ctx context.Context) ([]string, error) {
	ctx, cancel := context.WithTimeout(ctx, RequestTimeout)
	defer cancel()
	apiService, err := c.Dynamic.Resource(karmada.APIServices.GVR()).Get(ctx, karmada.ClusterAPIService, metav1.GetOptions{})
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
func (c *Client) DiscoverWith(ctx context.Context, listed map[string]*karmada.Cluster, listErr error) (policy.Discovered, error) {
	// Without the right to read it, there is only less to fall back on.
	names, _ := c.Lookups(ctx, RequestTimeout).Remembered()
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
