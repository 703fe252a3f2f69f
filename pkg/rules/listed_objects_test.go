package rules_test

import (
	"fmt"
	"testing"

	"github.com/karmada-guard/karmada-guard/pkg/karmada"
	"github.com/karmada-guard/karmada-guard/pkg/policy"
	"github.com/karmada-guard/karmada-guard/pkg/rules"
)

const listingAll = "protection: {objects: [{resources: ['*'], namespaces: ['*']}]}\n"

func inShop(name, metadata string) string {
	return fmt.Sprintf("{kind: Thing, metadata: {%snamespace: shop, name: %s}}", metadata, name)
}

func protected(config, resource, name, metadata string) ruleCase {
	return ruleCase{
		config: config, resource: karmada.ParseResource(resource), old: inShop(name, metadata), shape: byKubectl,
		refusal: fmt.Sprintf(`Thing "shop/%s" is protected by protection.objects[0]`+onPurpose+
			"kubectl annotate %s --namespace shop %[1]s karmada-guard.io/allow-deletion=%[1]s --field-manager=unlock", name, resource),
	}
}

func unprotected(config, resource, name, metadata string) ruleCase {
	return ruleCase{config: config, resource: karmada.ParseResource(resource), old: inShop(name, metadata), shape: byKubectl, noCall: true}
}

func TestAWildcardLeavesOutWhatToolsDelete(t *testing.T) {
	const (
		hook       = "annotations: {helm.sh/hook: pre-install}, "
		release    = "sh.helm.release.v1.web.v1"
		generated  = "web-7b2k5c89dm"
		withSecret = "protection: {objects: [{resources: ['*', secrets], namespaces: ['*']}]}"
		replicator = "copiers: [{preset: replicator}]"
		replicated = "annotations: {replicator.v1.mittwald.de/replicated-from-version: '1'}, "
	)
	validation.run(t, rules.ObjectDeletion, karmada.Resource{}, map[string]ruleCase{
		"a Service":                  protected(listingAll, "services", "web", ""),
		"a custom resource":          protected(listingAll, "widgets.example.com", "web", ""),
		"a policy":                   protected(listingAll, "overridepolicies.policy.karmada.io", "web", ""),
		"a claim that has an owner":  protected(listingAll, "persistentvolumeclaims", "web", ownedByWeb),
		"a claim that is a hook":     protected(listingAll, "persistentvolumeclaims", "web", hook),
		"a named hook":               protected(withSecret, "secrets", "web", hook),
		"a named generated Secret":   protected(withSecret, "secrets", generated, ""),
		"a name that is not a hash":  protected(listingAll, "configmaps", "web-production", ""),
		"a copy of no listed copier": protected(listingAll, "secrets", "web", replicated),

		"Helm's release":       unprotected(listingAll, "secrets", release, ""),
		"even if it is named":  unprotected(withSecret, "secrets", release, ""),
		"a hook of Helm's":     unprotected(listingAll, "secrets", "web", hook),
		"a hook of Argo CD's":  unprotected(listingAll, "secrets", "web", "annotations: {argocd.argoproj.io/hook: PreSync}, "),
		"a generated one":      unprotected(listingAll, "configmaps", generated, ""),
		"an Event":             unprotected(listingAll, "events.events.k8s.io", "web", ""),
		"a Lease":              unprotected(listingAll, "leases.coordination.k8s.io", "web", ""),
		"a finished Job":       unprotected(listingAll, "jobs.batch", "web", ""),
		"one with an owner":    unprotected(listingAll, "replicasets.apps", "web", ownedByWeb),
		"the default account":  unprotected(listingAll, "serviceaccounts", "default", ""),
		"one that a join made": unprotected(listingAll, "serviceaccounts", "web", "labels: {karmada.io/system: 'true'}, "),
		"HNC's copy":           unprotected(listingAll, "secrets", "web", "labels: {hnc.x-k8s.io/inherited-from: root}, "),
		"a copier's copy":      unprotected(listingAll+replicator, "secrets", "web", replicated),
		"a cluster-scoped one": {
			config: listingAll, resource: karmada.ClusterRoleBindings, old: "{metadata: {name: web}}", shape: byKubectl, noCall: true,
		},
		"in an execution space": {
			config: listingAll, resource: karmada.Secrets, old: "{metadata: {namespace: karmada-es-tokyo, name: web}}", shape: byKubectl, noCall: true,
		},
	})
}

func TestASelectorGoesByTheStoredLabels(t *testing.T) {
	const config = "protection: {objects: [{resources: ['*'], selector: 'env in (prod, live),tier!=cache,!scratch'}]}"
	labelled := func(labels string) string { return "labels: {" + labels + "}, " }
	validation.run(t, rules.ObjectDeletion, karmada.Resource{}, map[string]ruleCase{
		"selected":       protected(config, "services", "web", labelled("env: prod")),
		"another tier":   protected(config, "services", "web", labelled("env: live, tier: web")),
		"no labels":      unprotected(config, "services", "web", ""),
		"another value":  unprotected(config, "services", "web", labelled("env: test")),
		"an unequal one": unprotected(config, "services", "web", labelled("env: prod, tier: cache")),
		"an absent key":  unprotected(config, "services", "web", labelled("env: prod, scratch: ''")),
	})
}

