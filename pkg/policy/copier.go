package policy

import (
	"slices"

	"github.com/karmada-guard/karmada-guard/pkg/karmada"
	"github.com/karmada-guard/karmada-guard/pkg/match"
)

// Copier is a controller that copies objects with their metadata.
type Copier struct {
	Name string
	// Rule is what its decisions count as. Path is the setting that names its users.
	Rule Rule
	Path string
	// Users are the controller's. Anyone can forge a marker, so only their writes count.
	Users     match.Patterns
	Resources []karmada.Resource
	// Marker is on every copy, and Unless on what only looks like one. Selector narrows a list down to them.
	Marker, Unless Key
	Selector       string
	// SharedMarker, unless it is empty, is on whatever the copier writes, which may be someone else's object.
	// From such a write the guard removes only the keys that it adds.
	SharedMarker Key
	// Keep holds the keys that it must find on its copies.
	Keep KeyPatterns
	// OptIn, unless it is empty, is an annotation without which a source is not copied.
	OptIn string
	// Tree is nil unless it also passes keys down a tree of namespaces.
	Tree *Tree
}

// Copier returns the one whose decisions count for that rule, or nil if it is not enabled.
func (p *Policy) Copier(rule Rule) *Copier {
	for _, c := range p.Copiers {
		if c.Rule == rule {
			return c
		}
	}
	return nil
}

// IsCopy goes by the object alone. A write is a copy only if it also comes from the copier's user.
func (c *Copier) IsCopy(o *Object) bool {
	return o.Has(c.Marker.Field, c.Marker.Name) && (c.Unless.Name == "" || !o.Has(c.Unless.Field, c.Unless.Name))
}

// Excluded returns a removal for each excluded key of a copy that the copier can do without.
func (c *Copier) Excluded(p *Policy, copied *Object) []Edit {
	return slices.DeleteFunc(p.ExcludedOnCopy(copied), func(e Edit) bool { return c.Keep.For(e.Field).Matches(e.Key) })
}

// ServiceAccountPrefix begins the name of every ServiceAccount's user.
const ServiceAccountPrefix = "system:serviceaccount:"
