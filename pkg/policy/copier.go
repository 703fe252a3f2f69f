package policy

import (
	"slices"
)

var copiers = []*Copier{&accurate, &hnc}

// Copier is a controller that copies objects with their metadata. It is also a row of the rules.
type Copier struct {
	Name string
	Rule Rule
	// Marker is on every copy. Selector is a label selector that narrows a list down to them.
	Marker   Key
	Selector string

	// needed are the keys that the controller must find on its copies.
	needed Patterns
	// settings gives its user and its resources.
	settings func(*Policy) *Propagator

	// The rest is optional. optIn is an annotation without which a source is not copied.
	optIn string
	stall *stall
	tree  *tree
}

// stall is for a copier that stops working if it finds certain keys removed.
type stall struct {
	split   func(p *Policy, copied *Object, updating bool, live Live) (safe, stalling []Edit, err error)
	explain func(copied *Object, e Edit) string
}

// Propagator is what the config says of one copier.
type Propagator struct {
	Enabled bool
	// User is the controller's. Anyone can forge a marker, so only its writes count.
	User      string
	Resources []Resource
}

// EnabledCopiers yields each with its settings.
func (p *Policy) EnabledCopiers(yield func(*Copier, *Propagator) bool) {
	for _, c := range copiers {
		if c.settings(p).Enabled && !yield(c, c.settings(p)) {
			return
		}
	}
}

// AsCopy is the write with which a propagator would copy an object.
type AsCopy struct {
	Propagator string
	Request
}

// Copies returns the writes that would follow from the creation of a source object.
func (p *Policy) Copies(resource Resource, source *Object) []AsCopy {
	var copies []AsCopy
	skipped := resource == NamespaceResource && p.StaysHome(source)
	if p.Site == ControlPlane && resource != WorkResource && !skipped {
		copies = append(copies, AsCopy{"Karmada", Request{Operation: Create, Resource: WorkResource, Object: &Object{Manifests: []Object{*source}}}})
	}
	for c, settings := range p.EnabledCopiers {
		if slices.Contains(settings.Resources, resource) && (c.optIn == "" || source.Annotations[c.optIn] != "") {
			copied := source.Edited([]Edit{{Manifest: Itself, Field: c.Marker.Field, Key: c.Marker.Name, Value: source.Namespace}})
			copies = append(copies, AsCopy{c.Name, Request{Operation: Create, Resource: resource, User: settings.User, Object: copied}})
		}
	}
	return copies
}
