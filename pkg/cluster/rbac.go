package cluster

import (
	"slices"
	"strings"

	rbacv1 "k8s.io/api/rbac/v1"

	"github.com/karmada-guard/karmada-guard/pkg/karmada"
	"github.com/karmada-guard/karmada-guard/pkg/rules"
)

// PolicyRules writes the rights as a role does, with one rule for each resource and name.
func PolicyRules(rights []rules.Right) (all []rbacv1.PolicyRule) {
	for _, right := range rights {
		i := slices.IndexFunc(all, func(rule rbacv1.PolicyRule) bool {
			resource := karmada.Resource{Group: rule.APIGroups[0], Name: rule.Resources[0]}
			return resource == right.Resource && strings.Join(rule.ResourceNames, "") == right.Name
		})
		if i < 0 {
			i = len(all)
			all = append(all, rbacv1.PolicyRule{APIGroups: []string{right.Resource.Group}, Resources: []string{right.Resource.Name}})
		}
		if right.Name != "" {
			all[i].ResourceNames = []string{right.Name}
		}
		all[i].Verbs = sortedSet(all[i].Verbs, right.Verbs)
	}
	return all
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
