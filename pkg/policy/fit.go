package policy

import (
	"slices"

	"github.com/karmada-guard/karmada-guard/pkg/internal/cel"
)

// Omitted says what a Discovered leaves out, because it would not fit in a match condition.
type Omitted struct {
	// Names is true if any is missing. RoleLabel then stands in for a managed namespace's.
	Names bool `json:"names,omitempty"`
	// Ancestors is true if one of them is an ancestor with no role, which no label shows.
	Ancestors bool `json:"ancestors,omitempty"`
}

// whileOmitted makes a webhook that fails open, for the requests that only the guard can judge while names are left out.
func whileOmitted(condition func(*Policy) string) *secondWebhook {
	return &secondWebhook{
		suffix:    "-omitted",
		condition: func(p *Policy) string { return cel.All(cel.Bool(p.Discovered.Omitted.Names), condition(p)) },
	}
}

const causeRoleLabel = "its label " + RoleLabel

// roleByLabel is for a guard that has yet to list what its predecessor could not store.
func (p *Policy) roleByLabel(namespace *Object) (role Role, cause string) {
	role = Role(namespace.Labels[RoleLabel])
	// On a member, Karmada's copy of a namespace can have the label too.
	if !p.Discovered.Omitted.Names || p.ignores(namespace.Name) || p.Site != ControlPlane && p.Parent(namespace) == "" ||
		role != InstallRole && role != ClusterRole && role != ExecutionRole {
		return "", ""
	}
	return role, causeRoleLabel
}

// labelStandsIn is true, in CEL, for a stored namespace whose name may be among the omitted.
func (p *Policy) labelStandsIn() string {
	return cel.All(cel.Bool(p.Discovered.Omitted.Names), "oldObject != null", cel.HasKey(oldLabels, RoleLabel),
		cel.Any(cel.Bool(p.Site == ControlPlane), cel.All(cel.Bool(p.HasTrees()), p.parentExpression("oldObject")+` != ""`)))
}

const oldLabels = "oldObject.metadata.?labels.orValue({})"

// nameCost is what a name adds to a condition. The floor keeps the stored list, which also has roles, within twice that.
func nameCost(name string) int { return max(len(name), 9) + len(`"",`) }

// room returns how much of a condition is left for discovered names, those of install namespaces aside.
func (p *Policy) room() int {
	bare := *p
	bare.Discovered = Discovered{Install: p.Discovered.Install, Omitted: Omitted{Names: true}}
	longest := 0
	for _, condition := range []func(*Policy) string{isLocked, mayAnchorManagedNamespace, needsLabelEdits, lacksRequiredLabels, workDeliversFromClusterNamespace} {
		longest = max(longest, len(condition(&bare)))
	}
	// A condition gains a term for each list that is not empty.
	const forTerms = 2000
	return cel.MaxLength - longest - forTerms
}

// Fits is true if every discovered name can be in the conditions.
func (p *Policy) Fits() bool {
	d, cost := &p.Discovered, 0
	for _, names := range [][]string{d.Cluster, d.Cascading, d.ByLabel} {
		for _, name := range names {
			cost += nameCost(name)
		}
	}
	for name := range d.Inherited {
		cost += nameCost(name)
	}
	return cost == 0 || cost <= p.room()
}

// Fitted returns the policy with as many discovered names as the conditions can hold.
func (p *Policy) Fitted() *Policy {
	if p.Fits() {
		return p
	}
	room, all := p.room(), &p.Discovered
	take := func(names []string) []string {
		for i, name := range names {
			if nameCost(name) > room {
				return names[:i:i]
			}
			room -= nameCost(name)
		}
		return names
	}
	fitted := *p
	kept := &fitted.Discovered
	// First come the names for which no label can stand in.
	unmanaged := p.unmanagedAncestors()
	kept.Cascading, kept.ByLabel, kept.Cluster = take(unmanaged), take(all.ByLabel), take(all.Cluster)
	kept.Omitted = Omitted{Names: true, Ancestors: all.Omitted.Ancestors || len(kept.Cascading) < len(unmanaged)}
	managed := slices.DeleteFunc(slices.Clone(all.Cascading), func(name string) bool { return has(unmanaged, name) })
	parents := take(managed)
	kept.Cascading = slices.Sorted(slices.Values(slices.Concat(kept.Cascading, parents)))
	kept.Inherited = map[string]Role{}
	for _, name := range take(sortedKeys(all.Inherited)) {
		kept.Inherited[name] = all.Inherited[name]
	}
	return &fitted
}

func has(sorted []string, name string) bool {
	_, found := slices.BinarySearch(sorted, name)
	return found
}

func (p *Policy) unmanagedAncestors() []string {
	return slices.DeleteFunc(slices.Clone(p.Discovered.Cascading), func(name string) bool {
		role, _ := p.Role(&Object{Name: name})
		return role != ""
	})
}

// Uncovered names what no condition holds: the managed namespaces that are open until they
// are labelled, and the ancestors with no role, which are open while the guard is down.
func (p *Policy) Uncovered(namespaces []*Object) (unlabelled, ancestors []string) {
	fitted := p.Fitted()
	if fitted == p {
		return nil, nil
	}
	for _, namespace := range namespaces {
		role, _ := p.Role(namespace)
		if seen, _ := fitted.Role(namespace); role != "" && seen == "" && !namespace.Terminating {
			unlabelled = append(unlabelled, namespace.Name)
		}
	}
	slices.Sort(unlabelled)
	return unlabelled, slices.DeleteFunc(p.unmanagedAncestors(), func(name string) bool { return has(fitted.Discovered.Cascading, name) })
}
