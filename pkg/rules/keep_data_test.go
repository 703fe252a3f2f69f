package rules_test

import (
	"strings"
	"testing"

	"github.com/karmada-guard/karmada-guard/pkg/karmada"
	"github.com/karmada-guard/karmada-guard/pkg/rules"
)

const (
	notKeeping = "protection: {keepData: false}\n"
	ofClaim    = "resource: {apiVersion: v1, kind: PersistentVolumeClaim, namespace: shop, name: data}, "
)

func targets(members ...string) string {
	return "clusters: [{name: " + strings.Join(members, "}, {name: ") + "}]"
}

// own is the guard's entry, and ofDB Karmada's.
func own(members ...string) string {
	return "{namespace: shop, name: web, " + targets(members...) + "}"
}
func ofDB(members ...string) string {
	return "{namespace: shop, name: db, " + targets(members...) + "}"
}

func requiredBy(entries ...string) string {
	return "requiredBy: [" + strings.Join(entries, ", ") + "], "
}

func TestKeepData(t *testing.T) {
	claim := func(entries ...string) string { return binding("", ofClaim+requiredBy(entries...)) }
	placed := func(resource string) ruleCase {
		spec := "resource: {" + resource + "}, " + onTokyo
		return ruleCase{object: binding("", spec), patched: binding("", spec+requiredBy(own("tokyo")))}
	}
	evicted := func(mode string) string {
		return binding("", ofClaim+requiredBy(own("tokyo"))+"gracefulEvictionTasks: [{fromCluster: tokyo, purgeMode: "+mode+"}]")
	}
	mutation.run(t, rules.KeepData, karmada.ResourceBindings, map[string]ruleCase{
		"a claim that follows a workload": {object: claim(ofDB("tokyo")), patched: claim(ofDB("tokyo"), own("tokyo"))},
		"a claim that a policy places":    placed("apiVersion: v1, kind: PersistentVolumeClaim"),
		"a Namespace":                     placed("apiVersion: v1, kind: Namespace"),
		"a CRD":                           placed("apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition"),
		"a move": {
			old:    claim(own("tokyo"), ofDB("tokyo")),
			object: claim(own("tokyo"), ofDB("oslo")), patched: claim(own("oslo", "tokyo"), ofDB("oslo")),
		},
		"a move before the leader has listed the member": {
			old:    claim(ofDB("tokyo")),
			object: claim(ofDB("oslo")), patched: claim(ofDB("oslo"), own("oslo", "tokyo")),
		},
		"the entry is taken from a member that is in use": {
			old:    claim(ofDB("tokyo"), own("tokyo")),
			object: claim(ofDB("tokyo")), patched: claim(ofDB("tokyo"), own("tokyo")),
		},
		"an eviction that would wait for the kept copy to go": {object: evicted("Directly"), patched: evicted("Gracefully")},
		"unlocked": {
			object:  binding(unlockedWeb, ofClaim+requiredBy(own("oslo", "tokyo"), ofDB("oslo"))),
			patched: binding(unlockedWeb, ofClaim+requiredBy(ofDB("oslo"))),
		},

		"a member that is listed": {object: claim(ofDB("tokyo"), own("tokyo")), noCall: true},
		"the workload leaves":     {old: claim(ofDB("tokyo"), own("tokyo")), object: claim(own("tokyo")), noCall: true},
		"kept --delete":           {old: claim(ofDB("oslo"), own("oslo", "tokyo")), object: claim(ofDB("oslo"), own("oslo")), noCall: true},
		"on no member yet":        {object: claim(), noCall: true},
		"unlocked, with no entry": {object: binding(unlockedWeb, ofClaim+onTokyo), noCall: true},
		"a workload":              {object: binding("", ofDeployment+onTokyo), noCall: true},
		"another group's kind":    {object: binding("", "resource: {apiVersion: example.com/v1, kind: Namespace}, "+onTokyo), noCall: true},
		"turned off":              {config: notKeeping, object: claim(ofDB("tokyo")), noCall: true},
		"while only observing":    {config: "namespaces: {deletion: Warn}", object: claim(ofDB("tokyo")), noCall: true},
	})
}

