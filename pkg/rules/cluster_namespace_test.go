package rules_test

import (
	"testing"

	"github.com/karmada-guard/karmada-guard/pkg/karmada"
	"github.com/karmada-guard/karmada-guard/pkg/policy"
	"github.com/karmada-guard/karmada-guard/pkg/rules"
)

type withoutExists struct{ policy.State }

func (withoutExists) Exists(karmada.Resource, karmada.Reference) (bool, error) {
	return false, errTimeout
}

func TestClusterNamespaceWithoutLabelledAccounts(t *testing.T) {
	const onMember = "site: Cluster"
	has := func(account, binding, deployment string) policy.State {
		return policy.State{Objects: map[karmada.Resource][]karmada.Reference{
			{Name: "serviceaccounts"}:   {{Namespace: "karmada-cluster", Name: account}},
			karmada.ClusterRoleBindings: {{Name: binding}},
			karmada.Deployments:         {{Namespace: "platform", Name: deployment}},
		}}
	}
	const binding = "karmada-controller-manager:karmada-tokyo"
	joined, installed := namespace("karmada-cluster", "labels: {karmada.io/managed: 'true'}"), namespace("platform", "labels: {karmada.io/system: 'true'}")
	validation.run(t, rules.NamespaceDeletion, karmada.Namespaces, map[string]ruleCase{
		"joined by Karmada 1.10": {
			config: onMember, old: joined, lookups: has("karmada-tokyo", binding, ""),
			refusal: `namespace "karmada-cluster" holds ServiceAccount "karmada-tokyo", with which Karmada reaches this cluster; ` +
				"while Karmada has its Cluster, an unjoin removes both; if that is already deleted, run:\n" + unlockNamespace("karmada-cluster"),
		},
		"with only the account": {config: onMember, old: joined, lookups: has("karmada-tokyo", "", "")},
		"with only the binding": {config: onMember, old: joined, lookups: has("karmada-impersonator", binding, "")},
		"made by karmadactl init": {
			config: onMember, old: installed, lookups: has("", "", "karmada-apiserver"),
			refusal: `namespace "platform" is where Karmada is installed and its pods run` + onPurpose + unlockNamespace("platform"),
		},
		"with only the agent": {config: onMember, old: installed, lookups: has("", "", "karmada-agent")},
		"when a lookup fails": {
			config: onMember, old: installed, lookups: withoutExists{},
			refusal: `namespace "platform" may be where Karmada is installed, and the guard could not read its Deployments: timed out; ` +
				"try again, or run:\n" + unlockNamespace("platform"),
		},
	})
}
