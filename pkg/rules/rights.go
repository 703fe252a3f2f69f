package rules

import (
	"github.com/karmada-guard/karmada-guard/pkg/karmada"
	"github.com/karmada-guard/karmada-guard/pkg/policy"
)

// Right is one rule of a ClusterRole.
type Right struct {
	Resource karmada.Resource
	// Name is empty for every object.
	Name  string
	Verbs []string
}

// Rights returns what the enabled rules need for their lookups and repairs.
func Rights(p *policy.Policy) (rights []Right) {
	for _, name := range Names {
		rights = append(rights, RightsOf(p, name)...)
	}
	return rights
}

// RightsOf is Rights for one rule.
func RightsOf(p *policy.Policy, name policy.Rule) []Right {
	if r := named(name); Enabled(p, name) && r.rights != nil {
		return r.rights(p)
	}
	return nil
}

// May returns the right to do that to every object of the resource.
func May(resource karmada.Resource, verbs ...string) []Right {
	return []Right{{Resource: resource, Verbs: verbs}}
}

// MayNamed is May for one object.
func MayNamed(resource karmada.Resource, name string, verbs ...string) []Right {
	return []Right{{Resource: resource, Name: name, Verbs: verbs}}
}

func onlyIf(needed bool, rights []Right) []Right {
	if !needed {
		return nil
	}
	return rights
}

func namespaceLookup(*policy.Policy) []Right { return May(karmada.Namespaces, "get") }

func clusterLookups(p *policy.Policy) []Right {
	return append(May(karmada.Clusters, "get"), namespaceLookup(p)...)
}
