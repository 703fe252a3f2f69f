package property

import (
	"fmt"

	"github.com/karmada-guard/karmada-guard/pkg/karmada"
	"github.com/karmada-guard/karmada-guard/pkg/match"
	"github.com/karmada-guard/karmada-guard/pkg/policy"
	"github.com/karmada-guard/karmada-guard/pkg/rules"
)

var (
	userPool = []string{"", "system:serviceaccount:a:b", `qu"ote\`, "new\nline", "ünï*日本語", "(a|b)$", "it's"}
	copyPool = []karmada.Resource{{Name: "configmaps"}, {Group: "example.com", Name: "gadgets"}, {Group: "com", Name: "gadgets"}}
)

func (g generator) key() policy.Key {
	return policy.Key{Field: pick(g, policy.Fields[:]...), Name: pick(g, keyPool[:8]...) + pick(g, "", `"\`, "\n日本")}
}

func (g generator) addCopiers(p *policy.Policy) {
	for i := range g.IntN(4) {
		c := &policy.Copier{
			Name: fmt.Sprint(i), Rule: rules.CopierExclusions, Marker: g.key(), Resources: []karmada.Resource{pick(g, copyPool...), pick(g, copyPool...)},
			Users: g.patterns(userPool, 1, match.Pattern{Text: g.pattern(userPool)}),
			Keep:  policy.KeyPatterns{Labels: g.patterns(keyPool, 1), Annotations: g.patterns(keyPool, 1)},
		}
		if g.oneIn(2) {
			c.Unless = g.key()
		}
		p.Copiers = append(p.Copiers, c)
	}
}

// addCopierBesideHNC makes two rules cover the same copies.
func (g generator) addCopierBesideHNC(p *policy.Policy) {
	if g.oneIn(3) {
		p.Copiers = append(p.Copiers, &policy.Copier{
			Name: "beside-hnc", Rule: rules.CopierExclusions, Marker: policy.Key{Field: policy.Labels, Name: rules.HNCMarker},
			Resources: []karmada.Resource{copied, pick(g, copyPool...)}, Users: match.NewPatterns(match.Pattern{Text: hncUser}),
			Keep: policy.KeyPatterns{Labels: match.NewPatterns(match.Pattern{Text: rules.HNCMarker})},
		})
	}
}

// copyOf is a write that has much of what makes a copy for one copier, and something of the others.
func (g generator) copyOf(copiers []*policy.Copier) request {
	c := pick(g, copiers...)
	generate := func() loose {
		metadata := g.metadata("copy")
		for _, key := range []policy.Key{c.Marker, pick(g, copiers...).Marker, pick(g, c.Marker, c.Marker, c.Unless)} {
			if key.Name != "" && !g.oneIn(6) {
				subMap(metadata, string(key.Field))[key.Name] = ""
			}
		}
		for range g.IntN(6) {
			subMap(metadata, string(pick(g, policy.Fields[:]...)))[pick(g, keyPool...)] = "value"
		}
		return loose{"apiVersion": "v1", "kind": "Copy", "metadata": metadata}
	}
	r := request{operation: policy.Create, resource: pick(g, c.Resources[0], pick(g, copyPool...)), user: pick(g, c.Users.List()[0].Text, pick(g, userPool...)), object: generate()}
	if g.oneIn(2) {
		r.operation, r.old = policy.Update, generate()
	}
	return r
}
