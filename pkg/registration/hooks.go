// Package registration compiles a policy into webhook configurations, and keeps
// them applied. The match conditions may send the guard too much, never too
// little, and must not raise an error whatever the object.
package registration

import (
	"slices"

	admissionv1 "k8s.io/api/admissionregistration/v1"

	"github.com/karmada-guard/karmada-guard/pkg/cluster"
	"github.com/karmada-guard/karmada-guard/pkg/policy"
)

// hook is one webhook. There is one for each rule, because each has its own
// answer to the question of what happens while the guard is down.
type hook struct {
	name       policy.Rule
	rules      []admissionv1.RuleWithOperations
	failClosed bool
	// condition is true for every request that the rule acts on.
	condition string
}

var (
	writes  = []admissionv1.OperationType{admissionv1.Create, admissionv1.Update}
	deletes = []admissionv1.OperationType{admissionv1.Delete}

	// Both subresources can change labels.
	namespaceWrites   = rule(writes, "", "v1", "namespaces", "namespaces/status", "namespaces/finalize")
	namespaceDeletion = rule(deletes, "", "v1", "namespaces")
	workWrites        = rule(writes, cluster.Works.Group, cluster.Works.Version, cluster.Works.Resource)
)

func rule(operations []admissionv1.OperationType, group, version string, resources ...string) []admissionv1.RuleWithOperations {
	return []admissionv1.RuleWithOperations{{
		Operations: operations,
		Rule: admissionv1.Rule{
			APIGroups:   []string{group},
			APIVersions: []string{version},
			Resources:   resources,
			Scope:       new(admissionv1.AllScopes),
		},
	}}
}

func mutatingHooks(p *policy.Policy) []hook {
	// The first fails open. Where labels are required, its validating twin fails closed.
	hooks := []hook{{policy.NamespaceLabels, namespaceWrites, false, needsLabelEdits(p)}, notInheritedHook(p)}
	if p.Exclusions.Action == policy.Strip {
		hooks = append(hooks, exclusionHooks(p)...)
	}
	return reachable(hooks)
}

func validatingHooks(p *policy.Policy) []hook {
	hooks := []hook{{policy.NamespaceDeletion, namespaceDeletion, p.Namespaces.Deletion == policy.Deny, isLocked(p)}, anchorHook(p)}
	if p.Site == policy.ControlPlane {
		hooks = append(hooks,
			hook{policy.NamespaceLabels, namespaceWrites, true, lacksRequiredLabels(p)},
			hook{policy.JoinCredentials, workWrites, true, workDeliversSystemSecret()})
	}
	return reachable(append(hooks, exclusionHooks(p)...))
}

func exclusionHooks(p *policy.Policy) []hook {
	failClosed := !p.Exclusions.FailOpen && p.Exclusions.Action != policy.Warn
	hooks := copyHooks(p, failClosed)
	if p.Site == policy.ControlPlane {
		hooks = append(hooks, hook{policy.WorkExclusions, workWrites, failClosed, workHoldsExcludedKey(p)})
	}
	return hooks
}

func reachable(hooks []hook) []hook {
	return slices.DeleteFunc(hooks, func(h hook) bool { return h.condition == never || len(h.rules) == 0 })
}
