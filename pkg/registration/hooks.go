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
	rule       admissionv1.RuleWithOperations
	failClosed bool
	// condition is true for every request that the rule acts on.
	condition string
}

var (
	writes = []admissionv1.OperationType{admissionv1.Create, admissionv1.Update}

	// Both subresources can change labels.
	namespaceWrites   = rule(writes, "", "v1", "namespaces", "namespaces/status", "namespaces/finalize")
	namespaceDeletion = rule([]admissionv1.OperationType{admissionv1.Delete}, "", "v1", "namespaces")
	workWrites        = rule(writes, cluster.Works.Group, cluster.Works.Version, cluster.Works.Resource)
)

func rule(operations []admissionv1.OperationType, group, version string, resources ...string) admissionv1.RuleWithOperations {
	return admissionv1.RuleWithOperations{
		Operations: operations,
		Rule: admissionv1.Rule{
			APIGroups:   []string{group},
			APIVersions: []string{version},
			Resources:   resources,
			Scope:       new(admissionv1.AllScopes),
		},
	}
}

func mutatingHooks(p *policy.Policy) []hook {
	// This one fails open. Where labels are required, its validating twin fails closed.
	hooks := []hook{{policy.NamespaceLabels, namespaceWrites, false, needsLabelEdits(p)}}
	if x := &p.Exclusions; x.Action == policy.Strip && p.Site == policy.ControlPlane {
		hooks = append(hooks, hook{policy.WorkExclusions, workWrites, !x.FailOpen, workHoldsExcludedKey(p)})
	}
	return reachable(hooks)
}

func validatingHooks(p *policy.Policy) []hook {
	hooks := []hook{{policy.NamespaceDeletion, namespaceDeletion, p.Namespaces.Deletion == policy.Deny, isLocked(p)}}
	if x := &p.Exclusions; p.Site == policy.ControlPlane {
		hooks = append(hooks,
			hook{policy.NamespaceLabels, namespaceWrites, true, lacksRequiredLabels(p)},
			hook{policy.WorkExclusions, workWrites, !x.FailOpen && x.Action != policy.Warn, workHoldsExcludedKey(p)},
			hook{policy.JoinCredentials, workWrites, true, workDeliversSystemSecret()})
	}
	return reachable(hooks)
}

func reachable(hooks []hook) []hook {
	return slices.DeleteFunc(hooks, func(h hook) bool { return h.condition == never })
}
