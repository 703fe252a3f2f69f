package policy

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/karmada-guard/karmada-guard/pkg/internal/cel"
)

// tree is what a copier adds if it also keeps a tree of namespaces.
type tree struct {
	// parent is on each sub-namespace, and deleting its anchor, which is in the parent, deletes it.
	parent Key
	anchor Resource
	// labelBelow returns a label that every sub-namespace below that one has.
	labelBelow func(ancestor string) string

	// declaration is the object in which a namespace sets keys for itself.
	declaration Resource
	// optOut, if it is set, begins the annotations that list further keys not to pass down.
	optOut string
	// manages tells from a stored namespace whether the controller passes keys down to it.
	manages func(namespace *Object) bool
	// inherited is given no old version of a namespace that is new, or already stored.
	inherited func(p *Policy, namespace, old *Object, live Live) ([]Edit, error)
}

// treeControllers yields the enabled copiers that keep a tree.
func (p *Policy) treeControllers(yield func(*Copier) bool) {
	for _, c := range builtInCopiers {
		if c.tree != nil && c.settings(p).Enabled && !yield(c) {
			return
		}
	}
}

// forTrees gathers something from each of them.
func forTrees[T any](of func(*Copier, *Policy) []T) func(*Policy) []T {
	return func(p *Policy) (all []T) {
		for c := range p.treeControllers {
			all = append(all, of(c, p)...)
		}
		return all
	}
}

// HasTrees is true if a controller of namespace trees is enabled.
func (p *Policy) HasTrees() bool { return p.Accurate.Enabled || p.HNC.Enabled }

// Parent returns the namespace in which this one was created as a sub-namespace, or "".
// Deleting the parent deletes it too. A child that HNC merely adopted has no such tie.
func (p *Policy) Parent(namespace *Object) (parent string) {
	for c := range p.treeControllers {
		parent = cmp.Or(parent, namespace.Keys(c.tree.parent.Field)[c.tree.parent.Name])
	}
	return parent
}

// parentExpression is Parent in CEL.
func (p *Policy) parentExpression(object string) (expression string) {
	for c := range p.treeControllers {
		next := fmt.Sprintf(`%s.metadata.?%s[?%s].orValue("")`, object, c.tree.parent.Field, cel.Quote(c.tree.parent.Name))
		if expression != "" {
			next = fmt.Sprintf(`(%s != "" ? %s : %s)`, expression, expression, next)
		}
		expression = next
	}
	return expression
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
		s, _ := p.resolveRole(namespace, state) // A State never fails.
		if s.ancestor != "" {
			if trees.Inherited == nil {
				trees.Inherited = map[string]Role{}
			}
			trees.Inherited[name] = s.role
		}
		if s.cause == causeLabel {
			trees.ByLabel = append(trees.ByLabel, name)
		}
		_, protected := p.Protects(namespace)
		for above := p.Parent(namespace); (s.role != "" || protected) && above != "" && !cascading[above]; {
			cascading[above] = true
			above = p.Parent(cmp.Or(namespaces[above], &Object{}))
		}
	}
	slices.Sort(trees.ByLabel)
	trees.Cascading = sortedKeys(cascading)
	return trees
}

// WithTreesOf returns a copy of the policy that knows those namespaces' Trees.
func (p *Policy) WithTreesOf(namespaces map[string]*Object) *Policy {
	next := *p
	next.Discovered.Trees = p.TreesOf(namespaces)
	return &next
}

// descendants returns the namespaces that would be deleted along with this one, nearest first.
func (p *Policy) descendants(name string, live Live) ([]*Object, error) {
	children := map[string][]*Object{}
	for c := range p.treeControllers {
		// Otherwise deleting a leaf would list every sub-namespace of Accurate's.
		if c.stall != nil {
			if found, known := hasChildren(live, c.tree.parent.Name, name); known && !found {
				continue
			}
		}
		candidates, err := live.Labelled(c.tree.labelBelow(name), "")
		if err != nil {
			return nil, err
		}
		for _, candidate := range candidates {
			children[p.Parent(candidate)] = append(children[p.Parent(candidate)], candidate)
		}
	}
	found := []*Object{{Name: name}}
	for i := 0; i < len(found); i++ {
		below := children[found[i].Name]
		delete(children, found[i].Name)
		slices.SortFunc(below, func(a, b *Object) int { return cmp.Compare(a.Name, b.Name) })
		found = append(found, below...)
	}
	return found[1:], nil
}
