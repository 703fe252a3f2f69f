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
	served, unserved, err := c.ResolveAll(ctx, resource)
	if len(served) == 0 {
		return Resource{}, "", errors.Join(append(unserved, err)...)
	}
	return served[0].Resource, served[0].Kind, nil
}

// Served is a resource that the API server has.
type Served struct {
	Resource
	Kind       string
	Namespaced bool
}

// ResolveAll asks the API server once. unserved has an ErrNotServed for each resource that it lacks.
func (c *Client) ResolveAll(ctx context.Context, resources ...policy.Resource) (served []Served, unserved []error, err error) {
	mapper, err := c.mapper(ctx)
	if err != nil {
		return nil, nil, err
	}
	for _, resource := range resources {
		want := Resource{Group: resource.Group, Resource: resource.Name}
		// The mapper also takes a singular, or no group for any group. A webhook's rule takes neither.
		versions, _ := mapper.ResourcesFor(want)
		i := slices.IndexFunc(versions, func(r Resource) bool { return r.GroupResource() == want.GroupResource() })
		if i < 0 {
			unserved = append(unserved, fmt.Errorf("%w %q; write the plural and the group, as 'kubectl api-resources -o name' does",
				ErrNotServed, want.GroupResource()))
			continue
		}
		kind, err := mapper.KindFor(versions[i])
		if err != nil {
			return nil, nil, err
		}
		mapping, err := mapper.RESTMapping(kind.GroupKind(), kind.Version)
		if err != nil {
			return nil, nil, err
		}
		served = append(served, Served{versions[i], kind.Kind, mapping.Scope.Name() == meta.RESTScopeNameNamespace})
	}
	return served, unserved, nil
}

// Unversioned names a resource as the policy does.
func Unversioned(resource Resource) policy.Resource {
	return policy.Resource{Group: resource.Group, Name: resource.Resource}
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
