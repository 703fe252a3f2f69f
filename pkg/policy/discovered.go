package policy

import "slices"

// Discovered holds the sorted names that Karmada's own objects refer to.
type Discovered struct {
	Install []string `json:"install,omitempty"`
	Cluster []string `json:"cluster,omitempty"`
	Trees
	Omitted Omitted `json:"omitted,omitzero"`
}

// Discovers is true where there are names to discover. SystemLabel counts on either site.
func (p *Policy) Discovers() bool { return p.Namespaces.Discover && p.OnControlPlane() }

// Omitted says what a Discovered leaves out, because it would not fit in a match condition.
type Omitted struct {
	// Names is true if any is missing. RoleLabel then stands in for a managed namespace's.
	Names bool `json:"names,omitempty"`
	// Ancestors is true if one of them is an ancestor with no role, which no label shows.
	Ancestors bool `json:"ancestors,omitempty"`
}

func has(sorted []string, name string) bool {
	_, found := slices.BinarySearch(sorted, name)
	return found
}
