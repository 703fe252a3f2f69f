package verify

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/karmada-guard/karmada-guard/pkg/cluster"
	"github.com/karmada-guard/karmada-guard/pkg/karmada"
	"github.com/karmada-guard/karmada-guard/pkg/policy"
	"github.com/karmada-guard/karmada-guard/pkg/rules"
)

var heldBindingsProbe = probe{
	rule:          rules.HeldBindings,
	run:           emptying(rules.HeldBindings, bindingsOn(held), "no binding is held at present"),
	rights:        onBindings("list", "patch"),
	needsClusters: true,
}

var bindingProbe = probe{
	rule:          rules.BindingDeletion,
	run:           deleting(rules.BindingDeletion, karmada.ResourceBindings, bindingsOn(joined), "no binding is protected at present"),
	rights:        onBindings("list", "delete"),
	needsClusters: true,
}

var bindingPlacementProbe = probe{
	rule:          rules.BindingPlacement,
	run:           emptying(rules.BindingPlacement, bindingsOn(joined), "no binding is protected at present"),
	rights:        onBindings("list", "patch"),
	looksUp:       true,
	needsClusters: true,
}

var policyPlacementProbe = probe{
	rule:          rules.PolicyPlacement,
	run:           (*verifier).unknownCluster,
	rights:        rules.May(karmada.PropagationPolicies, "create"),
	needsClusters: true,
}

func onBindings(verbs ...string) []rules.Right {
	return append(rules.May(karmada.ResourceBindings, verbs...), rules.May(karmada.ClusterResourceBindings, verbs...)...)
}

// firstMatching lists until it has enough objects that pass the test.
func firstMatching(ctx context.Context, objects cluster.Objects, test func(*policy.Object) bool) (found []*policy.Object, err error) {
	err = objects.Each(ctx, "", func(o *policy.Object) {
		if len(found) < maxCandidates && !o.Terminating && !o.Unlocked() && !o.Skipped() && test(o) {
			found = append(found, o)
		}
	}, func() error {
		if len(found) > 0 {
			return errEnough
		}
		return nil
	})
	if errors.Is(err, errEnough) {
		return found, nil
	}
	return found, err
}

// bindingsOn returns bindings that are scheduled to one of those members.
func bindingsOn(which members) candidates {
	return func(v *verifier, ctx context.Context) ([]*policy.Object, error) {
		names := sets.New[string]()
		for _, space := range v.spaces(which) {
			names.Insert(strings.TrimPrefix(space.Name, karmada.ExecutionPrefix))
		}
		if len(names) == 0 {
			return nil, nil
		}
		return firstMatching(ctx, v.client.Objects(karmada.ResourceBindings), func(o *policy.Object) bool {
			return o.Binding != nil && names.HasAny(o.Binding.Scheduled()...)
		})
	}
}

// emptying tries to take every member out of the first candidate that the rule protects.
func emptying(rule policy.Rule, find candidates, none string) func(*verifier, context.Context) error {
	return func(v *verifier, ctx context.Context) error {
		found, err := find(v, ctx)
		i := slices.IndexFunc(found, func(stored *policy.Object) bool {
			emptied := *stored
			emptied.Binding = new(*stored.Binding)
			emptied.Binding.Clusters = nil
			return v.breaks(ctx, rule, policy.Request{Operation: policy.Update, Resource: karmada.ResourceBindings, Old: stored, Object: &emptied})
		})
		if i >= 0 {
			outcome, patchErr := v.client.Objects(karmada.ResourceBindings).DryRun().Patch(ctx, found[i].Namespace, found[i].Name, `{"spec":{"clusters":null}}`)
			want := expectation{rule: rule, attempt: "taking every member out of " + found[i].String(), action: rules.ActionOf(v.policy, rule)}
			if rule == rules.BindingPlacement && want.action == policy.Deny {
				want.action, want.edited = policy.Strip, func(o *policy.Object) bool { return len(o.Binding.Clusters) > 0 }
			}
			err = v.judge(want, outcome, patchErr)
		}
		return v.conclude(rule, i >= 0, err, none)
	}
}

// unknownCluster expects a warning under Deny too, since a new policy drops no member.
func (v *verifier) unknownCluster(ctx context.Context) error {
	if v.snapshot.NoClusterAPI {
		return v.conclude(rules.PolicyPlacement, false, nil, "the API server has no Clusters")
	}
	trial := fmt.Sprintf(`{"apiVersion":"policy.karmada.io/v1alpha1","kind":"PropagationPolicy","metadata":{"name":%[1]q},"spec":{`+
		`"resourceSelectors":[{"apiVersion":"v1","kind":"ConfigMap","name":%[1]q}],`+
		`"placement":{"clusterAffinity":{"clusterNames":[%[1]q]}}}}`, trialName)
	policies := v.client.Objects(karmada.PropagationPolicies)
	outcome, err := policies.DryRun().Create(ctx, metav1.NamespaceDefault, []byte(trial))
	want := expectation{rule: rules.PolicyPlacement, attempt: "naming a cluster that does not exist in a policy", action: policy.Warn}
	return v.conclude(want.rule, true, v.judge(want, outcome, err), "the API server has no propagation policies")
}
