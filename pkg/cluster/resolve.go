package cluster

import (
	"context"
	"fmt"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/karmada-guard/karmada-guard/pkg/policy"
)

// Resolve returns a served version of the resource, and its kind.
func (c *Client) Resolve(ctx context.Context, resource policy.Resource) (Resource, string, error) {
	ctx, cancel := context.WithTimeout(ctx, RequestTimeout)
	defer cancel()
	root, group := "/api", metav1.APIGroup{Versions: []metav1.GroupVersionForDiscovery{{Version: "v1"}}}
	if resource.Group != "" {
		root = "/apis/" + resource.Group
		if err := c.core.RESTClient().Get().AbsPath(root).Do(ctx).Into(&group); apierrors.IsNotFound(err) {
			group.Versions = nil
		} else if err != nil {
			return Resource{}, "", err
		}
	}
	for _, version := range group.Versions {
		var served metav1.APIResourceList
		if err := c.core.RESTClient().Get().AbsPath(root, version.Version).Do(ctx).Into(&served); err != nil {
			return Resource{}, "", err
		}
		for _, candidate := range served.APIResources {
			if candidate.Name == resource.Name {
				return Resource{Group: resource.Group, Version: version.Version, Resource: resource.Name}, candidate.Kind, nil
			}
		}
	}
	return Resource{}, "", fmt.Errorf("the API server has no resource %q; write the plural and the group, as 'kubectl api-resources -o name' does",
		Resource{Group: resource.Group, Resource: resource.Name}.GroupResource())
}
