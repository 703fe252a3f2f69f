package rules_test

import (
	"testing"

	"github.com/karmada-guard/karmada-guard/pkg/karmada"
	"github.com/karmada-guard/karmada-guard/pkg/policy"
	"github.com/karmada-guard/karmada-guard/pkg/rules"
)

const listingObjects = `protection:
  objects:
    - {resources: [customresourcedefinitions.apiextensions.k8s.io], names: ["*.example.com"]}
    - {resources: [statefulsets.apps, persistentvolumeclaims], namespaces: ["*op"]}
`

func TestDeletingAListedClusterScopedObject(t *testing.T) {
	crd := func(name string) string { return "{kind: CustomResourceDefinition, metadata: {name: " + name + "}}" }
	validation.run(t, rules.ObjectDeletion, karmada.CRDs, map[string]ruleCase{
		"listed": {
			config: listingObjects, old: crd("a.example.com"), shape: byKubectl,
			refusal: `CustomResourceDefinition "a.example.com" is protected by protection.objects[0], and deleting it deletes every object of that kind` +
				onPurpose + "kubectl annotate customresourcedefinitions.apiextensions.k8s.io a.example.com karmada-guard.io/allow-deletion=a.example.com --field-manager=unlock",
		},
		"another name": {config: listingObjects, old: crd("a.example.org"), shape: byKubectl, noCall: true},
		"by default":   {old: crd("a.example.com"), shape: byKubectl, noCall: true},
	})
}

func TestDeletingAListedNamespacedObject(t *testing.T) {
	const (
		loss    = `PersistentVolumeClaim "shop/web" is protected by protection.objects[1]`
		refusal = loss + onPurpose + "kubectl annotate persistentvolumeclaims --namespace shop web karmada-guard.io/allow-deletion=web --field-manager=unlock"
		copied  = "labels: {karmada.io/managed: 'true'}, "
	)
	claim := func(metadata string) string {
		return "{kind: PersistentVolumeClaim, metadata: {" + metadata + "namespace: shop, name: web}}"
	}
	validation.run(t, rules.ObjectDeletion, karmada.Resource{Name: "persistentvolumeclaims"}, map[string]ruleCase{
		"listed":                          {config: listingObjects, old: claim(""), shape: byKubectl, refusal: refusal},
		"with an owner":                   {config: listingObjects, old: claim(ownedByWeb), shape: byKubectl, refusal: refusal},
		"with preconditions alone":        {config: listingObjects, old: claim(""), shape: byGarbageCollector, refusal: refusal},
		"a member's own":                  {config: listingObjects + "site: Cluster", old: claim(""), shape: byKubectl, refusal: refusal},
		"a template with Karmada's label": {config: listingObjects, old: claim(copied), shape: byKubectl, refusal: refusal},
		"under Warn": {
			config: listingObjects + "namespaces: {deletion: Warn}", old: claim(""), shape: byKubectl,
			warnings: []string{loss + "; namespaces.deletion: Deny would refuse this"},
		},

		"by the garbage collector":  {config: listingObjects, old: claim(ownedByWeb), shape: byGarbageCollector, noCall: true},
		"by its owner's controller": {config: listingObjects, old: claim(ownedByWeb), shape: byKarmada, noCall: true},
		"by one that deletes as kubectl does": {
			config: listingObjects, old: claim(ownedByWeb), shape: byKubectl, user: "system:serviceaccount:kube-system:cronjob-controller", noCall: true,
		},
		"Karmada's copy":       {config: listingObjects + "site: Cluster", old: claim(copied), shape: byKarmada, noCall: true},
		"unlocked":             {config: listingObjects, old: claim(unlockedWeb), shape: byKubectl, noCall: true},
		"in another namespace": {config: listingObjects, old: "{metadata: {namespace: test, name: web}}", shape: byKubectl, noCall: true},
		"in a terminating namespace": {
			config: listingObjects, old: claim(""), shape: inCollection, webhook: byController, lookups: policy.State{Namespaces: byName(terminatingShop)},
		},
		"whose namespace cannot be read": {
			config: listingObjects, old: claim(""), shape: byKubectl, lookups: unreachable{},
			refusal: `PersistentVolumeClaim "shop/web" was not checked, since the guard could not read its namespace: timed out; try again`,
		},
	})
}
