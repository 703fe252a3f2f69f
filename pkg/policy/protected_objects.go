package policy

import (
	"slices"

	"k8s.io/apimachinery/pkg/labels"

	"github.com/karmada-guard/karmada-guard/pkg/karmada"
	"github.com/karmada-guard/karmada-guard/pkg/match"
)

// ProtectedObjects is one entry of protection.objects. Names, Namespaces and Selector match anything while they are empty.
type ProtectedObjects struct {
	// Source says where the entry was written.
	Source string
	// Resources may have karmada.AnyNamespaced.
	Resources         []karmada.Resource
	Names, Namespaces match.Patterns
	Selector          labels.Selector
}

// HasWildcard is true for an entry with "*" among its resources.
func (e ProtectedObjects) HasWildcard() bool {
	return slices.Contains(e.Resources, karmada.AnyNamespaced)
}

// NamedResources leaves out the wildcard.
func (e ProtectedObjects) NamedResources() []karmada.Resource {
	return slices.DeleteFunc(slices.Clone(e.Resources), func(r karmada.Resource) bool { return r == karmada.AnyNamespaced })
}

// AppliesIn takes an empty namespace for a cluster-scoped object.
func (e ProtectedObjects) AppliesIn(namespace string) bool {
	return e.Namespaces.Empty() || namespace != "" && e.Namespaces.Matches(namespace)
}

// Selects tests all but the object's resource.
func (e ProtectedObjects) Selects(o *Object) bool {
	return (e.Names.Empty() || e.Names.Matches(o.Name)) && e.AppliesIn(o.Namespace) && e.Selector.Matches(labels.Set(o.Labels))
}

// Search asks for objects of several resources.
type Search struct {
	// Resources may have karmada.AnyNamespaced, which then leaves out those of Except.
	Resources, Except []karmada.Resource
	// Namespace is empty for all. With one, cluster-scoped resources are left out.
	Namespace string
	Selector  labels.Selector
	// Matches gets an object's kind and metadata.
	Matches func(karmada.Resource, *Object) bool
}

// Covers is true for a resource that the search looks at.
func (s Search) Covers(resource karmada.Resource, namespaced bool) bool {
	if slices.Contains(s.Resources, resource) {
		return namespaced || s.Namespace == ""
	}
	return namespaced && slices.Contains(s.Resources, karmada.AnyNamespaced) && !slices.Contains(s.Except, resource)
}
