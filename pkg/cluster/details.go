package cluster

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/karmada-guard/karmada-guard/pkg/decode"
	"github.com/karmada-guard/karmada-guard/pkg/policy"
)

var _ policy.Details = (*lookups)(nil)

// V1 names a resource of Kubernetes' own.
func V1(resource policy.Resource) Resource {
	return Resource{Group: resource.Group, Version: "v1", Resource: resource.Name}
}

func (l *lookups) Cluster(name string) (*policy.Member, error) {
	return read(l, ClusterResource, "", name, func(body []byte) (*policy.Member, error) {
		var cluster unstructured.Unstructured
		if err := cluster.UnmarshalJSON(body); err != nil {
			return nil, err
		}
		return l.client.clusterOf(&cluster), nil
	})
}

func (l *lookups) ReferredTo(secret policy.Reference) (bool, error) {
	// A join names its Secrets after the Cluster. Only the cache knows of other names.
	candidates := []string{secret.Name, strings.TrimSuffix(secret.Name, "-impersonator")}
	for _, cluster := range l.client.Cache.Clusters.Current().Items() {
		if slices.Contains(cluster.Secrets, secret) {
			candidates = append(candidates, cluster.Name)
		}
	}
	for _, name := range slices.Backward(slices.Compact(candidates)) {
		if cluster, err := l.Cluster(name); err != nil || cluster != nil && slices.Contains(cluster.Secrets, secret) {
			return err == nil, err
		}
	}
	return false, nil
}

func (l *lookups) BoundTo(namespace, name string) ([]string, error) {
	return read(l, Bindings.For(namespace), namespace, name, decode.BoundTo)
}

func (l *lookups) Exists(resource policy.Resource, at policy.Reference) (bool, error) {
	object, err := l.metadata(V1(resource), at.Namespace, at.Name)
	return object != nil && object.DeletionTimestamp == nil, err
}

func (l *lookups) ServiceAccounts(namespace string) ([]string, error) {
	return l.accounts(namespace, "")
}
