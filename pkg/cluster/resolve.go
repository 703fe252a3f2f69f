package cluster

import (
	"context"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/restmapper"

	"github.com/karmada-guard/karmada-guard/pkg/karmada"
)

// Served is a resource that the API server has.
type Served struct {
	karmada.Resource
	Version, Kind string
	Namespaced    bool
}

// APIVersion is that of its objects.
func (s Served) APIVersion() string {
	return schema.GroupVersion{Group: s.Group, Version: s.Version}.String()
}

// Resolve asks the API server once. unserved has an error for each resource that it lacks.
func (c *Client) Resolve(ctx context.Context, resources ...karmada.Resource) (served []Served, unserved []error, err error) {
	mapper, err := c.mapper(ctx)
	if err != nil {
		return nil, nil, err
	}
	for _, resource := range resources {
		want := resource.GVR().GroupResource()
		// The mapper also takes a singular, or no group for any group. A webhook's rule takes neither.
		versions, _ := mapper.ResourcesFor(want.WithVersion(""))
		i := slices.IndexFunc(versions, func(r schema.GroupVersionResource) bool { return r.GroupResource() == want })
		if i < 0 {
			unserved = append(unserved, fmt.Errorf(
				"the API server has no resource %q; write the plural and the group, as 'kubectl api-resources -o name' does", resource))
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
		served = append(served, Served{resource, kind.Version, kind.Kind, isNamespaced(mapping)})
	}
	return served, unserved, nil
}

// ResolveKinds returns the preferred resource for each of the kinds that is served.
func (c *Client) ResolveKinds(ctx context.Context, kinds []schema.GroupKind) (map[schema.GroupKind]Served, error) {
	mapper, err := c.mapper(ctx)
	if err != nil {
		return nil, err
	}
	served := map[schema.GroupKind]Served{}
	for _, kind := range kinds {
		if mapping, err := mapper.RESTMapping(kind); err == nil {
			resource := karmada.Resource{Group: kind.Group, Name: mapping.Resource.Resource}
			served[kind] = Served{resource, mapping.Resource.Version, kind.Kind, isNamespaced(mapping)}
		}
	}
	return served, nil
}

func isNamespaced(mapping *meta.RESTMapping) bool {
	return mapping.Scope.Name() == meta.RESTScopeNameNamespace
}

func (c *Client) mapper(ctx context.Context) (meta.RESTMapper, error) {
	groups, err := c.apiGroups(ctx)
	return restmapper.NewDiscoveryRESTMapper(groups), err
}

func (c *Client) apiGroups(ctx context.Context) ([]*restmapper.APIGroupResources, error) {
	ctx, cancel := context.WithTimeout(ctx, RequestTimeout)
	defer cancel()
	return restmapper.GetAPIGroupResourcesWithContext(ctx, c.discovery)
}
