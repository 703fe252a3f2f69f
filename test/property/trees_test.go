package property

import (
	"cmp"
	"maps"

	"github.com/karmada-guard/karmada-guard/pkg/karmada"
	"github.com/karmada-guard/karmada-guard/pkg/match"
	"github.com/karmada-guard/karmada-guard/pkg/policy"
	"github.com/karmada-guard/karmada-guard/pkg/rules"
)

const (
	accurateUser = `accurate"\`
	hncUser      = "system:serviceaccount:hnc-system:default"
)

var copied = karmada.Resource{Group: "example.com", Name: "widgets"}

func enabled(row policy.Copier, user string, resources ...karmada.Resource) *policy.Copier {
	row.Users, row.Resources = match.BuiltIn(user), resources
	return &row
}

// plantTrees enables the controllers at random, and gives the namespaces parents, cycles included.
func (g generator) plantTrees(p *policy.Policy, state *policy.State) {
	var controllers []*policy.Copier
	if g.oneIn(2) {
		controllers = append(controllers, enabled(rules.Accurate, pick(g, accurateUser, `accur*"\`), copied))
	}
	if g.oneIn(2) {
		controllers = append(controllers, enabled(rules.HNC, pick(g, hncUser, hncUser, "*"), copied))
	}
	p.Copiers = append(controllers, p.Copiers...)
	p.NotInherited = policy.KeyPatterns{Labels: g.patterns(keyPool, 2), Annotations: g.patterns(keyPool, 2)}
	for _, name := range namePool {
		namespace := state.Namespaces[name]
		switch g.IntN(4) {
		case 0:
			namespace.Labels[rules.AccurateParent] = pick(g, namePool...)
		case 1:
			namespace.Annotations[rules.HNCParent] = pick(g, namePool...)
			for _, ancestor := range namePool {
				namespace.Labels[ancestor+".tree.hnc.x-k8s.io/depth"] = "1"
			}
		}
		state.Declarations[name] = policy.Declaration{Labels: map[string]string{pick(g, keyPool...): "own"}, Annotations: map[string]string{pick(g, keyPool...): "own"}}
	}
	p.Discovered.Trees = p.TreesOf(state.Namespaces)
}

// asStored gives a namespace the place in the tree that it has in the state.
func asStored(namespace loose, stored *policy.Object) {
	for _, field := range policy.Fields {
		keys := subMap(namespace["metadata"].(loose), string(field))
		for _, key := range []string{rules.AccurateParent, rules.HNCParent, karmada.SystemLabel, karmada.CopyLabel} {
			if delete(keys, key); stored.Has(field, key) {
				keys[key] = stored.Keys(field)[key]
			}
		}
	}
}

func subMap(parent loose, key string) loose {
	if _, isMap := parent[key].(loose); !isMap {
		parent[key] = loose{}
	}
	return parent[key].(loose)
}

// writtenByController adds keys to an object's metadata, and Accurate's claim to some of them.
func (g generator) writtenByController(metadata loose) {
	owned := loose{}
	for _, field := range policy.Fields {
		for range g.IntN(4) {
			key := pick(g, keyPool...)
			if subMap(metadata, string(field))[key] = "value"; !g.oneIn(3) {
				subMap(owned, "f:"+string(field))["f:"+key] = loose{}
			}
		}
	}
	if g.oneIn(2) {
		subMap(metadata, "labels")["root.tree.hnc.x-k8s.io/depth"] = "1"
	}
	if g.oneIn(4) {
		subMap(metadata, "annotations")[rules.PropagateNonePrefix+"demo"] = pick(g, keyPool...) + ", app"
	}
	metadata["managedFields"] = []any{loose{"manager": policy.AccurateManager, "operation": pick(g, "Apply", "Apply", "Update"), "fieldsV1": loose{"f:metadata": owned}}}
}

func (g generator) widget() loose {
	metadata := g.metadata("widget")
	metadata["namespace"] = pick(g, namePool...)
	g.writtenByController(metadata)
	if !g.oneIn(4) {
		maps.Copy(subMap(metadata, "annotations"), loose{rules.AccurateMarker: "parent", rules.AccurateMode: pick(g, "create", "update")})
	}
	if !g.oneIn(4) {
		subMap(metadata, "labels")[rules.HNCMarker] = "root"
	}
	return loose{"apiVersion": "example.com/v1", "kind": "Widget", "metadata": metadata}
}

func (g generator) anchor(p *policy.Policy, stored *policy.Object) loose {
	metadata := g.metadata(stored.Name)
	metadata["namespace"] = cmp.Or(pick(g, p.Parent(stored), p.Parent(stored), ""), "elsewhere")
	return loose{"kind": "Anchor", "metadata": metadata}
}
