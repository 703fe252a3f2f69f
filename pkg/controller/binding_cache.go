package controller

import (
	"context"
	"fmt"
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

// BindingCache holds the bindings that may have the guard's entry, those whose placement is kept, those that pass a setting
// on to their dependencies, and those whose deletion Karmada may skip. Of any other binding it keeps only the key and the risk.
type BindingCache struct {
	namespaced, clusterScoped *watch.Informer[cachedBinding]
}

type cachedBinding struct {
	// object is nil unless a controller acts on the binding.
	object *policy.Object
	risk   *bindingRisk
}

// NewBindingCache watches nothing until a controller subscribes.
func NewBindingCache(client *cluster.Client) *BindingCache {
	informer := func(what string, resource karmada.Resource) *watch.Informer[cachedBinding] {
		return watch.NewInformer(what, client.Dynamic.Resource(resource.GVR()), "", summariseBinding)
	}
	return &BindingCache{
		namespaced:    informer("Karmada's ResourceBindings", karmada.ResourceBindings).IndexBy(inheritsFromKeys),
		clusterScoped: informer("Karmada's ClusterResourceBindings", karmada.ClusterResourceBindings),
	}
}

func summariseBinding(stored *unstructured.Unstructured) cachedBinding {
	text := func(path ...string) string {
		value, _, _ := unstructured.NestedString(stored.Object, append([]string{"spec"}, path...)...)
		return value
	}
	kind := schema.FromAPIVersionAndKind(text("resource", "apiVersion"), text("resource", "kind")).GroupKind()
	summary := &policy.Object{Namespace: stored.GetNamespace(), Name: stored.GetName()}
	if mayBeSkipped(stored) {
		summary.Terminating, summary.ResourceVersion, summary.Binding = true, stored.GetResourceVersion(), &karmada.Binding{}
		return cachedBinding{object: summary}
	}
	var risk *bindingRisk
	if rules.MayBeData(kind) || mayBeAtRisk(stored) {
		body, _ := stored.MarshalJSON() // It was read from JSON.
		whole, err := decode.Object(body)
		if err != nil || whole.Binding == nil || whole.Terminating {
			return cachedBinding{}
		}
		switch risk = riskOf(whole); {
		case rules.IsPlacementKept(whole):
			return cachedBinding{whole, risk}
		case rules.MayBeData(kind):
			summary.Binding, summary.Annotations = whole.Binding, dataAnnotations(whole)
			summary.Binding.Status = karmada.BindingStatus{}
			return cachedBinding{summary, risk}
		}
	}
	preserved, _, _ := unstructured.NestedBool(stored.Object, "spec", "preserveResourcesOnDeletion")
	summary.Binding = &karmada.Binding{Preserved: preserved, ConflictResolution: text("conflictResolution")}
	if !hasInheritable(summary.Binding) {
		return cachedBinding{risk: risk}
	}
	return cachedBinding{summary, risk}
}

// mayBeAtRisk spares most bindings a second decoding.
func mayBeAtRisk(stored *unstructured.Unstructured) bool {
	applied, isAnnotated, _ := unstructured.NestedString(stored.Object, "metadata", "annotations", karmada.AppliedPlacementAnnotation)
	conditions, _, _ := unstructured.NestedFieldNoCopy(stored.Object, "status", "conditions")
	return isAnnotated && applied == "" || strings.Contains(fmt.Sprint(conditions), "status:False")
}

func dataAnnotations(binding *policy.Object) map[string]string {
	annotations := map[string]string{}
	for _, key := range []string{policy.UnlockAnnotation, rules.KeptSinceAnnotation} {
		if value, found := binding.Annotations[key]; found {
			annotations[key] = value
		}
	}
	return annotations
}

// subscribe calls changed with the key of each binding that changes, and with "" after a list.
func (c *BindingCache) subscribe(ctx context.Context, log *slog.Logger, changed func(key string)) {
	c.namespaced.Subscribe(ctx, log, changed)
	c.clusterScoped.Subscribe(ctx, log, changed)
}

func (c *BindingCache) listed() bool { return c.namespaced.Listed() && c.clusterScoped.Listed() }

func (c *BindingCache) informerFor(key string) *watch.Informer[cachedBinding] {
	if strings.Contains(key, "/") {
		return c.namespaced
	}
	return c.clusterScoped
}

// get returns nil unless the binding is wanted.
func (c *BindingCache) get(key string, isWanted func(*policy.Object) bool) *policy.Object {
	if binding := c.informerFor(key).Get(key).object; binding != nil && isWanted(binding) {
		return binding
	}
	return nil
}

func (c *BindingCache) items() []cachedBinding {
	return append(c.namespaced.Items(), c.clusterScoped.Items()...)
}

func (c *BindingCache) all(isWanted func(*policy.Object) bool) (wanted []*policy.Object) {
	for _, item := range c.items() {
		if item.object != nil && isWanted(item.object) {
			wanted = append(wanted, item.object)
		}
	}
	return wanted
}

func mayBeData(binding *policy.Object) bool {
	return rules.MayBeData(binding.Binding.TemplateKind())
}

func (c *BindingCache) hasNoEntry() bool {
	return c.listed() && !slices.ContainsFunc(c.all(mayBeData), func(binding *policy.Object) bool { return binding.Binding.Own != nil })
}

func inheritsFromKeys(dependency cachedBinding) (keys []string) {
	for _, at := range inheritsFrom(dependency.object) {
		keys = append(keys, keyOf(at))
	}
	return keys
}

func keyOf(at karmada.Reference) string { return cache.NewObjectName(at.Namespace, at.Name).String() }