func TestUnlistedDataWaitsForTheGuard(t *testing.T) {
	claim := func(entries ...string) string { return binding("", ofClaim+requiredBy(entries...)) }
	const atRisk = "-at-risk"
	mutation.run(t, rules.KeepData, karmada.ResourceBindings, map[string]ruleCase{
		"its workload leaves": {old: claim(ofDB("tokyo")), object: claim(), patched: claim(own("tokyo")), webhook: atRisk},
		"its workload moves back to a listed member": {
			old:    claim(own("tokyo"), ofDB("oslo")),
			object: claim(own("tokyo"), ofDB("tokyo")), patched: claim(own("oslo", "tokyo"), ofDB("tokyo")), webhook: atRisk,
		},
		"its own placement fits no member": {
			old: binding("", ofClaim+onTokyo), object: binding("", ofClaim), patched: binding("", ofClaim+requiredBy(own("tokyo"))), webhook: atRisk,
		},

		"its workload needs it on a further member": {
			old:    claim(ofDB("tokyo")),
			object: claim(ofDB("oslo")), patched: claim(ofDB("oslo"), own("oslo", "tokyo")), webhook: atRisk, noCall: true,
		},
		"a listed member": {old: claim(ofDB("tokyo"), own("tokyo")), object: claim(own("tokyo")), webhook: atRisk, noCall: true},
		"kept --delete":   {old: claim(own("oslo", "tokyo")), object: claim(own("oslo")), webhook: atRisk, noCall: true},
		"unlocked":        {old: claim(ofDB("tokyo")), object: binding(unlockedWeb, ofClaim), webhook: atRisk, noCall: true},
	})
}

func TestKeepDataOfAStatefulSet(t *testing.T) {
	const (
		idle    = "placement: {}, "
		running = "placement: {}, replicas: 1, "
		divided = "placement: {replicaScheduling: {replicaSchedulingType: Divided}}, replicas: 1, "
		onOslo  = "clusters: [{name: oslo}], "
		since   = `annotations: {karmada-guard.io/kept-since: '{"oslo":"2026-01-02T00:00:00Z","tokyo":"2026-01-01T00:00:00Z"}'}, `
	)
	set := func(metadata, spec string) string {
		return binding(metadata, "resource: {apiVersion: apps/v1, kind: StatefulSet}, "+spec)
	}
	onBoth := requiredBy(own("oslo", "tokyo"))
	mutation.run(t, rules.KeepData, karmada.ResourceBindings, map[string]ruleCase{
		"scaled to zero": {object: set("", idle+onTokyo), patched: set("", idle+onTokyo+requiredBy(own("tokyo")))},
		"scaled up":      {object: set("", running+onTokyo+requiredBy(own("tokyo"))), patched: set("", running+onTokyo+requiredBy())},
		"scaled up on another member": {
			object: set("", running+onOslo+onBoth), patched: set("", running+onOslo+requiredBy()), webhook: "-at-risk",
		},
		"scaled up, before the scheduler has placed it": {object: set("", running+requiredBy(own("tokyo")))},
		"the same, with a copy of an earlier placement": {
			object:  set(since, running+onBoth),
			patched: set(`annotations: {karmada-guard.io/kept-since: '{"oslo":"2026-01-02T00:00:00Z"}'}, `, running+requiredBy(own("oslo"))),
		},

		"running": {object: set("", running+onTokyo), noCall: true},
		// Karmada gives a member that only requiredBy lists none of the divided replicas.
		"divided, it need not wait for the guard": {
			object: set("", divided+onOslo+onBoth), patched: set("", divided+onOslo+requiredBy()), webhook: "-at-risk", noCall: true,
		},
		"a dependency, whose replicas are not known": {object: set("", requiredBy(ofDB("tokyo"))), noCall: true},
	})
}
