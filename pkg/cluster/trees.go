package cluster

import (
	"context"
	"log/slog"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/karmada-guard/karmada-guard/pkg/decode"
	"github.com/karmada-guard/karmada-guard/pkg/internal/informer"
	"github.com/karmada-guard/karmada-guard/pkg/karmada"
	"github.com/karmada-guard/karmada-guard/pkg/policy"
)

// WatchTrees keeps the namespaces in the cache until ctx ends, where the lookups use them too.
func (c *Client) WatchTrees(ctx context.Context, log *slog.Logger, changed func()) *informer.Informer[*policy.Object] {
	c.Cache.Namespaces.Subscribe(ctx, log, func(string) { changed() })
	return c.Cache.Namespaces.Current()
}

// EachHierarchy visits what each namespace declares to HNC.
func (c *Client) EachHierarchy(ctx context.Context, visit func(namespace string, declared policy.Declaration)) error {
	_, err := informer.Each(ctx, c.Dynamic.Resource(karmada.Hierarchies.GVR()), "", func(hierarchy *unstructured.Unstructured) {
		// It has just been read from JSON.
		text, _ := hierarchy.MarshalJSON()
		declared, _ := decode.Hierarchy(text)
		visit(hierarchy.GetNamespace(), declared)
	})
	return err
}
