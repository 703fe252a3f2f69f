package rules

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/karmada-guard/karmada-guard/pkg/karmada"
	"github.com/karmada-guard/karmada-guard/pkg/match"
	"github.com/karmada-guard/karmada-guard/pkg/message"
	"github.com/karmada-guard/karmada-guard/pkg/policy"
)

// PolicyPlacement tells the author of a propagation policy about a name that is no Cluster's.
// A wrong letter in a list of several members empties no binding, so only this write shows it.
const PolicyPlacement policy.Rule = "policy-placement"

var policyPlacement = rule{
	name:       PolicyPlacement,
	setting:    protectPlacement,
	requests:   when(protectPlacement.isOn, requestsFor(writes, karmada.Policies[:]...)...),
	validating: &phase{condition: mayGainClusterNameCEL, decide: judgeClusterNames},
	rights:     func(*policy.Policy) []Right { return May(karmada.Clusters, "get", "list") },
}

func mayGainClusterNameCEL(*policy.Policy) string {
	changes := func(field string) string {
		now, before := specListCEL("object", "placement.?"+field), specListCEL("oldObject", "placement.?"+field)
		return match.All("size("+now+") > 0", match.Any("oldObject == null", now+" != "+before))
	}
	return match.All(match.Any(changes("clusterAffinity.?clusterNames"), changes("clusterAffinities")), isLockedNowCEL)
}

func judgeClusterNames(p *policy.Policy, r policy.Request) policy.Decision {
	var before map[string][]string
	if r.Old != nil {
		before = r.Old.ClusterNames
	}
	gained := without(namesInAnyGroup(r.Object.ClusterNames), namesInAnyGroup(before))
	if len(gained) == 0 || r.Object.Unlocked() {
		return policy.Decision{}
	}
	missing, live, err := r.Lookups.MissingClusters(gained)
	if err != nil {
		return unchecked(r.Object, "the Clusters", err)
	}
	if len(missing) == 0 {
		return policy.Decision{}
	}

	mistakes := strings.Join(message.List(missing, func(name string) string { return describeUnknownCluster(name, live) }), ", and ")
	problem := fmt.Sprintf("%s names %s", r.Object, mistakes)
	decision := policy.Decision{Warnings: []string{problem}}
	lost := namesLeftOut(before, r.Object.ClusterNames, probablyMeant(missing, live))
	// The Works of a member that this edit drops never get a flag that it sets.
	isPreserved := r.Old != nil && r.Old.Preserved
	if dropped := without(lost, without(lost, live)); len(dropped) > 0 && !isPreserved {
		decision = protectPlacement.refuseOrWarn(p,
			fmt.Sprintf("%s, and leaves out %s, which would lose what the policy has placed there", problem, describeMembers(dropped)),
			"correct the name; if it is right, add it in one edit, and take the other member out in a second")
	}
	decision.Cause = protectPlacement.path
	return decision
}

func namesInAnyGroup(groups map[string][]string) []string {
	return sortedSet(slices.Collect(maps.Values(groups))...)
}

// namesLeftOut returns the members that an edit takes out of an affinity group.
// A group without names may have selected any member, so only those that the author probably meant count for it.
func namesLeftOut(before, now map[string][]string, meant []string) []string {
	var ofRemovedGroups, leftOut []string
	for group, names := range before {
		if len(names) == 0 {
			names = meant
		}
		switch kept, stays := now[group]; {
		case !stays:
			ofRemovedGroups = append(ofRemovedGroups, names...)
		case len(kept) > 0:
			leftOut = append(leftOut, without(names, kept)...)
		}
	}
	return sortedSet(leftOut, without(ofRemovedGroups, namesInAnyGroup(now)))
}

// probablyMeant takes only the first few, since each name is compared with every member's.
func probablyMeant(missing, live []string) (meant []string) {
	for _, name := range missing[:min(len(missing), message.MaxListed)] {
		if closest := match.Closest(name, live); closest != "" {
			meant = append(meant, closest)
		}
	}
	return meant
}

func describeUnknownCluster(name string, live []string) string {
	text := message.Quote(name) + ", which is not a joined Cluster"
	if meant := match.Closest(name, live); meant != "" {
		text += " (did you mean " + message.Quote(meant) + "?)"
	}
	return text
}
