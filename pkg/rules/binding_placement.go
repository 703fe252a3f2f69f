package rules

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/karmada-guard/karmada-guard/pkg/karmada"
	"github.com/karmada-guard/karmada-guard/pkg/match"
	"github.com/karmada-guard/karmada-guard/pkg/policy"
)

// BindingPlacement keeps the members in a binding when the scheduler's update would leave its object on none,
// or would take a protected namespace off one. Every mistake in a placement or a Cluster's labels ends in that update.
const BindingPlacement policy.Rule = "binding-placement"

var protectPlacement = setting{"protection.placement", func(p *policy.Policy) policy.Action { return p.Protection.Placement }}

var bindingPlacement = rule{
	name:     BindingPlacement,
	setting:  protectPlacement,
	requests: when(protectPlacement.isOn, bindingUpdates...),
	// The scheduler has one worker, and retries a refused update for ever. An edited one holds up no other workload.
	mutating: &phase{
		condition: func(p *policy.Policy) string {
			return match.All(match.Bool(KeepsPlacements(p)), mayLosePlacementCEL(p))
		},
		failClosed: always,
		decide:     keepPlacement,
	},
	// Under Deny, this refuses only what was not edited, as by a replica of an older release.
	validating: &phase{condition: mayLosePlacementCEL, failClosed: protectPlacement.denies, decide: judgePlacement},
	rights:     placementRights,
}

// KeepsPlacements is false under Warn, which only says what it would keep.
func KeepsPlacements(p *policy.Policy) bool { return p.OnControlPlane() && protectPlacement.denies(p) }

// placementRights includes the leader's watches, by which it sees an unlock or an unjoin.
func placementRights(p *policy.Policy) []Right {
	verbs := []string{"get", "list", "watch"}
	return slices.Concat(namespaceLookup(p), worksLookup, May(karmada.Clusters, verbs...),
		May(karmada.PropagationPolicies, verbs...), May(karmada.ClusterPropagationPolicies, verbs...))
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
		match.Not(needsNoMember), isLockedNowCEL)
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

func keepPlacement(p *policy.Policy, r policy.Request) policy.Decision {
	// The guard's entry, which this same update gets, keeps data where it is.
	if !KeepsPlacements(p) || keepsData(p) && slices.Contains(dataKinds, bindingOf(r.Object).TemplateKind()) {
		return policy.Decision{}
	}
	kept, err := membersToKeep(p, r)
	if len(kept) == 0 {
		return policy.Decision{}
	}
	clusters := withMembers(bindingOf(r.Object).Clusters, bindingOf(r.Old).Clusters, kept)
	return policy.Decision{
		Patch: []policy.PatchOperation{policy.NewPatchOperation("add", "/spec/clusters", clusters)},
		// With the scheduler's new value, a divided workload would not move when a member fits again.
		// With the old one, the binding would stay unscheduled after its policy is put right.
		Edits:    []policy.Edit{{Manifest: policy.Itself, Field: policy.Annotations, Key: karmada.AppliedPlacementAnnotation}},
		Warnings: []string{describeLoss(p, r.Object, kept, err) + "; " + staysThere + "; " + KeptPlacementRemedy(r.Object)},
		Cause:    protectPlacement.path,
	}
}

// withMembers adds the kept members to the scheduler's choice. It leaves them in their old order,
// since any change of the spec makes the scheduler try again.
func withMembers(chosen, old []karmada.TargetCluster, kept []string) (all []karmada.TargetCluster) {
	byName := map[string]karmada.TargetCluster{}
	for _, target := range old {
		if has(kept, target.Name) {
			byName[target.Name] = target
		}
	}
	for _, target := range chosen {
		byName[target.Name] = target
	}
	for _, target := range slices.Concat(old, chosen) {
		if target, found := byName[target.Name]; found {
			all = append(all, target)
			delete(byName, target.Name)
		}
	}
	return all
}

func judgePlacement(p *policy.Policy, r policy.Request) policy.Decision {
	kept, err := membersToKeep(p, r)
	if len(kept) == 0 {
		return policy.Decision{}
	}
	loss := describeLoss(p, r.Object, kept, err)
	if !KeepsPlacements(p) {
		return policy.Decision{Warnings: []string{loss + "; protection.placement: Deny would keep it there"}, Cause: protectPlacement.path}
	}
	return forScheduler(policy.Decision{Refusal: loss + "; " + staysThere + "; " + KeptPlacementRemedy(r.Object), Cause: protectPlacement.path})
}

func describeLoss(p *policy.Policy, binding *policy.Object, members []string, lookupErr error) string {
	loss := fmt.Sprintf("%s would be removed from %s", binding.Template(), describeMembers(members))
	if protectedBy, isProtected := protectedNamespace(p, bindingOf(binding)); isProtected {
		loss += ", with all that is in it, though " + protectedBy + " protects it"
	} else {
		loss += ", and no other member would get it"
	}
	if lookupErr != nil {
		loss += "; whether that is meant " + couldNotRead("the Cluster, the policy or the namespace", lookupErr)
	}
	return loss
}

// membersToKeep returns, sorted, those that the update drops by mistake. After a failed lookup it may return too many.
func membersToKeep(p *policy.Policy, r policy.Request) ([]string, error) {
	binding := bindingOf(r.Object)
	dropped := sortedSet(without(bindingOf(r.Old).Scheduled(), binding.Members(), binding.Evicting()))
	// The guard's entry keeps data whole, but a StatefulSet only with no replicas.
	if slices.Contains(dataKinds, binding.TemplateKind()) {
		dropped = without(dropped, binding.Listed())
	}
	_, isProtected := protectedNamespace(p, binding)
	if len(dropped) == 0 || len(binding.Clusters) > 0 && !isProtected {
		return nil, nil
	}
	if needsNoMember(p, bindingOf(r.Old), binding) || r.Object.Unlocked() {
		return nil, nil
	}
	// A Cluster keeps its finalizer until no binding names it. A held member has rules of its own.
	leaving, _, clustersErr := r.Lookups.MissingClusters(dropped)
	kept := without(dropped, leaving, p.Held)
	if len(kept) == 0 {
		return nil, nil
	}
	meant, err := isRemovalMeant(r, kept, isProtected)
	if meant {
		return nil, nil
	}
	return kept, cmp.Or(clustersErr, err)
}

// isRemovalMeant is true for a teardown or an unlock. One failed lookup does not keep the others from showing that.
func isRemovalMeant(r policy.Request, members []string, bindsNamespace bool) (meant bool, firstErr error) {
	for _, shows := range []func() (bool, error){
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
		func() (bool, error) { return isPreservedOn(members, r.Old, r.Lookups) },
	} {
		meant, err := shows()
		if meant {
			return true, nil
		}
		firstErr = cmp.Or(firstErr, err)
	}
	return false, firstErr
}
