package rules

import (
	"fmt"
	"slices"

	"github.com/karmada-guard/karmada-guard/pkg/karmada"
	"github.com/karmada-guard/karmada-guard/pkg/match"
	"github.com/karmada-guard/karmada-guard/pkg/policy"
)

// BindingPlacement refuses the scheduler's update that would leave an object on no member,
// or would take a protected namespace off one. Every mistake in a placement or a Cluster's labels ends in it.
const BindingPlacement policy.Rule = "binding-placement"

var protectPlacement = setting{"protection.placement", func(p *policy.Policy) policy.Action { return p.Protection.Placement }}

var bindingPlacement = rule{
	name:     BindingPlacement,
	setting:  protectPlacement,
	requests: when(protectPlacement.isOn, bindingUpdates...),
	// The scheduler retries for ever, so a rule that failed open would lose the workload in any outage.
	validating: &phase{condition: mayLosePlacementCEL, failClosed: protectPlacement.denies, decide: judgePlacement},
	rights:     placementLookups,
}

func placementLookups(p *policy.Policy) []Right {
	return slices.Concat(clusterLookups(p),
		May(karmada.PropagationPolicies, "get"), May(karmada.ClusterPropagationPolicies, "get"))
}

func mayLosePlacementCEL(p *policy.Policy) string {
	bindsProtectedNamespace := match.All(
		match.Let("name", templateFieldCEL("name"), protectsCEL(p)),
		templateFieldCEL("kind")+` == "Namespace"`, templateFieldCEL("apiVersion")+` == "v1"`)
	evicting := specListCEL("object", "gracefulEvictionTasks") + ".map(t, t.fromCluster)"
	listedData := fmt.Sprintf("(%s ? %s : [])", bindsCEL(dataKinds...), listedCEL)
	needsNoMember := isAtZeroCEL
	if !keepsData(p) {
		needsNoMember = match.All(isAtZeroCEL, hadReplicasCEL)
	}
	return match.All(
		match.Any("size("+newTargetsCEL+") == 0", bindsProtectedNamespace),
		dropsMemberCEL(stillScheduledCEL+" + "+evicting+" + "+listedData, nil),
		match.Not(needsNoMember), match.Not(isPreservedCEL("object")), isLockedNowCEL)
}

// needsNoMember is true for a workload at zero replicas. Before Karmada 1.16 such a workload stays on its members.
// Unless its claims are kept, a later mistake would delete them, so then only the scaling itself passes.
func needsNoMember(p *policy.Policy, old, updated *karmada.Binding) bool {
	hadReplicas := slices.ContainsFunc(old.Clusters, func(c karmada.TargetCluster) bool { return c.Replicas > 0 })
	return updated.ScaledToZero() && (keepsData(p) || hadReplicas)
}

var (
	isAtZeroCEL = match.All(
		match.Any("object.?spec.?replicaRequirements.hasValue()", "size("+specListCEL("object", "components")+") > 0"),
		match.Not(hasReplicasCEL))
	hadReplicasCEL = oldTargetsCEL + ".exists(c, c.?replicas.orValue(0) > 0)"
)

// protectedNamespace returns the entry of namespaces.protect that covers the binding's template.
func protectedNamespace(p *policy.Policy, binding *karmada.Binding) (cause string, found bool) {
	if binding.Resource.APIVersion != "v1" || binding.Resource.Kind != "Namespace" {
		return "", false
	}
	return p.Protects(&policy.Object{Name: binding.Resource.Name})
}

func judgePlacement(p *policy.Policy, r policy.Request) policy.Decision {
	binding := bindingOf(r.Object)
	dropped := without(bindingOf(r.Old).Scheduled(), binding.Members(), binding.Evicting())
	// The guard's entry keeps data whole, but a StatefulSet only with no replicas.
	if slices.Contains(dataKinds, binding.TemplateKind()) {
		dropped = without(dropped, binding.Listed())
	}
	protectedBy, isProtected := protectedNamespace(p, binding)
	if len(dropped) == 0 || len(binding.Clusters) > 0 && !isProtected {
		return policy.Decision{}
	}
	if needsNoMember(p, bindingOf(r.Old), binding) || binding.Preserved || r.Object.Unlocked() {
		return policy.Decision{}
	}
	meant, err := isRemovalMeant(r, dropped, isProtected)
	if meant {
		return policy.Decision{}
	}

	loss := fmt.Sprintf("%s would be removed from %s", r.Object.Template(), describeMembers(dropped))
	if isProtected {
		loss += ", with all that is in it, though " + protectedBy + " protects it"
	} else {
		loss += ", and no other member would get it"
	}
	if err != nil {
		loss += "; whether that is meant " + couldNotRead("the Cluster, the policy or the namespace", err)
	}
	decision := protectPlacement.refuseOrWarn(p, loss, "it stays there and still gets edits, except a new replica count; "+
		CorrectPlacement(r.Object.ClaimedBy())+"; to remove it on purpose, run: "+unlockCommand(r.Resource, r.Object))
	decision.Cause = protectPlacement.path
	return forScheduler(decision)
}

// CorrectPlacement is the remedy for a placement that fits no member. The policy may be nil.
func CorrectPlacement(claimedBy *policy.Object) string {
	if claimedBy == nil {
		return "give it a propagation policy"
	}
	return "correct the placement in " + claimedBy.String() + ", or the labels and taints of the Clusters"
}

// isRemovalMeant is true for a teardown or an unlock. One failed lookup does not keep the others from showing that.
func isRemovalMeant(r policy.Request, dropped []string, bindsNamespace bool) (meant bool, firstErr error) {
	for _, shows := range []func() (bool, error){
		// A Cluster keeps its finalizer until no binding names it.
		func() (bool, error) {
			missing, _, err := r.Lookups.MissingClusters(dropped)
			return len(missing) > 0, err
		},
		func() (bool, error) {
			claimedBy := r.Object.ClaimedBy()
			if claimedBy == nil || claimedBy.Name == "" {
				return false, nil
			}
			return r.Lookups.PolicyIsUnlocked(claimedBy.Reference())
		},
		func() (bool, error) {
			if !bindsNamespace {
				return inTerminatingNamespace(r.Object, r.Lookups)
			}
			namespace, err := r.Lookups.Namespace(bindingOf(r.Object).Resource.Name)
			return namespace != nil && (namespace.Terminating || namespace.Unlocked()), err
		},
	} {
		meant, err := shows()
		if meant {
			return true, nil
		}
		if firstErr == nil {
			firstErr = err
		}
	}
	return false, firstErr
}
