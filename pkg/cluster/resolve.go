package cluster

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/restmapper"

	"github.com/karmada-guard/karmada-guard/pkg/policy"
)

// ErrNotServed is Resolve's error for a resource that does not exist.
var ErrNotServed = errors.New("the API server has no resource")

// Resolve returns a served version of the resource, and its kind.
func (c *Client) Resolve(ctx context.Context, resource policy.Resource) (Resource, string, error) {
	mapper, err := c.mapper(ctx)
	if err != nil {
		return Resource{}, "", err
	}
	want := Resource{Group: resource.Group, Resource: resource.Name}
	// The mapper also takes a singular, or no group for any group. A webhook's rule takes neither.
	served, _ := mapper.ResourcesFor(want)
	i := slices.IndexFunc(served, func(r Resource) bool { return r.GroupResource() == want.GroupResource() })
	if i < 0 {
		return Resource{}, "", fmt.Errorf("%w %q; write the plural and the group, as 'kubectl api-resources -o name' does", ErrNotServed, want.GroupResource())
	}
	kind, err := mapper.KindFor(served[i])
	return served[i], kind.Kind, err
}

// ResourcesOf returns the preferred resource for each of the kinds that is served.
func (c *Client) ResourcesOf(ctx context.Context, kinds []schema.GroupKind) (map[schema.GroupKind]Resource, error) {
	mapper, err := c.mapper(ctx)
	if err != nil {
		return nil, err
	}
	resources := map[schema.GroupKind]Resource{}
	for _, kind := range kinds {
		if mapping, err := mapper.RESTMapping(kind); err == nil {
			resources[kind] = mapping.Resource
		}
	}
	return resources, nil
}

func (c *Client) mapper(ctx context.Context) (meta.RESTMapper, error) {
	ctx, cancel := context.WithTimeout(ctx, RequestTimeout)
	defer cancel()
	groups, err := restmapper.GetAPIGroupResourcesWithContext(ctx, c.discovery)
	return restmapper.NewDiscoveryRESTMapper(groups), err
}