func holdingInShop(resource karmada.Resource, kind string, names ...string) policy.State {
	state := policy.State{Contents: map[karmada.Resource][]*policy.Object{}}
	for _, name := range names {
		o := &policy.Object{Kind: kind, Namespace: "shop", Name: name, Annotations: keys{policy.UnlockAnnotation: "unlocked"}}
		state.Contents[resource] = append(state.Contents[resource], o)
	}
	return state
}

func TestANamespaceCannotTakeListedObjectsWithIt(t *testing.T) {
	const (
		loss     = `namespace "shop" would take with it what protection.objects[1] protects: PersistentVolumeClaim "shop/a"`
		wayOut   = "; to delete all of that on purpose, first run:\n"
		onMember = listingObjects + "site: Cluster"
	)
	claims := func(names ...string) policy.State {
		return holdingInShop(karmada.Claims, "PersistentVolumeClaim", names...)
	}
	shop, copied := namespace("shop", ""), namespace("shop", "labels: {karmada.io/managed: 'true'}")
	validation.run(t, rules.NamespaceDeletion, karmada.Namespaces, map[string]ruleCase{
		"one": {config: listingObjects, old: shop, lookups: claims("a"), refusal: loss + wayOut + unlockNamespace("shop")},
		"many": {
			config: listingObjects, old: shop, lookups: claims("a", "b", "c", "d"),
			refusal: loss + `, PersistentVolumeClaim "shop/b", PersistentVolumeClaim "shop/c", and more` + wayOut + unlockNamespace("shop"),
		},
		"under Warn": {
			config: listingObjects + "namespaces: {deletion: Warn}", old: shop, lookups: claims("a"),
			warnings: []string{loss + "; namespaces.deletion: Deny would refuse this"},
		},
		"Karmada's copy, by a person": {config: onMember, old: copied, lookups: claims("a"), refusal: loss + wayOut + unlockNamespace("shop")},
		"that cannot be listed": {
			config: listingObjects, old: shop, lookups: unlistable{},
			refusal: `namespace "shop" may take protected objects with it, and the guard could not read them: timed out; try again, or run:` +
				"\n" + unlockNamespace("shop"),
		},

		"empty":                     {config: listingObjects, old: shop},
		"with only unlocked ones":   {config: listingObjects, old: shop, lookups: claims("unlocked")},
		"with what every one has":   {config: listingAll, old: shop, lookups: holdingInShop(karmada.ConfigMaps, "ConfigMap", "kube-root-ca.crt")},
		"to which no entry applies": {config: listingObjects, old: namespace("test", ""), noCall: true},
		"unlocked": {
			config: listingObjects, old: namespace("shop", "annotations: {karmada-guard.io/allow-deletion: shop}"), lookups: claims("a"), noCall: true,
		},
		"Karmada's copy, by Karmada": {
			config: onMember, old: copied, user: "system:serviceaccount:karmada-cluster:karmada-tokyo", lookups: claims("a"), noCall: true,
		},
	})

	tree := claims("a")
	tree.Namespaces = byName(subNamespace("shop", "root"))
	validation.run(t, rules.AnchorDeletion, karmada.SubNamespaces, map[string]ruleCase{"through its anchor": {
		config: listingObjects + withAccurate, old: "{kind: SubNamespace, metadata: {namespace: root, name: shop}}", lookups: tree,
		refusal: `deleting SubNamespace "root/shop" deletes its namespace: ` + loss + wayOut + unlockNamespace("shop"),
	}})
	validation.run(t, rules.NamespaceDeletion, karmada.Namespaces, map[string]ruleCase{"through its parent": {
		config: listingObjects + withAccurate, old: namespace("root", ""), lookups: tree,
		refusal: `deleting namespace "root" deletes its sub-namespaces, and ` + loss + wayOut + unlockNamespace("shop"),
	}})
}

func TestACRDCannotTakeListedObjectsWithIt(t *testing.T) {
	const (
		byName  = "protection: {objects: [{resources: [widgets.example.com]}]}"
		crd     = "{kind: CustomResourceDefinition, metadata: {name: widgets.example.com}}"
		refusal = `CustomResourceDefinition "widgets.example.com" would take with it what protection.objects[0] protects: Widget "shop/a"; ` +
			"to delete all of that on purpose, first run:\nkubectl annotate customresourcedefinitions.apiextensions.k8s.io widgets.example.com " +
			"karmada-guard.io/allow-deletion=widgets.example.com --field-manager=unlock"
	)
	widgets := holdingInShop(karmada.ParseResource("widgets.example.com"), "Widget", "a")
	validation.run(t, rules.ObjectDeletion, karmada.CRDs, map[string]ruleCase{
		"listed by name":     {config: byName, old: crd, shape: byKubectl, lookups: widgets, refusal: refusal},
		"under a wildcard":   {config: listingAll, old: crd, shape: byKubectl, lookups: widgets, refusal: refusal},
		"with no objects":    {config: byName, old: crd, shape: byKubectl},
		"of another kind":    {config: byName, old: "{metadata: {name: gadgets.example.com}}", shape: byKubectl, lookups: widgets, noCall: true},
		"beside other kinds": {config: listingAll, old: "{metadata: {name: gadgets.example.com}}", shape: byKubectl, lookups: widgets},
	})
}

type unlistable struct{ policy.State }

func (unlistable) Find(policy.Search) ([]*policy.Object, error) { return nil, errTimeout }
