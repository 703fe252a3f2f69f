package policy

// Right is one rule of a ClusterRole.
type Right struct {
	Resource Resource
	// Name is empty for every object.
	Name  string
	Verbs []string
}

var (
	clusters        = Resource{Group: "cluster.karmada.io", Name: "clusters"}
	serviceAccounts = Resource{Name: "serviceaccounts"}
)

// may returns one right, or none unless it is needed.
func may(needed bool, resource Resource, verbs ...string) []Right {
	if !needed {
		return nil
	}
	return []Right{{Resource: resource, Verbs: verbs}}
}

// Rights returns what the enabled rules need for their lookups and repairs, and what verify needs to probe them.
func (p *Policy) Rights() (serve, verify []Right) {
	for _, r := range rules {
		if r.rights != nil && p.Enables(r.name) {
			serve = append(serve, r.rights(p)...)
		}
		if r.verifyRights != nil && p.Enables(r.name) {
			verify = append(verify, r.verifyRights(p)...)
		}
	}
	return serve, verify
}

func namespaceLookup(*Policy) []Right { return may(true, NamespaceResource, "get") }

func clusterLookups(p *Policy) []Right {
	return append(may(true, clusters, "get"), namespaceLookup(p)...)
}
