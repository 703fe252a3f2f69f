package rules

import (
	"fmt"
	"strings"

	"github.com/karmada-guard/karmada-guard/pkg/karmada"
	"github.com/karmada-guard/karmada-guard/pkg/policy"
)

const staysThere = "it stays there and still gets edits, except a new replica count"

// IsPlacementKept is true while the guard keeps a binding on members that the scheduler has tried to take out of it.
func IsPlacementKept(binding *policy.Object) bool {
	b := bindingOf(binding)
	// The scheduler ignores a binding whose policy was deleted.
	isScheduled := binding.ClaimedBy() != nil || binding.Labels[karmada.ServiceIDLabel] != ""
	if !isScheduled || binding.Terminating || len(b.Clusters) == 0 {
		return false
	}
	applied, isAnnotated := binding.Annotations[karmada.AppliedPlacementAnnotation]
	return isAnnotated && applied == "" || isSchedulerRefused(binding)
}

// isSchedulerRefused is true if the scheduler's last update failed at this rule's webhook, as it does with the guard down.
func isSchedulerRefused(binding *policy.Object) bool {
	b := bindingOf(binding)
	// Once divided replicas need no scheduling, the scheduler notes the generation, but leaves its last failure in the status.
	isDivided := b.Replicas > 0 && b.Placement != nil && b.Placement.ReplicaScheduling.Type == "Divided"
	isSettled := isDivided && b.Status.ObservedGeneration == binding.Generation
	return !isSettled && strings.Contains(b.Status.SchedulingFailure(), `webhook "`+string(BindingPlacement))
}

// MayLeaveAMember is true if the guard would now let the scheduler take a member out of the binding.
func MayLeaveAMember(p *policy.Policy, binding *policy.Object, lookups policy.Lookups) bool {
	emptied := *binding
	emptied.Binding = new(*binding.Binding)
	emptied.Binding.Clusters = nil
	kept, _ := membersToKeep(p, policy.Request{Old: binding, Object: &emptied, Lookups: lookups}) // An error keeps more.
	return len(kept) < len(binding.Binding.Clusters)
}

// DescribeKeptPlacement is for a binding for which IsPlacementKept is true.
func DescribeKeptPlacement(binding *policy.Object) string {
	return fmt.Sprintf("the placement of %s no longer fits %s; %s",
		binding.Template(), describeMembers(bindingOf(binding).Scheduled()), staysThere)
}

// KeptPlacementRemedy ends with the binding's unlock. That of the policy would stay, and would cover all that it places.
func KeptPlacementRemedy(binding *policy.Object) string {
	return CorrectPlacement(binding) + "; to delete it there on purpose, run: " +
		UnlockCommand(karmada.Bindings.For(binding.Namespace), binding)
}

// CorrectPlacement is the remedy for a binding whose placement fits no member.
func CorrectPlacement(binding *policy.Object) string {
	const orTheClusters = ", or the labels and taints of the Clusters"
	if binding.Labels[karmada.ServiceIDLabel] != "" {
		// It has its Service's name, and wins over any propagation policy.
		service := binding.Template()
		service.Kind = "MultiClusterService"
		return "correct providerClusters and consumerClusters in " + service.String() + orTheClusters
	}
	if claimedBy := binding.ClaimedBy(); claimedBy != nil {
		return "correct the placement in " + claimedBy.String() + orTheClusters
	}
	return "give it a propagation policy"
}
