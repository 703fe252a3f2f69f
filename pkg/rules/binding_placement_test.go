package rules_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/karmada-guard/karmada-guard/pkg/karmada"
	"github.com/karmada-guard/karmada-guard/pkg/policy"
	"github.com/karmada-guard/karmada-guard/pkg/rules"
)

const (
	placementLoss   = `Deployment "shop/web" would be removed from member cluster "tokyo", and no other member would get it`
	placementRemedy = `; it stays there and still gets edits, except a new replica count; correct the placement in PropagationPolicy "shop/shop", ` +
		"or the labels and taints of the Clusters; to delete it there on purpose, run: " + unlockBinding
)

func TestAPlacementIsKeptByAnEdit(t *testing.T) {
	const onBoth = "clusters: [{name: tokyo, replicas: 2}, {name: oslo, replicas: 1}]"
	with := func(spec string) string { return binding(claimed, ofDeployment+spec) }
	placed, emptied := with("clusters: [{name: tokyo, replicas: 2}]"), with("")
	tokyo, kept := withTokyo(karmada.Cluster{}), []string{placementLoss + placementRemedy}
	mutation.run(t, rules.BindingPlacement, karmada.ResourceBindings, map[string]ruleCase{
		"no member fits": {old: placed, object: emptied, lookups: tokyo, patched: placed, warnings: kept},
		"the members keep their order": {
			old: with(onBoth), object: emptied, lookups: policy.State{LiveClusters: []string{"oslo", "tokyo"}}, patched: with(onBoth),
			warnings: []string{strings.Replace(kept[0], `cluster "tokyo"`, "clusters oslo, tokyo", 1)},
		},
		"one of two members is unjoined": {old: with(onBoth), object: emptied, lookups: tokyo, patched: placed, warnings: kept},
		"failed lookups": {old: placed, object: emptied, lookups: unreachable{}, patched: placed, warnings: []string{placementLoss +
			"; whether that is meant was not checked, since the guard could not read the Cluster, the policy or the namespace: timed out" + placementRemedy}},

		"the only member is unjoined": {old: placed, object: emptied},
		"unlocked":                    {old: placed, object: binding(unlockedWeb, ofDeployment), noCall: true},
		"under Warn":                  {config: "protection: {placement: Warn}", old: placed, object: emptied, lookups: tokyo, noCall: true},
		"a claim, which the guard's entry keeps": {
			old: binding("", ofClaim+onTokyo), object: binding("", ofClaim), lookups: tokyo, patched: binding("", ofClaim+requiredBy(own("tokyo"))),
		},
	})

	request := policy.Request{Operation: policy.Update, Resource: karmada.ResourceBindings, Old: parse(t, placed), Object: parse(t, emptied), Lookups: tokyo}
	assert.False(t, rules.IsPlacementKept(request.Old))
	assert.True(t, rules.IsPlacementKept(request.Old.Edited(rules.Mutate(load(t, ""), request).Edits)), "the edit must leave its mark")
}

func TestIsPlacementKept(t *testing.T) {
	const (
		marked  = "annotations: {policy.karmada.io/applied-placement: ''}, "
		claim   = "labels: {propagationpolicy.karmada.io/permanent-id: one}, "
		divided = onTokyo + "replicas: 1, placement: {replicaScheduling: {replicaSchedulingType: Divided}}"
	)
	failed := func(spec, webhook string, observed int) string {
		return fmt.Sprintf(`{kind: ResourceBinding, metadata: {%s generation: 2}, spec: {%s}, status: {schedulerObservedGeneration: %d,
			conditions: [{type: Scheduled, status: "False", message: 'failed calling webhook "%s.karmada-guard.io"'}]}}`, claim, spec, observed, webhook)
	}
	for object, want := range map[string]bool{
		binding(claim+marked, onTokyo):          true,
		failed(onTokyo, "binding-placement", 2): true,
		failed(divided, "binding-placement", 1): true,

		binding(claim, onTokyo):                 false,
		binding(claim+marked, ""):               false,
		binding(marked, onTokyo):                false,
		failed(onTokyo, "held-bindings", 1):     false,
		failed(divided, "binding-placement", 2): false,
	} {
		assert.Equal(t, want, rules.IsPlacementKept(parse(t, object)), object)
	}
}

