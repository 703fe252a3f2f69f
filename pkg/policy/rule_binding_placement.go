package policy

import (
	"fmt"
	"slices"

	"github.com/karmada-guard/karmada-guard/pkg/internal/cel"
)

// BindingPlacement refuses the scheduler's update that would leave an object on no member,
// or would take a protected namespace off one. Every mistake in a placement or a Cluster's labels ends in it.
const BindingPlacement Rule = "binding-placement"

var protectPlacement = setting{"protection.placement", func(p *Policy) Action { return p.Protection.Placement }}

var bindingPlacement = rule{
	name:     BindingPlacement,
	setting:  protectPlacement,
	requests: when(protectPlacement.isOn, bindingRequests(Update)...),
	// The scheduler retries for ever, so a rule that failed open would lose the workload in any outage.
	validating:   &phase{condition: mayLosePlacement, failClosed: protectPlacement.denies, decide: judgePlacement},
	rights:       placementLookups,
	verifyRights: func(p *Policy) []Right { return append(placementLookups(p), bindingRights("list", "patch")...) },
}

func placementLookups(p *Policy) []Right {
	return slices.Concat(clusterLookups(p),
		may(true, PropagationPolicyResource, "get"), may(true, ClusterPropagationPolicyResource, "get"))
}

func mayLosePlacement(p *Policy) string {
	template := func(field string) string { return "object.?spec.?resource.?" + field + `.orValue("")` }
	bindsProtectedNamespace := cel.All(
		cel.Let("name", template("name"), p.protectedExpression()),
		template("kind")+` == "Namespace"`, template("apiVersion")+` == "v1"`)
	scheduledOrEvicting := stillScheduled + " + " + specList("object", "gracefulEvictionTasks") + ".map(t, t.fromCluster)"
	return cel.All(
		cel.Any("size("+newTargets+") == 0", bindsProtectedNamespace),
		dropsMember(scheduledOrEvicting, nil),
		cel.Not(isScaleToZero), cel.Not(isPreserved("object")), isLockedNow)
}

// protectedNamespace returns the entry of namespaces.protect that covers the binding's template.
func (p *Policy) protectedNamespace(binding *Binding) (cause string, found bool) {
	if binding.Resource.APIVersion != "v1" || binding.Resource.Kind != "Namespace" {
		return "", false
	}
	return p.Protects(binding.Template())
}

func judgePlacement(p *Policy, r Request) Decision {
	binding := r.Object.binding()
	dropped := without(r.Old.binding().Scheduled(), binding.Members(), binding.evicting())
	protectedBy, isProtected := p.protectedNamespace(binding)
	if len(dropped) == 0 || len(binding.Clusters) > 0 && !isProtected {
		return Decision{}
	}
	if scalesToZero(r.Old.binding(), binding) || binding.Preserved || r.Object.Unlocked() {
		return Decision{}
	}
	meant, err := isRemovalMeant(r, dropped, isProtected)
	if meant {
		return Decision{}
	}

	loss := fmt.Sprintf("%s would be removed from %s", binding.Template(), describeMembers(dropped))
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
func CorrectPlacement(claimedBy *Object) string {
	if claimedBy == nil {
		return "give it a propagation policy"
	}
	return "correct the placement in " + claimedBy.String() + ", or the labels and taints of the Clusters"
}

// isRemovalMeant is true for a teardown or an unlock. One failed lookup does not keep the others from showing that.
func isRemovalMeant(r Request, dropped []string, bindsNamespace bool) (meant bool, firstErr error) {
	fleet := fleetOf(r.Live)
	for _, shows := range []func() (bool, error){
		// A Cluster keeps its finalizer until no binding names it.
		func() (bool, error) {
			missing, _, err := fleet.MissingClusters(dropped)
			return len(missing) > 0, err
		},
		func() (bool, error) {
			claimedBy := r.Object.ClaimedBy()
			if claimedBy == nil || claimedBy.Name == "" {
				return false, nil
			}
			return fleet.PolicyIsUnlocked(Reference{claimedBy.Namespace, claimedBy.Name})
		},
		func() (bool, error) {
			if !bindsNamespace {
				return inTerminatingNamespace(r.Object, r.Live)
			}
			namespace, err := r.Live.Namespace(r.Object.binding().Resource.Name)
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
