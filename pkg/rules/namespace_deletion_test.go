package rules_test

import (
	"testing"

	"github.com/karmada-guard/karmada-guard/pkg/karmada"
	"github.com/karmada-guard/karmada-guard/pkg/policy"
	"github.com/karmada-guard/karmada-guard/pkg/rules"
)

const (
	withAccurate = "site: Cluster\naccurate: {enabled: true}\n"
	withHNC      = "site: Cluster\nhnc: {enabled: true}\n"
	onPurpose    = "; to delete it on purpose, first run:\n"
)

func unlockNamespace(name string) string {
	return "kubectl annotate namespace " + name + " karmada-guard.io/allow-deletion=" + name + " --field-manager=unlock"
}

func TestNamespaceDeletion(t *testing.T) {
	const controlPlane = `namespace "demo" holds Karmada's control plane, which stops without it`
	joined := func(accounts ...string) policy.State {
		return policy.State{Accounts: map[string][]string{"karmada-cluster": accounts}}
	}
	validation.run(t, rules.NamespaceDeletion, karmada.Namespaces, map[string]ruleCase{
		"ordinary": {old: namespace("shop", ""), noCall: true},
		"ignored":  {config: "namespaces: {ignore: [karmada-*]}", old: namespace("karmada-system", ""), noCall: true},
		"listed":   {config: "namespaces: {install: [de*]}", old: namespace("demo", ""), refusal: controlPlane + onPurpose + unlockNamespace("demo")},
		"discovered": {
			old: namespace("demo", ""), lookups: policy.State{Discovered: policy.Discovered{Install: []string{"demo"}}},
			refusal: controlPlane + onPurpose + unlockNamespace("demo"),
		},
		"under Warn": {
			config: "namespaces: {install: [demo], deletion: Warn}", old: namespace("demo", ""),
			warnings: []string{controlPlane + "; namespaces.deletion: Deny would refuse this"},
		},
		"unlocked": {config: "namespaces: {install: [demo]}", old: namespace("demo", "annotations: {karmada-guard.io/allow-deletion: demo}"), noCall: true},
		"unlocked by another name": {
			config: "namespaces: {install: [demo]}", old: namespace("demo", "annotations: {karmada-guard.io/allow-deletion: 'true'}"),
			refusal: controlPlane + onPurpose + unlockNamespace("demo") + " --overwrite",
		},
		"terminating": {old: namespace("karmada-system", "deletionTimestamp: '2026-01-01T00:00:00Z'")},
		"on the host": {
			config: "site: Cluster", old: namespace("karmada-system", ""),
			refusal: `namespace "karmada-system" is where Karmada is installed and its pods run` + onPurpose + unlockNamespace("karmada-system"),
		},
		"made by a join": {
			old:     namespace("creds", "labels: {karmada.io/system: 'true'}"),
			refusal: `namespace "creds" is where Karmada keeps the credentials for its members` + onPurpose + unlockNamespace("creds"),
		},
		"a copy of one made by a join": {config: "site: Cluster", old: namespace("creds", "labels: {karmada.io/system: 'true', karmada.io/managed: 'true'}"), noCall: true},
		"of a live Cluster": {
			old: namespace("karmada-es-tokyo", ""), lookups: policy.State{LiveClusters: []string{"tokyo"}},
			refusal: `namespace "karmada-es-tokyo" holds every workload of member cluster "tokyo"; unjoin the cluster instead, or run:` + "\n" + unlockNamespace("karmada-es-tokyo"),
		},
		"in an unjoin": {old: namespace("karmada-es-tokyo", "")},
		"of a Cluster that cannot be read": {
			old: namespace("karmada-es-tokyo", ""), lookups: unreachable{},
			refusal: `namespace "karmada-es-tokyo" may hold every workload of member cluster "tokyo", and the guard could not read that Cluster: timed out; ` +
				"try again, or run:\n" + unlockNamespace("karmada-es-tokyo"),
		},
		"that a peer may have discovered": {
			old: namespace("demo", ""), lookups: unreachable{}, noCall: true,
			refusal: `namespace "demo" may be one that Karmada depends on, and the guard could not read the discovered namespaces: timed out; try again, or run:` + "\n" + unlockNamespace("demo"),
		},
		"on a joined member": {
			config: "site: Cluster", old: namespace("karmada-cluster", ""), lookups: joined("karmada-impersonator", "karmada-tokyo"),
			refusal: `namespace "karmada-cluster" holds ServiceAccount "karmada-tokyo", with which Karmada reaches this cluster; ` +
				"while Karmada has its Cluster, an unjoin removes both; if that is already deleted, run:\n" + unlockNamespace("karmada-cluster"),
		},
		"on a member, in an unjoin": {config: "site: Cluster", old: namespace("karmada-cluster", ""), lookups: joined("karmada-impersonator", "karmada-agent-sa")},
		"on a member whose accounts cannot be read": {
			config: "site: Cluster", old: namespace("karmada-cluster", ""), lookups: unreachable{},
			refusal: `namespace "karmada-cluster" may hold the account with which Karmada reaches this cluster, and the guard could not read its ServiceAccounts: timed out; ` +
				"try again, or run:\n" + unlockNamespace("karmada-cluster"),
		},
		"below a managed one": {
			config: withAccurate, old: namespace("leaf", "labels: {accurate.cybozu.com/parent: branch}"),
			lookups: policy.State{Namespaces: byName(subNamespace("leaf", "branch"), subNamespace("branch", "karmada-system"))},
			refusal: `namespace "leaf" is a sub-namespace of "karmada-system", which is where Karmada is installed and its pods run; ` +
				`to delete "leaf" on purpose, first run:` + "\n" + unlockNamespace("leaf"),
		},
		"above a managed one": {
			config: withAccurate, old: namespace("root", ""),
			lookups: policy.State{Namespaces: byName(subNamespace("branch", "root"), subNamespace("aside", "root"), subNamespace("karmada-system", "branch"))},
			refusal: `deleting namespace "root" deletes its sub-namespaces, and namespace "karmada-system" is where Karmada is installed and its pods run` +
				onPurpose + unlockNamespace("karmada-system"),
		},
		"in a cycle": {
			config: withAccurate, old: namespace("a", "labels: {accurate.cybozu.com/parent: b}"), noCall: true,
			lookups: policy.State{Namespaces: byName(subNamespace("a", "b"), subNamespace("b", "a"))},
		},
		"whose descendants cannot be listed": {
			config: withHNC, old: namespace("root", ""), lookups: unreachable{}, noCall: true,
			refusal: `deleting Namespace "root" may delete a namespace that Karmada depends on, and the guard could not read the namespaces below it: timed out; try again`,
		},
	})
}