func TestBindingPlacement(t *testing.T) {
	const (
		loss, wayOut = placementLoss, placementRemedy + "\n"
		preserving   = "preserveResourcesOnDeletion: true"
		requests     = "replicaRequirements: {resourceRequest: {cpu: 10m}}, "
	)
	lookups, placed := withTokyo(karmada.Cluster{}), binding(claimed, ofDeployment+"clusters: [{name: tokyo, replicas: 2}]")
	update := func(metadata, spec string, c ruleCase) ruleCase {
		c.old, c.object = placed, binding(metadata, ofDeployment+spec)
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
			config: "protection: {keepData: false}",
			old:    binding(claimed, ofDeployment+requests+onTokyo), object: binding(claimed, ofDeployment+requests),
			lookups: lookups, refusal: loss + wayOut,
		},
		"the same, with its claims kept": {
			old: binding(claimed, ofDeployment+requests+onTokyo), object: binding(claimed, ofDeployment+requests), noCall: true,
		},
		"a claim that is kept": {
			old: binding(claimed, ofClaim+onTokyo), object: binding(claimed, ofClaim+requiredBy(own("tokyo"))), noCall: true,
		},
		"a workload with an entry that is named after it": update(claimed, requiredBy(own("tokyo")), ruleCase{refusal: loss + wayOut}),
		"under Warn": {
			config: "protection: {placement: Warn}", old: placed, object: binding(claimed, ofDeployment), lookups: lookups,
			warnings: []string{loss + "; protection.placement: Deny would keep it there"},
		},

		"an edit":                   update(claimed, onTokyo+"replicas: 3", ruleCase{noCall: true}),
		"a move":                    update(claimed, "clusters: [{name: oslo}]", ruleCase{noCall: true}),
		"scaled to zero":            update(claimed, requests, ruleCase{noCall: true}),
		"components scaled to zero": update(claimed, "components: [{replicas: 0}]", ruleCase{noCall: true}),
		"the start of an eviction":  update(claimed, "gracefulEvictionTasks: [{fromCluster: tokyo}]", ruleCase{noCall: true}),
		"unlocked":                  update(unlockedWeb, "", ruleCase{noCall: true}),
		"the end of an eviction": {
			old: binding(claimed, "gracefulEvictionTasks: [{fromCluster: tokyo}]"), object: binding(claimed, ""), noCall: true,
		},

		"preserved only by the same update": update(claimed, preserving, ruleCase{lookups: withWorkOnTokyo(t, ""), refusal: loss + wayOut}),
		"preserved, which its Work is not yet": {
			old: binding(claimed, ofDeployment+onTokyo+preserving), object: binding(claimed, ofDeployment+preserving),
			lookups: withWorkOnTokyo(t, ""), refusal: loss + wayOut,
		},
		"preserved": {
			old: binding(claimed, ofDeployment+onTokyo+preserving), object: binding(claimed, ofDeployment+preserving),
			lookups: withWorkOnTokyo(t, preserving),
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
	const config = "namespaces: {protect: ['*-prod']}"
	on := func(namespace, clusters string) string {
		return "{kind: ClusterResourceBinding, metadata: {name: team}, " +
			"spec: {resource: {apiVersion: v1, kind: Namespace, name: " + namespace + "}, clusters: [" + clusters + "]}}"
	}
	const both, oslo = "{name: oslo}, {name: tokyo}", "{name: oslo}"
	unlocked := &policy.Object{Name: "team-prod", Annotations: keys{policy.UnlockAnnotation: "team-prod"}}
	const refusal = `Namespace "team-prod" would be removed from member cluster "tokyo", with all that is in it, though namespaces.protect[0] protects it; ` +
		"it stays there and still gets edits, except a new replica count; give it a propagation policy; to delete it there on purpose, run: " +
		"kubectl annotate clusterresourcebindings.work.karmada.io team karmada-guard.io/allow-deletion=team --field-manager=unlock"
	mutation.run(t, rules.BindingPlacement, karmada.ClusterResourceBindings, map[string]ruleCase{
		"a move, with its data not kept": {
			config: config + "\n" + notKeeping, old: on("team-prod", "{name: tokyo}"), object: on("team-prod", oslo), lookups: withTokyo(karmada.Cluster{}),
			patched: on("team-prod", "{name: tokyo}, {name: oslo}"), warnings: []string{refusal},
		},
	})
	validation.run(t, rules.BindingPlacement, karmada.ClusterResourceBindings, map[string]ruleCase{
		"one of two members": {
			config: config, old: on("team-prod", both), object: on("team-prod", oslo), lookups: withTokyo(karmada.Cluster{}),
			refusal: refusal + "\n",
		},
		"an unlocked namespace": {config: config, old: on("team-prod", both), object: on("team-prod", oslo), lookups: withTokyo(karmada.Cluster{}, unlocked)},
		"a further member":      {config: config, old: on("team-prod", oslo), object: on("team-prod", both), noCall: true},
		"another namespace":     {config: config, old: on("team-test", both), object: on("team-test", oslo), noCall: true},
	})
}
