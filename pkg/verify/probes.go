package verify

import (
	"context"
	"slices"

	rbacv1 "k8s.io/api/rbac/v1"

	"github.com/karmada-guard/karmada-guard/pkg/cluster"
	"github.com/karmada-guard/karmada-guard/pkg/karmada"
	"github.com/karmada-guard/karmada-guard/pkg/policy"
	"github.com/karmada-guard/karmada-guard/pkg/rules"
)

// probe breaks one rule in a dry run.
type probe struct {
	rule policy.Rule
	run  func(*verifier, context.Context) error
	// rights are for the dry run, and for finding an object to try.
	rights []rules.Right
	// looksUp is set if it makes the rule's own lookups, to find an object that the rule protects.
	looksUp bool
	// needsClusters is set if it finds its object through the Clusters.
	needsClusters bool
}

// probes has one for each rule, in the order of the report.
func probes(p *policy.Policy) []probe {
	return slices.Concat(
		[]probe{labelsProbe, namespaceProbe, workExclusionsProbe, credentialsProbe, unlabelledCredentialsProbe, ownObjectsProbe},
		sampleProbes(),
		[]probe{
			joinSecretProbe, workProbe, strippedWorkProbe, heldSpaceProbe, heldWorksProbe, heldBindingsProbe,
			bindingProbe, bindingPlacementProbe, policyPlacementProbe,
			listedObjectsProbe(p), keepDataProbe, keepDataOnUnjoinProbe, overrideConflictsProbe,
			copiersProbe(p, rules.AccurateExclusions), copiersProbe(p, rules.HNCExclusions),
			notInheritedProbe(p), anchorProbe(p), copiersProbe(p, rules.CopierExclusions),
		})
}

// ClusterRules returns the rights that verify needs. RBAC cannot limit them to dry runs.
func ClusterRules(p *policy.Policy) []rbacv1.PolicyRule {
	rights := slices.Concat(
		rules.MayNamed(karmada.MutatingConfigurations, cluster.Name, "get"),
		rules.MayNamed(karmada.ValidatingConfigurations, cluster.Name, "get"))
	if p.OnControlPlane() {
		rights = slices.Concat(rights,
			rules.May(karmada.Clusters, "list"),
			rules.MayNamed(karmada.APIServices, karmada.ClusterAPIService, "get"),
			rules.May(karmada.OverridePolicies, "list"),
			rules.May(karmada.ClusterOverridePolicies, "list"))
	}
	for _, probe := range probes(p) {
		if rules.Enabled(p, probe.rule) {
			rights = append(rights, probe.rights...)
		}
		if probe.looksUp {
			rights = append(rights, rules.RightsOf(p, probe.rule)...)
		}
	}
	return cluster.PolicyRules(rights)
}
