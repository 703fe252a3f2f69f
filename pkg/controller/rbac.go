package controller

import (
	"slices"

	rbacv1 "k8s.io/api/rbac/v1"

	"github.com/karmada-guard/karmada-guard/pkg/cluster"
	"github.com/karmada-guard/karmada-guard/pkg/karmada"
	"github.com/karmada-guard/karmada-guard/pkg/override"
	"github.com/karmada-guard/karmada-guard/pkg/policy"
	"github.com/karmada-guard/karmada-guard/pkg/rules"
)

// ClusterRules returns the cluster-wide rights that serve and unregister need for the policy.
func ClusterRules(p *policy.Policy, registers bool) []rbacv1.PolicyRule {
	var rights []rules.Right
	if registers {
		verbs := []string{"list", "watch", "create", "patch", "update", "delete"}
		rights = slices.Concat(
			rules.MayNamed(karmada.MutatingConfigurations, cluster.Name, verbs...),
			rules.MayNamed(karmada.ValidatingConfigurations, cluster.Name, append(verbs, "get")...))
	}
	if p.Discovers() {
		rights = slices.Concat(rights,
			rules.MayNamed(karmada.ValidatingConfigurations, cluster.Name, "get"),
			rules.May(karmada.Clusters, "get", "list", "watch"),
			rules.MayNamed(karmada.APIServices, karmada.ClusterAPIService, "get", "list", "watch"))
	}
	rights = append(rights, rules.May(karmada.Events, "create", "patch")...)
	if registers && p.OnControlPlane() {
		rights = append(rights, overridePolicyRights(p)...)
	}
	// These are needed with protection.keepData off too, for the entries that an earlier config has left.
	if p.OnControlPlane() {
		for _, bindings := range karmada.Bindings {
			rights = append(rights, rules.May(bindings, "get", "list", "watch", "patch")...)
		}
	}
	return cluster.PolicyRules(append(rights, rules.Rights(p)...))
}

func overridePolicyRights(p *policy.Policy) (rights []rules.Right) {
	// An earlier config may have left the policies.
	onOwn := []string{"get", "list", "watch", "delete"}
	if override.WhyNone(p) == "" {
		onOwn = append(onOwn, "create", "patch", "update")
		rights = slices.Concat(
			rules.May(karmada.OverridePolicies, "list", "watch"),
			rules.May(karmada.ClusterOverridePolicies, "list", "watch"))
	}
	for _, own := range override.AllOwn {
		rights = append(rights, rules.MayNamed(own.Resource, own.Name, onOwn...)...)
	}
	return rights
}
