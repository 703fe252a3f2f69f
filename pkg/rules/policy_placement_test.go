package rules_test

import (
	"testing"

	"github.com/karmada-guard/karmada-guard/pkg/karmada"
	"github.com/karmada-guard/karmada-guard/pkg/policy"
	"github.com/karmada-guard/karmada-guard/pkg/rules"
)

func TestPolicyPlacement(t *testing.T) {
	const (
		typo = `PropagationPolicy "shop/web" names "tokio", which is not a joined Cluster (did you mean "tokyo"?)`
		loss = typo + `, and leaves out member cluster "tokyo", which would lose what the policy has placed there`

		refusal = loss + "; correct the name; if it is right, add it in one edit, and take the other member out in a second"
	)
	with := func(metadata, spec string) string {
		return "{kind: PropagationPolicy, metadata: {" + metadata + "namespace: shop, name: web}, spec: {" + spec + "}}"
	}
	placement := func(names string) string { return "placement: {clusterAffinity: {clusterNames: [" + names + "]}}" }
	naming := func(names string) string { return with("", placement(names)) }
	preserving := func(names string) string { return with("", "preserveResourcesOnDeletion: true, "+placement(names)) }
	grouped := func(primary, backup string) string {
		return with("", "placement: {clusterAffinities: [{affinityName: primary, clusterNames: ["+primary+"]}, "+
			"{affinityName: backup, clusterNames: ["+backup+"]}]}")
	}
	bySelector := with("", "placement: {clusterAffinity: {labelSelector: {matchLabels: {tier: db}}}}")
	lookups := policy.State{LiveClusters: []string{"oslo", "tokyo"}}
	validation.run(t, rules.PolicyPlacement, karmada.PropagationPolicies, map[string]ruleCase{
		"one wrong letter": {
			old: naming("oslo, tokyo"), object: naming("oslo, tokio"), lookups: lookups, refusal: refusal,
		},
		"in a group, while another still names the member": {
			old: grouped("oslo, tokyo", "tokyo"), object: grouped("oslo, tokio", "tokyo"), lookups: lookups, refusal: refusal,
		},
		"in place of the groups": {
			old: grouped("oslo", "tokyo"), object: naming("oslo, tokio"), lookups: lookups, refusal: refusal,
		},
		"in place of a selector":  {old: bySelector, object: naming("oslo, tokio"), lookups: lookups, refusal: refusal},
		"in place of no affinity": {old: with("", ""), object: naming("tokio"), lookups: lookups, refusal: refusal},
		"in place of a selector, beside the right name": {
			old: bySelector, object: naming("tokyo, tokio"), lookups: lookups, warnings: []string{typo},
		},
		"under Warn": {
			config: "protection: {placement: Warn}", old: naming("tokyo"), object: naming("tokio"), lookups: lookups, warnings: []string{loss + "; protection.placement: Deny would refuse this"},
		},
		"in a new policy":    {object: naming("tokio"), lookups: lookups, warnings: []string{typo}},
		"beside the old one": {old: naming("tokyo"), object: naming("tokyo, tokio"), lookups: lookups, warnings: []string{typo}},
		"in a group": {
			object: with("", "placement: {clusterAffinities: [{clusterNames: [oslo]}, {clusterNames: [tokio]}]}"), lookups: lookups, warnings: []string{typo},
		},
		"in place of one that is gone": {old: naming("rome"), object: naming("tokio"), lookups: lookups, warnings: []string{typo}},
		"preserved": {
			old: preserving("tokyo"), object: preserving("tokio"), lookups: lookups, warnings: []string{typo},
		},
		"preserved only by the same edit": {old: naming("tokyo"), object: preserving("tokio"), lookups: lookups, refusal: refusal},
		"like no other": {
			object: naming("sydney"), lookups: lookups, warnings: []string{`PropagationPolicy "shop/web" names "sydney", which is not a joined Cluster`},
		},

		"a move":               {old: naming("tokyo"), object: naming("oslo"), lookups: lookups},
		"an old mistake":       {old: naming("tokio, tokyo"), object: naming("tokio"), lookups: lookups},
		"another field's edit": {old: naming("tokio"), object: with("", "priority: 1, "+placement("tokio")), noCall: true},
		"no names":             {object: with("", "placement: {clusterAffinity: {labelSelector: {}}}"), noCall: true},
		"unlocked":             {old: naming("tokyo"), object: with(unlockedWeb, placement("tokio")), lookups: lookups, noCall: true},
		"with the Cluster API down": {
			old: naming("tokyo"), object: naming("tokio"), lookups: unreachable{},
			warnings: []string{`PropagationPolicy "shop/web" was not checked, since the guard could not read the Clusters: timed out`},
		},
	})
}
