package rules

import (
	"maps"
	"slices"

	"github.com/karmada-guard/karmada-guard/pkg/match"
	"github.com/karmada-guard/karmada-guard/pkg/policy"
)

// whileOmitted makes a webhook that fails open, for the requests that only the guard can judge while names are left out.
func whileOmitted(condition func(*policy.Policy) string) *secondWebhook {
	return &secondWebhook{
		suffix:    "-omitted",
		condition: func(p *policy.Policy) string { return match.All(match.Bool(p.Discovered.Omitted.Names), condition(p)) },
	}
}

// nameCost is what a name adds to a condition. The floor keeps the stored list, which also has roles, within twice that.
func nameCost(name string) int { return max(len(name), 9) + len(`"",`) }

// room returns how much of a condition is left for discovered names, those of install namespaces aside.
func room(p *policy.Policy) int {
	bare := *p
	bare.Discovered = policy.Discovered{Install: p.Discovered.Install, Omitted: policy.Omitted{Names: true}}
	longest := 0
	for _, condition := range []func(*policy.Policy) string{isLockedNamespaceCEL, mayAnchorManagedNamespaceCEL, needsLabelEditsCEL, lacksRequiredLabelsCEL, workDeliversFromClusterNamespaceCEL} {
		longest = max(longest, len(condition(&bare)))
	}
	// A condition gains a term for each list that is not empty.
	const forTerms = 2000
	return match.MaxLength - longest - forTerms
}

// NamesFit is true if every discovered name can be in the conditions.
func NamesFit(p *policy.Policy) bool {
	d, cost := &p.Discovered, 0
	for _, names := range [][]string{d.Cluster, d.Cascading, d.ByLabel} {
		for _, name := range names {
			cost += nameCost(name)
		}
	}
	for name := range d.Inherited {
		cost += nameCost(name)
	}
	return cost == 0 || cost <= room(p)
}

// TruncateNames returns the policy with as many discovered names as the conditions can hold.
func TruncateNames(p *policy.Policy) *policy.Policy {
	if NamesFit(p) {
		return p
	}
	room, all := room(p), &p.Discovered
	take := func(names []string) []string {
		for i, name := range names {
			if nameCost(name) > room {
				return names[:i:i]
			}
			room -= nameCost(name)
		}
		return names
	}
	truncated := *p
	kept := &truncated.Discovered
	// First come the names for which no label can stand in.
	unmanaged := unmanagedAncestors(p)
	kept.Cascading, kept.ByLabel, kept.Cluster = take(unmanaged), take(all.ByLabel), take(all.Cluster)
	kept.Omitted = policy.Omitted{Names: true, Ancestors: all.Omitted.Ancestors || len(kept.Cascading) < len(unmanaged)}
	managed := slices.DeleteFunc(slices.Clone(all.Cascading), func(name string) bool { return has(unmanaged, name) })
	parents := take(managed)
	kept.Cascading = slices.Sorted(slices.Values(slices.Concat(kept.Cascading, parents)))
	kept.Inherited = map[string]policy.Role{}
	for _, name := range take(slices.Sorted(maps.Keys(all.Inherited))) {
		kept.Inherited[name] = all.Inherited[name]
	}
	return &truncated
}

func unmanagedAncestors(p *policy.Policy) []string {
	return slices.DeleteFunc(slices.Clone(p.Discovered.Cascading), func(name string) bool {
		role, _ := p.Role(&policy.Object{Name: name})
		return role != ""
	})
}

// Uncovered names what no condition holds: the managed namespaces that are open until they
// are labelled, and the ancestors with no role, which are open while the guard is down.
func Uncovered(p *policy.Policy, namespaces []*policy.Object) (unlabelled, ancestors []string) {
	truncated := TruncateNames(p)
	if truncated == p {
		return nil, nil
	}
	for _, namespace := range namespaces {
		role, _ := p.Role(namespace)
		if seen, _ := truncated.Role(namespace); role != "" && seen == "" && !namespace.Terminating {
			unlabelled = append(unlabelled, namespace.Name)
		}
	}
	slices.Sort(unlabelled)
	return unlabelled, slices.DeleteFunc(unmanagedAncestors(p), func(name string) bool { return has(truncated.Discovered.Cascading, name) })
}
