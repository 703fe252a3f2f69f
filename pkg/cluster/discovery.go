package cluster

import (
	"context"
	"encoding/json"
	"errors"
	"maps"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/karmada-guard/karmada-guard/pkg/karmada"
	"github.com/karmada-guard/karmada-guard/pkg/policy"
)

// DiscoveredAnnotation keeps discovered names on the validating configuration, through restarts.
const DiscoveredAnnotation = "karmada-guard.io/discovered"

// maxDiscoveredBytes leaves room within the 256 KiB that an object's annotations may take.
const maxDiscoveredBytes = 200 << 10

// FormatDiscovered returns the value of DiscoveredAnnotation. An oversized one would block every write
// of the registration, so it then leaves names out, and says so. Those of a Fitted policy never are.
func FormatDiscovered(names policy.Discovered) string {
	text, _ := json.Marshal(names) // Lists of strings always encode.
	if len(text) > maxDiscoveredBytes {
		text, _ = json.Marshal(policy.Discovered{Install: names.Install, Omitted: policy.Omitted{Names: true, Ancestors: len(names.Cascading) > 0}})
	}
	return string(text)
}

// ParseDiscovered takes a damaged annotation for an empty one. The leader rewrites it.
func ParseDiscovered(annotation string) policy.Discovered {
	var names policy.Discovered
	if json.Unmarshal([]byte(annotation), &names) != nil {
		return policy.Discovered{}
	}
	names.Install, names.Cluster = sortedSet(names.Install), sortedSet(names.Cluster)
	return names
}

// FindInstallNamespace fails while the APIService is missing: that says Karmada
// is broken or being upgraded, not that it has moved.
func (c *Client) FindInstallNamespace(ctx context.Context) ([]string, error) {
	ctx, cancel := context.WithTimeout(ctx, RequestTimeout)
	defer cancel()
	apiService, err := c.Dynamic.Resource(karmada.APIServices.GVR()).Get(ctx, karmada.ClusterAPIService, metav1.GetOptions{})
	if err != nil {
		return nil, err
	}
	return installNamespaceOf(apiService), nil
}

// FindClusterNamespaces returns those that hold the members' credentials.
func (c *Client) FindClusterNamespaces(ctx context.Context) ([]string, error) {
	found, err := c.Clusters(ctx)
	return SecretNamespaces(slices.Collect(maps.Values(found))...), err
}

// Discover looks once, and takes the result of Clusters. A missing API has nothing to discover.
// After any other failure, it returns what the guard remembers along with the error.
func (c *Client) Discover(ctx context.Context, listed map[string]*karmada.Cluster, listErr error) (policy.Discovered, error) {
	// Without the right to read it, there is only less to fall back on.
	names, _ := c.Lookups(ctx, RequestTimeout).Remembered()
	install, err := c.FindInstallNamespace(ctx)
	if err == nil {
		names.Install = install
	}
	if listErr == nil {
		names.Cluster, names.Omitted = SecretNamespaces(slices.Collect(maps.Values(listed))...), policy.Omitted{}
	}
	return names, errors.Join(slices.DeleteFunc([]error{err, listErr}, apierrors.IsNotFound)...)
}

func installNamespaceOf(apiService *unstructured.Unstructured) []string {
	if service := reference(apiService, "service"); service.Namespace != "" {
		return []string{service.Namespace}
	}
	return nil
}

// SecretNamespaces returns those that the Clusters refer to, sorted.
func SecretNamespaces(clusters ...*karmada.Cluster) (names []string) {
	for _, cluster := range clusters {
		for _, secret := range cluster.Secrets {
			names = append(names, secret.Namespace)
		}
	}
	return sortedSet(names)
}

func sortedSet(lists ...[]string) []string {
	names := slices.Concat(lists...)
	slices.Sort(names)
	return slices.Compact(names)
}
