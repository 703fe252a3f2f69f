package policy

import (
	"cmp"
	"slices"
)

// maxDepth ends the walk up a tree whose labels form a cycle.
const maxDepth = 64

const causeParent = "inherited from its parent"

// Parent returns the namespace in which this one was created as a sub-namespace, or "".
// Deleting the parent deletes it too. A child that HNC merely adopted has no such tie.
func (p *Policy) Parent(namespace *Object) string {
	var accurate, hnc string
	if p.Accurate.Enabled {
		accurate = namespace.Labels[AccurateParent]
	}
	if p.HNC.Enabled {
		hnc = namespace.Annotations[HNCParent]
	}
	return cmp.Or(accurate, hnc)
}

// Trees holds what match conditions cannot tell from one namespace alone.
type Trees struct {
	// Inherited gives the role of each namespace that has it only from an ancestor.
	Inherited map[string]Role `json:"inherited,omitempty"`
	// Cascading lists the ancestors of managed sub-namespaces.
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
		s, _ := p.liveRole(namespace, state) // A State never fails.
		if s.ancestor != "" {
			if trees.Inherited == nil {
				trees.Inherited = map[string]Role{}
			}
			trees.Inherited[name] = s.role
		}
		if s.cause == causeLabel {
			trees.ByLabel = append(trees.ByLabel, name)
		}
		for above := p.Parent(namespace); s.role != "" && above != "" && !cascading[above]; {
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

// standing is a namespace's role, and how it came by it.
type standing struct {
	role  Role
	cause string
	// ancestor is set if the role is inherited, and names the namespace that has it in its own right.
	ancestor string
}

// liveRole is Role for a request. It walks up the tree itself, since a
// sub-namespace is created before anything can have listed it.
func (p *Policy) liveRole(namespace *Object, live Live) (standing, error) {
	role, cause, err := p.ownLiveRole(namespace, live)
	if role != "" || err != nil {
		return standing{role: role, cause: cause}, err
	}
	for range maxDepth {
		parent := p.Parent(namespace)
		if parent == "" || p.ignores(namespace.nameOrPrefix()) {
			break
		}
		if role, _ = p.roleAmong(p.Discovered, &Object{Name: parent}); role == "" {
			if namespace, err = live.Namespace(parent); namespace == nil || err != nil {
				return standing{}, err
			}
			role, _, err = p.ownLiveRole(namespace, live)
		}
		if role != "" || err != nil {
			return standing{role: role, cause: causeParent, ancestor: parent}, err
		}
	}
	return standing{}, nil
}

// descendants returns the namespaces that would be deleted along with this one, nearest first.
func (p *Policy) descendants(name string, live Live) ([]*Object, error) {
	children := map[string][]*Object{}
	for label, enabled := range map[string]bool{AccurateParent: p.Accurate.Enabled, name + hncDepthSuffix: p.HNC.Enabled} {
		if !enabled {
			continue
		}
		candidates, err := live.Labelled(label, "")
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

func (p *Policy) deletesAnchor(r Request) bool {
	return r.Operation == Delete && (p.Accurate.Enabled && r.Resource == SubNamespaceResource || p.HNC.Enabled && r.Resource == AnchorResource)
}
