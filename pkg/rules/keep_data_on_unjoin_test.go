package rules_test

import (
	"testing"

	"github.com/karmada-guard/karmada-guard/pkg/karmada"
	"github.com/karmada-guard/karmada-guard/pkg/policy"
	"github.com/karmada-guard/karmada-guard/pkg/rules"
)

func dataWork(metadata, manifest string) string {
	return "{kind: Work, metadata: {namespace: karmada-es-tokyo, name: web, finalizers: [karmada.io/execution-controller], " + metadata + "}, " +
		"spec: {workload: {manifests: [" + manifest + "]}}}"
}

// withoutWorks is what the rights of release 0.3.0 allow.
type withoutWorks struct{ policy.State }

func (withoutWorks) Work(karmada.Reference) (*policy.Object, error) { return nil, errTimeout }

func TestKeepDataOnUnjoin(t *testing.T) {
	const (
		claim = "{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {namespace: shop, name: data}}"
		stays = ` stays on member cluster "tokyo", though its Work is deleted`
		// With the default, work-deletion would answer first.
		config = "protection: {works: Allow}\n"
	)
	bound, handwritten := dataWork(ofBinding, claim), dataWork("", claim)
	ofNamespace := dataWork("ownerReferences: [{apiVersion: v1, kind: Namespace, name: shop, uid: first}]", namespace("shop", ""))
	space, live, leaving := &policy.Object{Name: "karmada-es-tokyo"}, karmada.Cluster{}, karmada.Cluster{Terminating: true}
	wanting, dropping := binding("", ofClaim+requiredBy(own("tokyo"))), binding("", ofClaim+requiredBy(own("oslo")))
	stored := func(work, binding string, tokyo karmada.Cluster, namespaces ...*policy.Object) policy.State {
		state := withTokyo(tokyo, append([]*policy.Object{space}, namespaces...)...)
		state.Works = map[karmada.Reference]*policy.Object{{Namespace: space.Name, Name: "web"}: parse(t, work)}
		if binding != "" {
			state.Bindings = map[karmada.Reference]*policy.Object{{Namespace: "shop", Name: "web"}: parse(t, binding)}
		}
		return state
	}
	released := func(work, data string, lookups policy.State) ruleCase {
		return ruleCase{config: config, old: work, shape: inCollection, lookups: lookups, released: true, warnings: []string{data + stays}}
	}
	deleted := func(work string, lookups policy.State) ruleCase {
		return ruleCase{config: config, old: work, shape: inCollection, lookups: lookups}
	}
	byName := func(shape string, c ruleCase) ruleCase {
		c.shape, c.webhook = shape, byController
		return c
	}
	noCall := func(c ruleCase) ruleCase {
		c.noCall = true
		return c
	}
	const theClaim = `PersistentVolumeClaim "shop/data"`
	unlockedSpace := &policy.Object{Name: space.Name, Annotations: keys{policy.UnlockAnnotation: space.Name}}
	configMap := dataWork(ofBinding, clean)

	validation.run(t, rules.KeepDataOnUnjoin, karmada.Works, map[string]ruleCase{
		"an unjoin":                     released(bound, theClaim, stored(bound, wanting, leaving)),
		"after the scheduler was first": released(bound, theClaim, stored(bound, dropping, leaving)),
		"unregister":                    byName(byKarmada, released(bound, theClaim, stored(bound, wanting, live))),
		"a Namespace":                   released(ofNamespace, `Namespace "shop"`, stored(ofNamespace, "", leaving, &policy.Object{Name: "shop", UID: "first"})),
		"a Namespace, by a script that must wait for the guard": {
			config: config, old: ofNamespace, shape: byKarmada, lookups: stored(ofNamespace, "", live, &policy.Object{Name: "shop", UID: "first"}),
			released: true, warnings: []string{`Namespace "shop"` + stays},
		},
		"a handwritten Work, in an unjoin": released(handwritten, theClaim, stored(handwritten, "", leaving)),

		"kept --delete":                 byName(byKarmada, deleted(bound, stored(bound, dropping, live))),
		"a handwritten Work, by itself": {config: config, old: handwritten, shape: byKubectl, lookups: stored(handwritten, "", live)},
		"its template is deleted":       deleted(bound, stored(bound, "", leaving)),
		"its namespace is deleted":      deleted(ofNamespace, stored(ofNamespace, "", leaving, terminatingShop)),
		"its binding is unlocked":       deleted(bound, stored(bound, binding(unlockedWeb, ofClaim+onTokyo), leaving)),
		"its space is unlocked":         deleted(bound, stored(bound, wanting, leaving, unlockedSpace)),
		"a review that is made up":      deleted(bound, stored(configMap, wanting, leaving)),

		"no data":                  noCall(deleted(configMap, stored(configMap, wanting, leaving))),
		"by the garbage collector": noCall(byName(byGarbageCollector, deleted(ofNamespace, stored(ofNamespace, "", live)))),
		"turned off":               {config: "protection: {works: Allow, keepData: false}", old: bound, shape: inCollection, noCall: true},

		"unregister waits for the right to read the Work": byName(byKarmada, ruleCase{
			config: config, old: bound, lookups: withoutWorks{stored(bound, wanting, live)},
			refusal: `Work "karmada-es-tokyo/web" holds data that should stay on the member, and the guard could not remove its finalizer: ` +
				"timed out; try again, and if the guard lacks a right, karmada-guard status gives the command",
		}),
		"deleting a template does not": byName(byKarmada, ruleCase{config: config, old: bound, lookups: withoutWorks{stored(bound, "", live)}}),
		"the namespace controller tries again after a failed lookup": {
			config: config, old: bound, shape: inCollection, lookups: unreachable{},
			refusal: `Work "karmada-es-tokyo/web" holds data, and the guard could not read whether that should stay on the member: timed out; try again`,
		},
		"so does unregister": byName(byKarmada, ruleCase{
			config: config, old: bound, lookups: unreachable{},
			refusal: `Work "karmada-es-tokyo/web" holds data, and the guard could not read whether that should stay on the member: timed out; try again`,
		}),
	})
}
