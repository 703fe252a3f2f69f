package cluster

import (
	"context"
	"log/slog"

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

// WatchTrees keeps the namespaces in the cache until ctx ends, where the lookups use them too.
func (c *Client) WatchTrees(ctx context.Context, log *slog.Logger, changed func()) *informer.Informer[*policy.Object] {
	c.Cache.Namespaces.Subscribe(ctx, log, func(string) { changed() })
	return c.Cache.Namespaces.Current()
}

// HasChildren implements policy.ChildIndex. The API server reads every namespace to select some by label.
func (l *lookups) HasChildren(label, name string) (found, known bool) {
	namespaces := l.client.Cache.Namespaces.Current()
	if namespaces.Err() != nil {
		return false, false
	}
	if namespaces.Count(label+"="+name) > 0 {
		return true, true
	}
	// The informer may be a moment behind. What comes before a child is read afresh.
	if label == policy.AccurateTemplate {
		namespace, _ := l.Namespace(name)
		return false, namespace != nil && namespace.Labels[policy.AccurateType] != "template"
	}
	hasAnchors, err := l.hasAny(SubNamespaces, name)
	return false, err == nil && !hasAnchors
}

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
