package rules_test

import (
	"testing"

	"github.com/karmada-guard/karmada-guard/pkg/karmada"
	"github.com/karmada-guard/karmada-guard/pkg/policy"
	"github.com/karmada-guard/karmada-guard/pkg/rules"
)

const (
	ofDeployment = "resource: {apiVersion: apps/v1, kind: Deployment, namespace: shop, name: web}, "
	onTokyo      = "clusters: [{name: tokyo}], "
	claimed      = "labels: {propagationpolicy.karmada.io/permanent-id: one}, annotations: {propagationpolicy.karmada.io/name: shop}, "
	ownedByWeb   = "ownerReferences: [{apiVersion: apps/v1, kind: Deployment, name: web}], "
	unlockedWeb  = "annotations: {karmada-guard.io/allow-deletion: web}, "

	unlockBinding = "kubectl annotate resourcebindings.work.karmada.io --namespace shop web karmada-guard.io/allow-deletion=web --field-manager=unlock"
)

func binding(metadata, spec string) string {
	return "{kind: ResourceBinding, metadata: {" + metadata + "namespace: shop, name: web}, spec: {" + spec + "}}"
}

var terminatingShop = &policy.Object{Name: "shop", Terminating: true}

// withWorkOnTokyo takes the rest of the spec of the binding's Work.
func withWorkOnTokyo(t *testing.T, spec string) policy.State {
	state, work := withTokyo(karmada.Cluster{}), parse(t, storedWork(ofBinding, spec))
	state.Works = map[karmada.Reference]*policy.Object{work.Reference(): work}
	return state
}

func TestBindingDeletion(t *testing.T) {
	const loss = `ResourceBinding "shop/web" delivers Deployment "shop/web" to member cluster "tokyo", which would lose it until the template next changes`
	const refusal = loss + "; delete the template or change its propagation policy instead, or run:\n" + unlockBinding
	wanted := binding(claimed+ownedByWeb, ofDeployment+onTokyo)
	preserved := binding(claimed+ownedByWeb, ofDeployment+onTokyo+"preserveResourcesOnDeletion: true")
	evicted := func(mode string) string {
		return binding(claimed+ownedByWeb, ofDeployment+"gracefulEvictionTasks: [{fromCluster: tokyo, purgeMode: "+mode+"}]")
	}
	validation.run(t, rules.BindingDeletion, karmada.ResourceBindings, map[string]ruleCase{
		"by kubectl":      {old: wanted, shape: byKubectl, refusal: refusal},
		"by a script":     {old: wanted, shape: byKarmada, refusal: refusal},
		"in a collection": {old: wanted, shape: inCollection, webhook: byController, refusal: refusal},
		"of a dependency": {old: binding(ownedByWeb, ofDeployment+"requiredBy: [{clusters: [{name: tokyo}]}]"), shape: byKubectl, refusal: refusal},
		"of a kept copy": {
			old: binding(ownedByWeb, ofClaim+requiredBy(own("tokyo"))), shape: byKubectl,
			refusal: `ResourceBinding "shop/web" keeps PersistentVolumeClaim "shop/data" on member cluster "tokyo", which would lose it; ` +
				"to delete a kept copy, use karmada-guard kept --delete data --namespace shop instead, or run:\n" + unlockBinding,
		},
		"under Warn": {
			config: "namespaces: {deletion: Warn}", old: wanted, shape: byKubectl,
			warnings: []string{loss + "; protection.bindings: Deny would refuse this"},
		},

		"preserved":                            {old: preserved, shape: byKubectl, lookups: withWorkOnTokyo(t, "preserveResourcesOnDeletion: true")},
		"preserved, which its Work is not yet": {old: preserved, shape: byKubectl, lookups: withWorkOnTokyo(t, ""), refusal: refusal},

		"evicted gracefully":  {old: evicted("Gracefully"), shape: byKubectl, refusal: refusal},
		"evicted directly":    {old: evicted("Directly"), shape: byKubectl},
		"evicted immediately": {old: evicted("Immediately"), shape: byKubectl},

		"by the garbage collector": {old: wanted, shape: byGarbageCollector, noCall: true},
		"with no policy":           {old: binding(ownedByWeb, ofDeployment+onTokyo), shape: byKubectl, noCall: true},
		"with no owner":            {old: binding(claimed, ofDeployment+onTokyo), shape: byKubectl, noCall: true},
		"with no member":           {old: binding(claimed+ownedByWeb, ofDeployment), shape: byKubectl, noCall: true},
		"unlocked":                 {old: binding(unlockedWeb+ownedByWeb, "requiredBy: [{clusters: [{name: tokyo}]}]"), shape: byKubectl, noCall: true},
		"under Allow":              {config: "protection: {bindings: Allow}", old: wanted, shape: byKubectl, noCall: true},

		"in a terminating namespace": {old: wanted, shape: inCollection, webhook: byController, lookups: policy.State{Namespaces: byName(terminatingShop)}},
		"whose namespace cannot be read": {
			old: wanted, shape: byKubectl, lookups: unreachable{},
			refusal: `ResourceBinding "shop/web" was not checked, since the guard could not read its namespace: timed out; try again`,
		},
	})
}
