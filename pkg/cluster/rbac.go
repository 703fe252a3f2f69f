package cluster

import (
	"strings"

	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"

	"github.com/karmada-guard/karmada-guard/pkg/internal/override"
	"github.com/karmada-guard/karmada-guard/pkg/policy"
)

type grants []rbacv1.PolicyRule

func (g *grants) allow(resource Resource, names []string, verbs ...string) {
	*g = append(*g, rbacv1.PolicyRule{APIGroups: []string{resource.Group}, Resources: []string{resource.Resource}, ResourceNames: names, Verbs: verbs})
}

// Rules returns the cluster-wide rights that serve and unregister need for the policy.
func Rules(p *policy.Policy, register bool) []rbacv1.PolicyRule {
	var rules grants
	allow := rules.allow
	own := []string{Name}

	switch {
	case register:
		allow(mutatingConfigurations, own, "list", "watch", "create", "patch", "update", "delete")
		allow(validatingConfigurations, own, "get", "list", "watch", "create", "patch", "update", "delete")
	case p.Discovers():
		allow(validatingConfigurations, own, "get")
	}
	allow(Namespaces, nil, "get", "list", "watch", "patch")
	switch {
	case p.Discovers():
		allow(clusters, nil, "get", "list", "watch")
		allow(apiServices, []string{clusterAPIService}, "get", "list", "watch")
	case p.Site == policy.ControlPlane:
		allow(clusters, nil, "get")
	default:
		allow(serviceAccounts, nil, "list")
	}
	allow(corev1.SchemeGroupVersion.WithResource("events"), nil, "create", "patch")
	if p.Accurate.Enabled && !p.NotInherited.Empty() {
		allow(SubNamespaces, nil, "get")
	}
	if p.HNC.Enabled {
		allow(hierarchies, nil, "get")
	}
	if p.Exclusions.FixExisting {
		allow(Works, nil, "list", "patch")
	}
	switch {
	case register && override.WhyNone(p) == "":
		allow(override.NamespacedPolicies, nil, "list", "watch")
		allow(override.ClusterPolicies, nil, "list", "watch")
		allow(override.ClusterPolicies, own, "get", "create", "patch", "update", "delete")
	case register && p.Site == policy.ControlPlane:
		// An earlier config may have left one.
		allow(override.ClusterPolicies, own, "get", "list", "watch", "delete")
	}
	return rules
}

// VerifyRules returns the rights that verify needs. RBAC cannot limit them to dry runs.
func VerifyRules(p *policy.Policy) []rbacv1.PolicyRule {
	var rules grants
	rules.allow(mutatingConfigurations, []string{Name}, "get")
	rules.allow(validatingConfigurations, []string{Name}, "get")
	rules.allow(Namespaces, nil, "get", "list", "create", "patch", "delete")
	if p.Site == policy.ControlPlane {
		rules.allow(clusters, nil, "get", "list")
		rules.allow(apiServices, []string{clusterAPIService}, "get")
		rules.allow(Works, nil, "create")
		rules.allow(override.NamespacedPolicies, nil, "list")
		rules.allow(override.ClusterPolicies, nil, "list")
	} else {
		rules.allow(serviceAccounts, nil, "list")
	}
	actAs := func(g policy.Propagator, anchors Resource) {
		if !g.Enabled {
			return
		}
		rules.allow(anchors, nil, "delete")
		if strings.HasPrefix(g.User, "system:serviceaccount:") {
			rules.allow(serviceAccounts, []string{g.User[strings.LastIndex(g.User, ":")+1:]}, "impersonate")
		} else {
			rules.allow(Resource{Resource: "users"}, []string{g.User}, "impersonate")
		}
	}
	actAs(p.Accurate, SubNamespaces)
	actAs(p.HNC, Anchors)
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
