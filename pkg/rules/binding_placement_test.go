package rules_test

import (
	"testing"

	"github.com/karmada-guard/karmada-guard/pkg/karmada"
	"github.com/karmada-guard/karmada-guard/pkg/policy"
	"github.com/karmada-guard/karmada-guard/pkg/rules"
)

const keepingPlacements = "protection: {placement: Deny}\n"

func TestBindingPlacement(t *testing.T) {
	const (
		loss   = `Deployment "shop/web" would be removed from member cluster "tokyo", and no other member would get it`
		wayOut = `; it stays there and still gets edits, except a new replica count; correct the placement in PropagationPolicy "shop/shop", ` +
			"or the labels and taints of the Clusters; to remove it on purpose, run: " + unlockBinding + "\n"
		requests = "replicaRequirements: {resourceRequest: {cpu: 10m}}, "
	)
	lookups, placed := withTokyo(karmada.Cluster{}), binding(claimed, ofDeployment+"clusters: [{name: tokyo, replicas: 2}]")
	update := func(metadata, spec string, c ruleCase) ruleCase {
		c.config, c.old, c.object = c.config+keepingPlacements, placed, binding(metadata, ofDeployment+spec)
		if c.lookups == nil {
			c.lookups = lookups
		}
		return c
	}
	unlockedPolicy := withTokyo(karmada.Cluster{})
	unlockedPolicy.UnlockedPolicies = []karmada.Reference{{Namespace: "shop", Name: "shop"}}
	validation.run(t, rules.BindingPlacement, karmada.ResourceBindings, map[string]ruleCase{
		"no member fits":                   update(claimed, "", ruleCase{refusal: loss + wayOut}),
		"the same with replicas":           update(claimed, requests+"replicas: 2", ruleCase{refusal: loss + wayOut}),
		"the same with components":         update(claimed, "components: [{replicas: 0}, {replicas: 1}]", ruleCase{refusal: loss + wayOut}),
		"during another member's eviction": update(claimed, "gracefulEvictionTasks: [{fromCluster: oslo}]", ruleCase{refusal: loss + wayOut}),
		"a workload that was at zero already, and whose claims are not kept": {
			config: "protection: {placement: Deny, keepData: false}",
			old:    binding(claimed, ofDeployment+requests+onTokyo), object: binding(claimed, ofDeployment+requests),
			lookups: lookups, refusal: loss + wayOut,
		},
		"the same, with its claims kept": {
			config: keepingPlacements, old: binding(claimed, ofDeployment+requests+onTokyo), object: binding(claimed, ofDeployment+requests), noCall: true,
		},
		"a claim that is kept": {
			config: keepingPlacements, old: binding(claimed, ofClaim+onTokyo), object: binding(claimed, ofClaim+requiredBy(own("tokyo"))), noCall: true,
		},
		"a workload with an entry that is named after it": update(claimed, requiredBy(own("tokyo")), ruleCase{refusal: loss + wayOut}),
		"by default": {
			old: placed, object: binding(claimed, ofDeployment), lookups: lookups,
			warnings: []string{loss + "; protection.placement: Deny would refuse this"},
		},

		"an edit":                   update(claimed, onTokyo+"replicas: 3", ruleCase{noCall: true}),
		"a move":                    update(claimed, "clusters: [{name: oslo}]", ruleCase{noCall: true}),
		"scaled to zero":            update(claimed, requests, ruleCase{noCall: true}),
		"components scaled to zero": update(claimed, "components: [{replicas: 0}]", ruleCase{noCall: true}),
		"the start of an eviction":  update(claimed, "gracefulEvictionTasks: [{fromCluster: tokyo}]", ruleCase{noCall: true}),
		"preserved":                 update(claimed, "preserveResourcesOnDeletion: true", ruleCase{noCall: true}),
		"unlocked":                  update(unlockedWeb, "", ruleCase{noCall: true}),
		"the end of an eviction": {
			config: keepingPlacements, old: binding(claimed, "gracefulEvictionTasks: [{fromCluster: tokyo}]"), object: binding(claimed, ""), noCall: true,
		},

		"still required there":    update(claimed, "requiredBy: [{clusters: [{name: tokyo}]}]", ruleCase{}),
		"an unjoin":               update(claimed, "", ruleCase{lookups: withTokyo(karmada.Cluster{Terminating: true})}),
		"a Cluster that is gone":  update(claimed, "", ruleCase{lookups: policy.State{}}),
		"an unlocked policy":      update(claimed, "", ruleCase{lookups: unlockedPolicy}),
		"a terminating namespace": update(claimed, "", ruleCase{lookups: withTokyo(karmada.Cluster{}, terminatingShop)}),
		"failed lookups": update(claimed, "", ruleCase{lookups: unreachable{}, refusal: loss +
			"; whether that is meant was not checked, since the guard could not read the Cluster, the policy or the namespace: timed out" + wayOut}),
		"an unlocked policy, with the Cluster API down": update(claimed, "", ruleCase{lookups: unreachable{unlockedPolicy}}),
	})
}

func TestPlacementOfAProtectedNamespace(t *testing.T) {
	const config = keepingPlacements + "namespaces: {protect: ['*-prod']}"
	on := func(namespace, clusters string) string {
		return "{kind: ClusterResourceBinding, metadata: {name: team}, " +
			"spec: {resource: {apiVersion: v1, kind: Namespace, name: " + namespace + "}, clusters: [" + clusters + "]}}"
	}
	const both, oslo = "{name: oslo}, {name: tokyo}", "{name: oslo}"
	unlocked := &policy.Object{Name: "team-prod", Annotations: keys{policy.UnlockAnnotation: "team-prod"}}
	validation.run(t, rules.BindingPlacement, karmada.ClusterResourceBindings, map[string]ruleCase{
		"one of two members": {
			config: config, old: on("team-prod", both), object: on("team-prod", oslo), lookups: withTokyo(karmada.Cluster{}),
			refusal: `Namespace "team-prod" would be removed from member cluster "tokyo", with all that is in it, though namespaces.protect[0] protects it; ` +
				"it stays there and still gets edits, except a new replica count; give it a propagation policy; to remove it on purpose, run: " +
				"kubectl annotate clusterresourcebindings.work.karmada.io team karmada-guard.io/allow-deletion=team\n",
		},
		"an unlocked namespace": {config: config, old: on("team-prod", both), object: on("team-prod", oslo), lookups: withTokyo(karmada.Cluster{}, unlocked)},
		"a further member":      {config: config, old: on("team-prod", oslo), object: on("team-prod", both), noCall: true},
		"another namespace":     {config: config, old: on("team-test", both), object: on("team-test", oslo), noCall: true},
	})
}