func TestProtectedNamespaceDeletion(t *testing.T) {
	const protect, loss = "namespaces: {protect: [sh*], ignore: [shed]}", `namespace "shop" is protected by "sh*" in namespaces.protect[0], and deleting it deletes all that is in it`
	copied := namespace("shop", "labels: {karmada.io/managed: 'true'}")
	validation.run(t, rules.NamespaceDeletion, karmada.Namespaces, map[string]ruleCase{
		"on the control plane": {config: protect, old: copied, refusal: loss + ", on every member too, with the objects that exist only there" + onPurpose + unlockNamespace("shop")},
		"on a member":          {config: "site: Cluster\n" + protect, old: namespace("shop", ""), refusal: loss + onPurpose + unlockNamespace("shop")},
		"a copy on a member":   {config: "site: Cluster\n" + protect, old: copied, noCall: true},
		"ignored":              {config: protect, old: namespace("shed", ""), noCall: true},
		"with a role":          {config: "namespaces: {protect: ['*']}", old: namespace("karmada-es-tokyo", "")},
		"its ancestor": {
			config: withAccurate + protect, old: namespace("root", ""), lookups: policy.State{Namespaces: byName(subNamespace("shop", "root"))},
			refusal: `deleting namespace "root" deletes its sub-namespaces, and ` + loss + onPurpose + unlockNamespace("shop"),
		},
	})
}
