package policy

import (
	"maps"
	"slices"
)

// Propagator is a controller that copies objects down a tree of namespaces.
type Propagator struct {
	Enabled bool
	// User is the controller's. Anyone can forge a marker, so only its writes count.
	User      string
	Resources []Resource
}

func (g *Propagator) wrote(r Request) bool {
	return g.Enabled && r.User == g.User && r.Operation != Delete && r.Subresource == ""
}

func (g *Propagator) copies(resource Resource) bool {
	return g.Enabled && slices.Contains(g.Resources, resource)
}

// HasTrees is true if a controller of namespace trees is enabled.
func (p *Policy) HasTrees() bool { return p.Accurate.Enabled || p.HNC.Enabled }

// AsCopy is the write with which a propagator would copy an object.
type AsCopy struct {
	Propagator string
	Request
}

// Copies returns the writes that would follow from the creation of a source object.
func (p *Policy) Copies(resource Resource, source *Object) []AsCopy {
	var copies []AsCopy
	add := func(name string, g *Propagator, field Field, marker string) {
		copied := source.Edited([]Edit{{Manifest: Itself, Field: field, Key: marker, Value: source.Namespace}})
		copies = append(copies, AsCopy{name, Request{Operation: Create, Resource: resource, User: g.User, Object: copied}})
	}
	staysHome := resource == NamespaceResource && p.StaysHome(source)
	if p.Site == ControlPlane && resource != WorkResource && !staysHome {
		copies = append(copies, AsCopy{"Karmada", Request{Operation: Create, Resource: WorkResource, Object: &Object{Manifests: []Object{*source}}}})
	}
	if p.Accurate.copies(resource) && source.Annotations[AccurateMode] != "" {
		add("Accurate", &p.Accurate, Annotations, AccurateMarker)
	}
	if p.HNC.copies(resource) {
		add("HNC", &p.HNC, Labels, HNCMarker)
	}
	return copies
}

// ExcludedOnCopy returns a removal for each excluded key of one of Accurate's or HNC's copies.
func (p *Policy) ExcludedOnCopy(copied *Object) []Edit {
	if copied.Terminating {
		return nil
	}
	return p.Exclusions.appendRemovals(nil, copied, Itself)
}

func (p *Policy) stripCopy(r Request, removals []Edit) Decision {
	if p.Exclusions.Action != Strip {
		return Decision{}
	}
	return edited(r.Object, removals)
}

func (p *Policy) judgeCopy(r Request, removals []Edit) Decision {
	return p.Exclusions.judge(r.Object, removals, func(e Edit) bool { return r.Old != nil && r.Old.Has(e.Field, e.Key) })
}

// Declaration holds the keys that a namespace has set for itself, through its controller.
type Declaration struct {
	Labels, Annotations map[string]string
}

func (d Declaration) keys(f Field) map[string]string {
	if f == Labels {
		return d.Labels
	}
	return d.Annotations
}

func sortedKeys[V any](m map[string]V) []string {
	if len(m) == 0 {
		return nil
	}
	return slices.Sorted(maps.Keys(m))
}
