package cluster

import (
	"context"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/karmada-guard/karmada-guard/pkg/decode"
	"github.com/karmada-guard/karmada-guard/pkg/internal/informer"
	"github.com/karmada-guard/karmada-guard/pkg/policy"
)

var (
	// SubNamespaces is Accurate's resource for sub-namespaces.
	SubNamespaces = Resource{Group: policy.SubNamespaceResource.Group, Version: "v2", Resource: policy.SubNamespaceResource.Name}
	// Anchors is HNC's.
	Anchors = Resource{Group: policy.AnchorResource.Group, Version: "v1alpha2", Resource: policy.AnchorResource.Name}

	hierarchies = Anchors.GroupVersion().WithResource("hierarchyconfigurations")
)

func (l *lookups) Labelled(key, value string) ([]*policy.Object, error) {
	selector := key
	if value != "" {
		selector = labels.Set{key: value}.String()
	}
	list, err := l.list(Namespaces, "", selector)
	found := make([]*policy.Object, len(list))
	for i := range list {
		found[i] = namespaceObject(&list[i])
		// The walk up from each of them would otherwise ask for its parents one by one.
		l.answers[question{resource: Namespaces, name: found[i].Name}] = &list[i]
	}
	return found, err
}

func (l *lookups) SubNamespace(parent, name string) (policy.Declaration, error) {
	return read(l, SubNamespaces, parent, name, decode.SubNamespace)
}

func (l *lookups) Hierarchy(namespace string) (policy.Declaration, error) {
	return read(l, hierarchies, namespace, "hierarchy", decode.Hierarchy)
}

// EachHierarchy visits what each namespace declares to HNC.
func (c *Client) EachHierarchy(ctx context.Context, visit func(namespace string, declared policy.Declaration)) error {
	_, err := informer.Each(ctx, c.Dynamic.Resource(hierarchies), "", func(hierarchy *unstructured.Unstructured) {
		// It has just been read from JSON.
		text, _ := hierarchy.MarshalJSON()
		declared, _ := decode.Hierarchy(text)
		visit(hierarchy.GetNamespace(), declared)
	})
	return err
}
