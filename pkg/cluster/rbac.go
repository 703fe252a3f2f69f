package cluster

import (
	"slices"
	"strings"

	rbacv1 "k8s.io/api/rbac/v1"

	"github.com/karmada-guard/karmada-guard/pkg/internal/override"
	"github.com/karmada-guard/karmada-guard/pkg/policy"
)

// grants has one rule for each resource and name.
type grants []rbacv1.PolicyRule

func (g *grants) allow(resource Resource, name string, verbs ...string) {
	i := slices.IndexFunc(*g, func(rule rbacv1.PolicyRule) bool {
		return rule.APIGroups[0] == resource.Group && rule.Resources[0] == resource.Resource && strings.Join(rule.ResourceNames, "") == name
	})
	if i < 0 {
		i, *g = len(*g), append(*g, rbacv1.PolicyRule{APIGroups: []string{resource.Group}, Resources: []string{resource.Resource}})
	}
	if name != "" {
		(*g)[i].ResourceNames = []string{name}
	}
	(*g)[i].Verbs = sortedSet((*g)[i].Verbs, verbs)
}

func (g grants) with(rights []policy.Right) []rbacv1.PolicyRule {
	for _, right := range rights {
		g.allow(Resource{Group: right.Resource.Group, Resource: right.Resource.Name}, right.Name, right.Verbs...)
	}
	return g
}

// Rules returns the cluster-wide rights that serve and unregister need for the policy.
func Rules(p *policy.Policy, register bool) []rbacv1.PolicyRule {
	var rules grants
	if register {
		rules.allow(mutatingConfigurations, Name, "list", "watch", "create", "patch", "update", "delete")
		rules.allow(validatingConfigurations, Name, "get", "list", "watch", "create", "patch", "update", "delete")
	}
	if p.Discovers() {
		rules.allow(validatingConfigurations, Name, "get")
		rules.allow(ClusterResource, "", "get", "list", "watch")
		rules.allow(apiServices, policy.ClusterAPIService, "get", "list", "watch")
	}
	rules.allow(EventResource, "", "create", "patch")
	switch {
	case register && override.WhyNone(p) == "":
		rules.allow(override.NamespacedPolicies, "", "list", "watch")
		rules.allow(override.ClusterPolicies, "", "list", "watch")
		for _, name := range override.Names {
			rules.allow(override.ClusterPolicies, name, "get", "create", "patch", "update", "delete")
		}
	case register && p.Site == policy.ControlPlane:
		// An earlier config may have left them.
		for _, name := range override.Names {
			rules.allow(override.ClusterPolicies, name, "get", "list", "watch", "delete")
		}
	}
	ofRules, _ := p.Rights()
	return rules.with(ofRules)
}

// VerifyRules returns the rights that verify needs. RBAC cannot limit them to dry runs.
func VerifyRules(p *policy.Policy) []rbacv1.PolicyRule {
	var rules grants
	rules.allow(mutatingConfigurations, Name, "get")
	rules.allow(validatingConfigurations, Name, "get")
	if p.Site == policy.ControlPlane {
		rules.allow(ClusterResource, "", "list")
		rules.allow(apiServices, policy.ClusterAPIService, "get")
		rules.allow(override.NamespacedPolicies, "", "list")
		rules.allow(override.ClusterPolicies, "", "list")
	}
	_, ofProbes := p.Rights()
	return rules.with(ofProbes)
}

// LeaseRules returns the rights needed in the Lease's namespace.
func LeaseRules() []rbacv1.PolicyRule {
	group, leases := []string{"coordination.k8s.io"}, []string{"leases"}
	return []rbacv1.PolicyRule{
		// RBAC cannot limit an ordinary create to one name.
		{APIGroups: group, Resources: leases, Verbs: []string{"create"}},
		{APIGroups: group, Resources: leases, ResourceNames: []string{Name}, Verbs: []string{"get", "update", "delete"}},
	}
}
