package cluster

import (
	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/karmada-guard/karmada-guard/pkg/policy"
)

// Rules returns the cluster-wide rights that serve and unregister need for the policy.
func Rules(p *policy.Policy, register bool) []rbacv1.PolicyRule {
	var rules []rbacv1.PolicyRule
	allow := func(resource schema.GroupVersionResource, names []string, verbs ...string) {
		rules = append(rules, rbacv1.PolicyRule{
			APIGroups: []string{resource.Group}, Resources: []string{resource.Resource}, ResourceNames: names, Verbs: verbs,
		})
	}
	own := []string{Name}

	switch {
	case register:
		allow(mutatingConfigurations, own, "list", "watch", "create", "patch", "update", "delete")
		allow(validatingConfigurations, own, "get", "list", "watch", "create", "patch", "update", "delete")
	case p.Discovers():
		allow(validatingConfigurations, own, "get")
	}
	allow(namespaces, nil, "get", "list", "watch", "patch")
	switch {
	case p.Discovers():
		allow(clusters, nil, "get", "list", "watch")
		allow(apiServices, []string{ClusterAPIService}, "get", "list", "watch")
	case p.Site == policy.ControlPlane:
		allow(clusters, nil, "get")
	default:
		allow(serviceAccounts, nil, "list")
	}
	return rules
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
