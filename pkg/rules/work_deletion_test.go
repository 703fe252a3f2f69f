package rules_test

import (
	"testing"

	"github.com/karmada-guard/karmada-guard/pkg/karmada"
	"github.com/karmada-guard/karmada-guard/pkg/policy"
	"github.com/karmada-guard/karmada-guard/pkg/rules"
)

const (
	byKubectl          = "name: web, options: {propagationPolicy: Background}"
	byKarmada          = "name: web, options: {}"
	byGarbageCollector = "name: web, options: {propagationPolicy: Background, preconditions: {uid: one}}"
	inCollection       = "options: {}"
	// byController is the webhook that fails open.
	byController = "-by-controller"

	ofBinding = "annotations: {resourcebinding.karmada.io/namespace: shop, resourcebinding.karmada.io/name: web}"
)

func storedWork(metadata, spec string) string {
	return "{kind: Work, metadata: {namespace: karmada-es-tokyo, name: web, " + metadata + "}, spec: {workload: {manifests: [" + clean + "]}, " + spec + "}}"
}

// withoutBindings is what the rights of release 0.1.0 allow.
type withoutBindings struct{ policy.State }

func (withoutBindings) Binding(karmada.Reference) (*policy.Object, error) { return nil, errTimeout }

func TestWorkDeletion(t *testing.T) {
	const unlock = ", or run:\nkubectl annotate works.work.karmada.io --namespace karmada-es-tokyo web karmada-guard.io/allow-deletion=web --field-manager=unlock"
	const refusal = `Work "karmada-es-tokyo/web" delivers ConfigMap "shop/web" to member cluster "tokyo", which would lose it, and Karmada does not put it back; ` +
		"delete the template or change its propagation policy instead" + unlock
	const unchecked = `Work "karmada-es-tokyo/web" was not checked, since the guard could not read whether Karmada still wants it: timed out`
	bound, ofNamespace := storedWork(ofBinding, ""), storedWork("ownerReferences: [{apiVersion: v1, kind: Namespace, name: shop, uid: first}]", "")
	wanted := func(tokyo karmada.Cluster, namespaces ...*policy.Object) policy.State {
		state := withTokyo(tokyo, namespaces...)
		state.Bindings = map[karmada.Reference]*policy.Object{
			{Namespace: "shop", Name: "web"}: parse(t, "{kind: ResourceBinding, spec: {clusters: [{name: oslo}, {name: tokyo}]}}"),
			{Name: "role"}:                   parse(t, "{kind: ClusterResourceBinding, spec: {clusters: [{name: tokyo}]}}"),
		}
		return state
	}
	lookups := wanted(karmada.Cluster{})
	validation.run(t, rules.WorkDeletion, karmada.Works, map[string]ruleCase{
		"by kubectl":               {old: bound, shape: byKubectl, lookups: lookups, refusal: refusal},
		"in a collection":          {old: bound, shape: inCollection, webhook: byController, lookups: lookups, refusal: refusal},
		"with only preconditions":  {old: bound, shape: "name: web, options: {preconditions: {uid: one}}", lookups: lookups, refusal: refusal},
		"of a cluster's binding":   {old: storedWork("annotations: {clusterresourcebinding.karmada.io/name: role}", ""), shape: byKubectl, lookups: lookups, refusal: refusal},
		"by Karmada":               {old: bound, shape: byKarmada, lookups: lookups, noCall: true},
		"by the garbage collector": {old: bound, shape: byGarbageCollector, lookups: lookups, noCall: true},
		"preserved":                {old: storedWork(ofBinding, "preserveResourcesOnDeletion: true"), shape: byKubectl, lookups: lookups, noCall: true},
		"written by hand":          {old: storedWork("", ""), shape: byKubectl, lookups: lookups, noCall: true},
		"that has moved":           {old: bound, shape: byKubectl, lookups: withTokyo(karmada.Cluster{})},
		"in an unjoin":             {old: bound, webhook: byController, lookups: wanted(karmada.Cluster{Terminating: true})},
		"in a terminating space":   {old: bound, webhook: byController, lookups: wanted(karmada.Cluster{}, &policy.Object{Name: "karmada-es-tokyo", Terminating: true})},
		"in an unlocked space":     {old: bound, shape: byKubectl, lookups: wanted(karmada.Cluster{}, unlockedSpace)},
		"in an ignored space":      {config: "namespaces: {ignore: [karmada-es-t*]}", old: bound, shape: byKubectl, lookups: lookups, noCall: true},
		"of a namespace": {
			old: ofNamespace, shape: byKubectl, lookups: wanted(karmada.Cluster{}, &policy.Object{Name: "shop", UID: "first"}),
			refusal: `Work "karmada-es-tokyo/web" delivers namespace "shop" to member cluster "tokyo", which would lose it with all that is in it; ` +
				"to stop propagating it, use karmada-guard detach shop instead" + unlock,
		},
		"of a terminating namespace":   {old: ofNamespace, shape: byKubectl, lookups: wanted(karmada.Cluster{}, &policy.Object{Name: "shop", UID: "first", Terminating: true})},
		"of an earlier namespace":      {old: ofNamespace, shape: byKubectl, lookups: wanted(karmada.Cluster{}, &policy.Object{Name: "shop", UID: "second"})},
		"whose binding cannot be read": {old: bound, shape: byKubectl, lookups: withoutBindings{lookups}, refusal: unchecked + "; try again"},
		"the same in a collection":     {old: bound, shape: inCollection, webhook: byController, lookups: withoutBindings{lookups}, warnings: []string{unchecked}},
		"the same under Warn": {
			config: "protection: {works: Warn}", old: bound, shape: byKubectl, lookups: withoutBindings{lookups}, warnings: []string{unchecked},
		},
	})
}
