package controller

import (
	"context"
	"slices"
	"time"

	"github.com/karmada-guard/karmada-guard/pkg/policy"
	"github.com/karmada-guard/karmada-guard/pkg/rules"
	"github.com/karmada-guard/karmada-guard/pkg/watch"
)

// BindingRisks counts the bindings whose object is lost or about to be, on the leader. It writes nothing.
type BindingRisks struct {
	Shared
	Bindings *BindingCache
}

type bindingRisk struct {
	reason string
	// policyKey is that of the propagation policy, whose unlock says that the object may be on no member.
	policyKey string
}

// riskOf returns nil for a binding that is well, or that the scheduler has yet to handle.
func riskOf(binding *policy.Object) *bindingRisk {
	var risk bindingRisk
	if claimedBy := binding.ClaimedBy(); claimedBy != nil {
		risk.policyKey = keyOf(claimedBy.Reference())
	}
	switch isUnschedulable := binding.Binding.Status.SchedulingFailure() != ""; {
	case isUnschedulable && len(rules.PendingEvictions(binding)) > 0:
		risk.reason = rules.EvictionPending
	case isUnschedulable && rules.IsUnplaced(binding):
		risk.reason = rules.RunsNowhere
	case len(rules.UnappliedCopies(binding)) > 0:
		return &bindingRisk{reason: rules.NotApplied}
	default:
		return nil
	}
	return &risk
}

func (r *bindingRisk) dependsOnPolicy() bool { return r != nil && r.policyKey != "" }

// Run implements Controller. It watches the policies only while a count depends on them.
func (c *BindingRisks) Run(ctx context.Context) {
	q := watch.NewQueue[string](time.Second, time.Minute)
	c.Config.Subscribe(ctx, func() { q.Add(everyBinding) })
	changed := func(string) { q.AddAfter(everyBinding, time.Second) }

	var watchingBindings, watchingPolicies toggle
	q.Run(ctx, func(ctx context.Context, _ string) error {
		p := c.Config.Current()
		watchingBindings.set(ctx, p.OnControlPlane(), func(ctx context.Context) { c.Bindings.subscribe(ctx, c.Log, changed) })
		needsPolicies := slices.ContainsFunc(c.Bindings.items(), func(b cachedBinding) bool { return b.risk.dependsOnPolicy() })
		watchingPolicies.set(ctx, needsPolicies && rules.KeepsPlacements(p), func(ctx context.Context) {
			c.Client.Cache.PolicyUnlocks.Subscribe(ctx, c.Log, func(string) {})
			c.Client.Cache.ClusterPolicyUnlocks.Subscribe(ctx, c.Log, func(string) {})
		})
		return nil
	})
}

// Counts is by reason. It is nil until the bindings have been listed.
func (c *BindingRisks) Counts() map[string]int {
	if !c.Bindings.listed() {
		return nil
	}
	counts := map[string]int{rules.EvictionPending: 0, rules.RunsNowhere: 0, rules.NotApplied: 0}
	for _, binding := range c.Bindings.items() {
		if risk := binding.risk; risk != nil && !c.isPolicyUnlocked(risk.policyKey) {
			counts[risk.reason]++
		}
	}
	return counts
}

func (s Shared) isPolicyUnlocked(key string) bool {
	return s.Client.Cache.PolicyUnlocks.Get(key) || s.Client.Cache.ClusterPolicyUnlocks.Get(key)
}
