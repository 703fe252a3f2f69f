package policy

import (
	"fmt"
	"strings"

	"github.com/karmada-guard/karmada-guard/pkg/internal/cel"
	"github.com/karmada-guard/karmada-guard/pkg/internal/spelling"
)

// PolicyPlacement tells the author of a propagation policy about a name that is no Cluster's.
// A wrong letter in a list of several members empties no binding, so only this write shows it.
const PolicyPlacement Rule = "policy-placement"

var policyPlacement = rule{
	name:    PolicyPlacement,
	setting: protectPlacement,
	requests: when(protectPlacement.isOn,
		Match{Operations: writes, Resource: PropagationPolicyResource, Version: "v1alpha1"},
		Match{Operations: writes, Resource: ClusterPropagationPolicyResource, Version: "v1alpha1"}),
	validating:   &phase{condition: mayGainClusterName, decide: judgeClusterNames},
	rights:       func(*Policy) []Right { return may(true, clusters, "get", "list") },
	verifyRights: func(*Policy) []Right { return may(true, PropagationPolicyResource, "create") },
}

func mayGainClusterName(*Policy) string {
	changes := func(field string) string {
		now, before := specList("object", "placement.?"+field), specList("oldObject", "placement.?"+field)
		return cel.All("size("+now+") > 0", cel.Any("oldObject == null", now+" != "+before))
	}
	return cel.All(cel.Any(changes("clusterAffinity.?clusterNames"), changes("clusterAffinities")), isLockedNow)
}

func judgeClusterNames(p *Policy, r Request) Decision {
	var before []string
	if r.Old != nil {
		before = r.Old.ClusterNames
	}
	gained, lost := without(r.Object.ClusterNames, before), without(before, r.Object.ClusterNames)
	if len(gained) == 0 || r.Object.Unlocked() {
		return Decision{}
	}
	missing, live, err := fleetOf(r.Live).MissingClusters(gained)
	if err != nil {
		return unchecked(r.Object, "the Clusters", err)
	}
	if len(missing) == 0 {
		return Decision{}
	}

	mistakes := strings.Join(listed(missing, func(name string) string { return describeUnknownCluster(name, live) }), ", and ")
	problem := fmt.Sprintf("%s names %s", r.Object, mistakes)
	decision := Decision{Warnings: []string{problem}}
	if dropped := without(lost, without(lost, live)); len(dropped) > 0 && !r.Object.Preserved {
		decision = protectPlacement.refuseOrWarn(p,
			fmt.Sprintf("%s, and no longer names %s, which would lose the policy's objects", problem, describeMembers(dropped)),
			"correct the name; if it is right, run:\n"+unlockCommand(r.Resource, r.Old))
	}
	decision.Cause = protectPlacement.path
	return decision
}

func describeUnknownCluster(name string, live []string) string {
	text := quoted(name) + ", which is not a joined Cluster"
	if meant := spelling.Closest(name, live); meant != "" {
		text += " (did you mean " + quoted(meant) + "?)"
	}
	return text
}
