package controller

import (
	"context"
	"log/slog"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/tools/cache"

	"github.com/karmada-guard/karmada-guard/pkg/cluster"
	"github.com/karmada-guard/karmada-guard/pkg/decode"
	"github.com/karmada-guard/karmada-guard/pkg/karmada"
	"github.com/karmada-guard/karmada-guard/pkg/policy"
	"github.com/karmada-guard/karmada-guard/pkg/rules"
	"github.com/karmada-guard/karmada-guard/pkg/watch"
)

// bindingCache holds the bindings that may have the guard's entry, and those that pass a setting on to their dependencies.
// Of any other binding it keeps only the key.
type bindingCache struct {
	namespaced, clusterScoped *watch.Informer[*policy.Object]
}

func newBindingCache(client *cluster.Client) *bindingCache {
	informer := func(what string, resource karmada.Resource) *watch.Informer[*policy.Object] {
		return watch.NewInformer(what, client.Dynamic.Resource(resource.GVR()), "", summariseBinding)
	}
	return &bindingCache{
		namespaced:    informer("Karmada's ResourceBindings", karmada.ResourceBindings).IndexBy(inheritsFromKeys),
		clusterScoped: informer("Karmada's ClusterResourceBindings", karmada.ClusterResourceBindings),
	}
}

func summariseBinding(stored *unstructured.Unstructured) *policy.Object {
	text := func(path ...string) string {
		value, _, _ := unstructured.NestedString(stored.Object, append([]string{"spec"}, path...)...)
		return value
	}
	summary := &policy.Object{Namespace: stored.GetNamespace(), Name: stored.GetName()}
	kind := schema.FromAPIVersionAndKind(text("resource", "apiVersion"), text("resource", "kind")).GroupKind()
	if !rules.MayBeData(kind) {
		preserved, _, _ := unstructured.NestedBool(stored.Object, "spec", "preserveResourcesOnDeletion")
		summary.Binding = &karmada.Binding{Preserved: preserved, ConflictResolution: text("conflictResolution")}
		if !hasInheritable(summary.Binding) {
			return nil
		}
		return summary
	}

	body, _ := stored.MarshalJSON() // It was read from JSON.
	whole, err := decode.Object(body)
	if err != nil || whole.Binding == nil || whole.Terminating {
		return nil
	}
	summary.Binding, summary.Annotations = whole.Binding, map[string]string{}
	for _, key := range []string{policy.UnlockAnnotation, rules.KeptSinceAnnotation} {
		if value, found := whole.Annotations[key]; found {
			summary.Annotations[key] = value
		}
	}
	return summary
}

// subscribe calls enqueue with the key of each binding that may need a patch, and with "" after a list.
func (c *bindingCache) subscribe(ctx context.Context, log *slog.Logger, enqueue func(key string)) {
	changed := func(key string) {
		if key == "" || c.get(key) != nil {
			enqueue(key)
		}
		// A dependency does not change when the binding that requires it drops a setting.
		if c.namespaced.Count(key) > 0 {
			enqueue("")
		}
	}
	c.namespaced.Subscribe(ctx, log, changed)
	c.clusterScoped.Subscribe(ctx, log, changed)
}

func (c *bindingCache) listed() bool { return c.namespaced.Listed() && c.clusterScoped.Listed() }

// get returns nil unless the binding may have the guard's entry.
func (c *bindingCache) get(key string) *policy.Object {
	informer := c.clusterScoped
	if strings.Contains(key, "/") {
		informer = c.namespaced
	}
	if binding := informer.Get(key); mayBeData(binding) {
		return binding
	}
	return nil
}

func (c *bindingCache) data() []*policy.Object {
	all := append(c.namespaced.Items(), c.clusterScoped.Items()...)
	return slices.DeleteFunc(all, func(binding *policy.Object) bool { return !mayBeData(binding) })
}

func mayBeData(binding *policy.Object) bool {
	return binding != nil && rules.MayBeData(binding.Binding.TemplateKind())
}

func (c *bindingCache) hasNoEntry() bool {
	return c.listed() && !slices.ContainsFunc(c.data(), func(binding *policy.Object) bool { return binding.Binding.Own != nil })
}

func inheritsFromKeys(dependency *policy.Object) (keys []string) {
	for _, at := range inheritsFrom(dependency) {
		keys = append(keys, keyOf(at))
	}
	return keys
}

func keyOf(at karmada.Reference) string { return cache.NewObjectName(at.Namespace, at.Name).String() }
