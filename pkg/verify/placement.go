package verify

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/karmada-guard/karmada-guard/pkg/cluster"
	"github.com/karmada-guard/karmada-guard/pkg/policy"
)

var resourceBindings = cluster.Bindings.For(metav1.NamespaceDefault)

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

// bindingsOn returns bindings that are scheduled to a held member, or to another.
func (v *verifier) bindingsOn(held bool) candidates {
	return func(ctx context.Context) ([]*policy.Object, error) {
		spaces, _ := v.spaces(held)(ctx) // They have been listed already.
		members := map[string]bool{}
		for _, space := range spaces {
			members[strings.TrimPrefix(space.Name, policy.ExecutionPrefix)] = true
		}
		if len(members) == 0 {
			return nil, nil
		}
		return firstMatching(ctx, v.client.Objects(resourceBindings), func(o *policy.Object) bool {
			return o.Binding != nil && slices.ContainsFunc(o.Binding.Scheduled(), func(name string) bool { return members[name] })
		})
	}
}

// emptying tries to take every member out of the first candidate that the rule protects.
func (v *verifier) emptying(rule policy.Rule, find candidates, none string) probe {
	return probe{rule, func(ctx context.Context) error {
		found, err := find(ctx)
		i := slices.IndexFunc(found, func(stored *policy.Object) bool {
			emptied := *stored
			emptied.Binding = new(*stored.Binding)
			emptied.Binding.Clusters = nil
			return v.breaks(ctx, rule, policy.Request{Operation: policy.Update, Resource: policy.BindingResource, Old: stored, Object: &emptied})
		})
		if i >= 0 {
			outcome, patchErr := v.client.Objects(resourceBindings).DryRun().Patch(ctx, found[i].Namespace, found[i].Name, `{"spec":{"clusters":null}}`)
			want := expectation{rule: rule, attempt: "taking every member out of " + found[i].String(), action: v.policy.ActionOf(rule)}
			err = v.judge(want, outcome, patchErr)
		}
		return v.conclude(rule, i >= 0, err, none)
	}}
}

// unknownCluster expects a warning under Deny too, since a new policy drops no member.
func (v *verifier) unknownCluster(ctx context.Context) error {
	if v.snapshot.NoClusterAPI {
		return v.conclude(policy.PolicyPlacement, false, nil, "the API server has no Clusters")
	}
	trial := fmt.Sprintf(`{"apiVersion":"policy.karmada.io/v1alpha1","kind":"PropagationPolicy","metadata":{"name":%[1]q},"spec":{`+
		`"resourceSelectors":[{"apiVersion":"v1","kind":"ConfigMap","name":%[1]q}],`+
		`"placement":{"clusterAffinity":{"clusterNames":[%[1]q]}}}}`, trialName)
	policies := v.client.Objects(cluster.PropagationPolicies.For(metav1.NamespaceDefault))
	outcome, err := policies.DryRun().Create(ctx, metav1.NamespaceDefault, []byte(trial))
	want := expectation{rule: policy.PolicyPlacement, attempt: "naming a cluster that does not exist in a policy", action: policy.Warn}
	return v.conclude(want.rule, true, v.judge(want, outcome, err), "the API server has no propagation policies")
}
