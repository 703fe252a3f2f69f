package policy

import (
	"slices"
	"strings"
)

var builtInCopiers = []*Copier{&accurate, &hnc}

// Copier is a controller that copies objects with their metadata.
type Copier struct {
	Name string
	// Rule is what its decisions count as. Path is the setting that names its users.
	Rule Rule
	Path string
	// Marker is on every copy, and Unless on what only looks like one. Selector narrows a list down to them.
	Marker, Unless Key
	Selector       string

	// These three are for a copier of Policy.Copiers. Keep holds the keys that it must find on its copies.
	Users     Patterns
	Resources []Resource
	Keep      KeyPatterns
	// SharedMarker, unless it is empty, is on whatever the copier writes, which may be someone else's object.
	// From such a write the guard removes only the keys that it adds.
	SharedMarker Key

	// The rest is for one that is built in. optIn is an annotation without which a source is not copied.
	settings func(*Policy) *Propagator
	optIn    string
	stall    *stall
	tree     *tree
}

// stall is for a copier that stops working if it finds certain keys removed.
type stall struct {
	split   func(p *Policy, copied *Object, updating bool, live Live) (safe, stalling []Edit, err error)
	explain func(copied *Object, e Edit) string
}

// Propagator is what the config says of Accurate or HNC.
type Propagator struct {
	Enabled bool
	// User is the controller's. Anyone can forge a marker, so only its writes count.
	User      string
	Resources []Resource
}

// EnabledCopiers returns those of the config, after those built in with their Users and Resources filled in.
func (p *Policy) EnabledCopiers() (enabled []*Copier) {
	for _, c := range builtInCopiers {
		if settings := c.settings(p); settings.Enabled {
			filled := *c
			filled.Users, filled.Resources = builtInPatterns(settings.User), settings.Resources
			enabled = append(enabled, &filled)
		}
	}
	return append(enabled, p.Copiers...)
}

// KeepsTree is true for a copier that also passes keys down a tree of namespaces.
func (c *Copier) KeepsTree() bool { return c.tree != nil }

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

// impersonation leaves out a name with a star, for which RBAC could only grant every name.
func impersonation(user string) []Right {
	resource := Resource{Name: "users"}
	if strings.HasPrefix(user, ServiceAccountPrefix) {
		resource, user = serviceAccounts, user[strings.LastIndex(user, ":")+1:]
	}
	rights := may(true, serviceAccounts, "list")
	if user != "" && !strings.Contains(user, "*") {
		rights = append(rights, Right{Resource: resource, Name: user, Verbs: []string{"impersonate"}})
	}
	return rights
}
