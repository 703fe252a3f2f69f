package policy_test

import (
	"testing"

	"github.com/karmada-guard/karmada-guard/pkg/policy"
)

func TestPolicyPlacement(t *testing.T) {
	const (
		typo = `PropagationPolicy "shop/web" names "tokio", which is not a joined Cluster (did you mean "tokyo"?)`
		loss = typo + `, and leaves out member cluster "tokyo", which would lose what the policy has placed there`

		refusal = loss + "; correct the name; if it is right, run:\n" +
			"kubectl annotate propagationpolicies.policy.karmada.io --namespace shop web karmada-guard.io/allow-deletion=web"
	)
	with := func(metadata, spec string) string {
		return "{kind: PropagationPolicy, metadata: {" + metadata + "namespace: shop, name: web}, spec: {" + spec + "}}"
	}
	placement := func(names string) string { return "placement: {clusterAffinity: {clusterNames: [" + names + "]}}" }
	naming := func(names string) string { return with("", placement(names)) }
	grouped := func(primary, backup string) string {
		return with("", "placement: {clusterAffinities: [{affinityName: primary, clusterNames: ["+primary+"]}, "+
			"{affinityName: backup, clusterNames: ["+backup+"]}]}")
	}
	bySelector := with("", "placement: {clusterAffinity: {labelSelector: {matchLabels: {tier: db}}}}")
	live := policy.State{LiveClusters: []string{"oslo", "tokyo"}}
	validation.run(t, policy.PolicyPlacement, policy.PropagationPolicyResource, map[string]ruleCase{
		"one wrong letter": {
			config: keepingPlacements, old: naming("oslo, tokyo"), object: naming("oslo, tokio"), live: live, refusal: refusal,
		},
		"in a group, while another still names the member": {
			config: keepingPlacements, old: grouped("oslo, tokyo", "tokyo"), object: grouped("oslo, tokio", "tokyo"), live: live, refusal: refusal,
		},
		"in place of the groups": {
			config: keepingPlacements, old: grouped("oslo", "tokyo"), object: naming("oslo, tokio"), live: live, refusal: refusal,
		},
		"in place of a selector":  {config: keepingPlacements, old: bySelector, object: naming("oslo, tokio"), live: live, refusal: refusal},
		"in place of no affinity": {config: keepingPlacements, old: with("", ""), object: naming("tokio"), live: live, refusal: refusal},
		"in place of a selector, beside the right name": {
			config: keepingPlacements, old: bySelector, object: naming("tokyo, tokio"), live: live, warnings: []string{typo},
		},
		"the same by default": {
			old: naming("tokyo"), object: naming("tokio"), live: live, warnings: []string{loss + "; protection.placement: Deny would refuse this"},
		},
		"in a new policy":    {config: keepingPlacements, object: naming("tokio"), live: live, warnings: []string{typo}},
		"beside the old one": {config: keepingPlacements, old: naming("tokyo"), object: naming("tokyo, tokio"), live: live, warnings: []string{typo}},
		"in a group": {
			object: with("", "placement: {clusterAffinities: [{clusterNames: [oslo]}, {clusterNames: [tokio]}]}"), live: live, warnings: []string{typo},
		},
		"in place of one that is gone": {config: keepingPlacements, old: naming("rome"), object: naming("tokio"), live: live, warnings: []string{typo}},
		"preserved": {
			config: keepingPlacements, old: naming("tokyo"), object: with("", "preserveResourcesOnDeletion: true, "+placement("tokio")),
			live: live, warnings: []string{typo},
		},
		"like no other": {
			object: naming("sydney"), live: live, warnings: []string{`PropagationPolicy "shop/web" names "sydney", which is not a joined Cluster`},
		},

		"a move":               {config: keepingPlacements, old: naming("tokyo"), object: naming("oslo"), live: live},
		"an old mistake":       {config: keepingPlacements, old: naming("tokio, tokyo"), object: naming("tokio"), live: live},
		"another field's edit": {old: naming("tokio"), object: with("", "priority: 1, "+placement("tokio")), noCall: true},
		"no names":             {object: with("", "placement: {clusterAffinity: {labelSelector: {}}}"), noCall: true},
		"unlocked":             {config: keepingPlacements, old: naming("tokyo"), object: with(unlockedWeb, placement("tokio")), live: live, noCall: true},
		"with the Cluster API down": {
			config: keepingPlacements, old: naming("tokyo"), object: naming("tokio"), live: unreachable{},
			warnings: []string{`PropagationPolicy "shop/web" was not checked, since the guard could not read the Clusters: timed out`},
		},
	})
}
