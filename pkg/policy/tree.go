package policy

import (
	"cmp"
	"maps"
	"slices"

	"github.com/karmada-guard/karmada-guard/pkg/karmada"
)

// Tree is what a copier adds if it also keeps a tree of namespaces.
type Tree struct {
	// Parent is on each sub-namespace, and deleting its Anchor, which is in the parent, deletes it.
	Parent Key
	Anchor karmada.Resource
	// LabelBelow returns a label that every sub-namespace below that one has.
	LabelBelow func(ancestor string) string

	// Declaration is the object in which a namespace sets keys for itself.
	Declaration karmada.Resource
	// OptOut, if it is set, begins the annotations that list further keys not to pass down.
	OptOut string
	// Manages tells from a stored namespace whether the controller passes keys down to it.
	Manages func(namespace *Object) bool
	// Inherited returns the edits that undo an inheritance. A namespace that is new, or already stored, has no old version.
	Inherited func(p *Policy, namespace, old *Object, lookups Lookups) ([]Edit, error)
}

// TreeControllers yields the copiers that keep a tree.
func (p *Policy) TreeControllers(yield func(*Copier) bool) {
	for _, c := range p.Copiers {
		if c.Tree != nil && !yield(c) {
			return
		}
	}
}

// HasTrees is true if a controller of namespace trees is enabled.
func (p *Policy) HasTrees() bool {
	return slices.ContainsFunc(p.Copiers, func(c *Copier) bool { return c.Tree != nil })
}

// Parent returns the namespace in which this one was created as a sub-namespace, or "".
// Deleting the parent deletes it too. A child that HNC merely adopted has no such tie.
func (p *Policy) Parent(namespace *Object) (parent string) {
	for c := range p.TreeControllers {
		parent = cmp.Or(parent, namespace.Keys(c.Tree.Parent.Field)[c.Tree.Parent.Name])
	}
	return parent
}

// Trees holds what match conditions cannot tell from one namespace alone.
type Trees struct {
	// Inherited gives the role of each namespace that has it only from an ancestor.
	Inherited map[string]Role `json:"inherited,omitempty"`
	// Cascading lists the ancestors of managed or protected sub-namespaces.
	Cascading []string `json:"cascading,omitempty"`
	// ByLabel lists the sub-namespaces that are managed for a label, which their anchors do not show.
	ByLabel []string `json:"byLabel,omitempty"`
}

// TreesOf works out the Trees from every namespace, by name.
func (p *Policy) TreesOf(namespaces map[string]*Object) Trees {
	var trees Trees
	state, cascading := State{Namespaces: namespaces, Discovered: p.Discovered}, map[string]bool{}
	for name, namespace := range namespaces {
		if p.Parent(namespace) == "" {
			continue
		}
		s, _ := p.ResolveRole(namespace, state) // A State never fails.
		if s.Ancestor != "" {
			if trees.Inherited == nil {
				trees.Inherited = map[string]Role{}
			}
			trees.Inherited[name] = s.Role
		}
		if s.Cause == causeLabel {
			trees.ByLabel = append(trees.ByLabel, name)
		}
		_, protected := p.Protects(namespace)
		for above := p.Parent(namespace); (s.Role != "" || protected) && above != "" && !cascading[above]; {
			cascading[above] = true
			above = p.Parent(cmp.Or(namespaces[above], &Object{}))
		}
	}
	slices.Sort(trees.ByLabel)
	trees.Cascading = slices.Sorted(maps.Keys(cascading))
	return trees
}

// WithTreesOf returns a copy of the policy that knows those namespaces' Trees.
func (p *Policy) WithTreesOf(namespaces map[string]*Object) *Policy {
	next := *p
	next.Discovered.Trees = p.TreesOf(namespaces)
	return &next
}
