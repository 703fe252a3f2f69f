package property

import (
	"encoding/json"
	"fmt"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/karmada-guard/karmada-guard/pkg/karmada"
	"github.com/karmada-guard/karmada-guard/pkg/match"
	"github.com/karmada-guard/karmada-guard/pkg/policy"
	"github.com/karmada-guard/karmada-guard/pkg/rules"
	"github.com/karmada-guard/karmada-guard/test/harness"
)

var memberPool = []string{"tokyo", "oslo", "held", `qu"ote`}

func (g generator) some(pool []string) []string {
	return slices.DeleteFunc(slices.Clone(pool), func(string) bool { return g.oneIn(2) })
}

// listOf makes a list of objects with one field, as JSON would.
func listOf(field string, values []string) []any {
	list := []any{}
	for _, value := range values {
		list = append(list, loose{field: value})
	}
	return list
}

func stringsOf(values []string) []any {
	list := []any{}
	for _, value := range values {
		list = append(list, value)
	}
	return list
}

// sometimes sets a field once in so many times. A CRD's schema lets a field be absent, but not of another type.
func (g generator) sometimes(times int, object loose, field string, value any) {
	if g.oneIn(times) {
		object[field] = value
	}
}

func (g generator) lockable(kind string, spec loose) loose {
	metadata := g.metadata("web")
	g.sometimes(2, metadata, "namespace", pick(g, namePool...))
	g.sometimes(5, metadata, "annotations", loose{policy.UnlockAnnotation: pick(g, "web", "true")})
	g.sometimes(2, metadata, "ownerReferences", listOf("kind", []string{"Deployment"}))
	g.sometimes(2, metadata, "labels", loose{pick(g, karmada.PolicyIDLabel, karmada.ClusterPolicyIDLabel, karmada.CopyLabel): pick(g, "true", "")})
	object := loose{"kind": kind, "metadata": metadata}
	if !g.oneIn(20) {
		object["spec"] = spec
	}
	return object
}

func (g generator) binding() loose {
	spec := loose{"resource": loose{"apiVersion": pick(g, "v1", "v1", "apps/v1"), "kind": pick(g, "Namespace", "Secret"), "name": pick(g, namePool...)}}
	targets := listOf("name", g.some(memberPool))
	for _, target := range targets {
		g.sometimes(2, target.(loose), "replicas", int64(g.IntN(2)))
	}
	g.sometimes(2, spec, "clusters", targets)
	g.sometimes(5, spec, "gracefulEvictionTasks", listOf("fromCluster", g.some(memberPool)))
	g.sometimes(6, spec, "requiredBy", []any{loose{"clusters": listOf("name", g.some(memberPool))}})
	g.sometimes(4, spec, "replicaRequirements", loose{})
	g.sometimes(2, spec, "replicas", int64(g.IntN(2)))
	g.sometimes(6, spec, "components", []any{loose{}, loose{"replicas": int64(g.IntN(2))}}[:g.IntN(3)])
	g.sometimes(6, spec, "preserveResourcesOnDeletion", g.oneIn(2))
	return g.lockable("ResourceBinding", spec)
}

func (g generator) propagationPolicy() loose {
	affinity := func() loose { return loose{"clusterNames": stringsOf(g.some(append(memberPool, "tokio")))} }
	placement := loose{}
	g.sometimes(2, placement, "clusterAffinity", affinity())
	g.sometimes(3, placement, "clusterAffinities", []any{affinity(), loose{"overflowAffinities": []any{affinity()}}})
	return g.lockable("PropagationPolicy", loose{"placement": placement})
}

func (g generator) placementRequest() request {
	r := request{operation: policy.Update, resource: pick(g, karmada.ResourceBindings, karmada.ClusterResourceBindings), object: g.binding(), old: g.binding()}
	switch g.IntN(6) {
	case 0:
		r = request{operation: policy.Create, resource: karmada.ClusterPropagationPolicies, object: g.propagationPolicy()}
	case 1:
		r.resource, r.object, r.old = karmada.PropagationPolicies, g.propagationPolicy(), g.propagationPolicy()
	case 2, 3:
		r.operation, r.object, r.name, r.options = policy.Delete, nil, pick(g, "web", "web", ""), &metav1.DeleteOptions{}
		r.options.PropagationPolicy = pick(g, nil, new(metav1.DeletePropagationBackground))
		r.options.Preconditions = pick(g, nil, &metav1.Preconditions{})
		if g.oneIn(2) {
			r.resource, r.old = pick(g, karmada.Secrets, karmada.CRDs), g.lockable("Secret", loose{})
		}
	}
	return r
}

func isByController(rule policy.Rule, r policy.Request) bool {
	return !r.Named && (rule == rules.BindingDeletion || rule == rules.ObjectDeletion && r.Old.Namespace != "")
}

// isHeldOrPreserved is true where binding-placement's condition asks, and leaves the decision to the guard.
func isHeldOrPreserved(p *policy.Policy, binding *policy.Object) bool {
	isHeld := func(member string) bool { return slices.Contains(p.Held, member) }
	return binding != nil && binding.Binding != nil && (binding.Binding.Preserved || slices.ContainsFunc(binding.Binding.Scheduled(), isHeld))
}

// assertKeptPlacementPasses checks that the guard is called for each edit, and that validation then has nothing to add.
func assertKeptPlacementPasses(t *testing.T, p *policy.Policy, state policy.State, r request, mutating webhooks) {
	// A binding's schema requires a spec.
	if r.operation != policy.Update || r.object["spec"] == nil {
		return
	}
	answer, err := harness.InProcess{Policy: p, State: state}.Mutate(r.review())
	require.NoError(t, err, "%s", r.review())
	if answer.Patch == nil {
		return
	}
	require.Equal(t, []string{"binding-placement"}, mutating.called(t, r), "%s", r.review())
	r.object = nil
	require.NoError(t, json.Unmarshal(answer.Object, &r.object))
	require.NotContains(t, rules.Validate(p, r.decoded(t, state)).Refusal, "it stays there", "%s", r.review())
}

func TestConditionsOnBindingsPoliciesAndListedObjects(t *testing.T) {
	// These rules need a lookup to know that there is nothing to do. The conditions of the others are exact.
	needState := []string{"held-bindings", "policy-placement", "binding-deletion", "binding-deletion-by-controller", "unlock-record"}
	calls := map[string]int{}
	for seed := range 60 {
		g := newGenerator(seed)
		action := func() policy.Action { return pick(g, policy.Deny, policy.Deny, policy.Warn, policy.Allow) }
		p := &policy.Policy{
			Site:       pick(g, policy.SiteControlPlane, policy.SiteControlPlane, policy.SiteControlPlane, policy.SiteCluster),
			Namespaces: policy.Namespaces{Deletion: policy.Deny, Protect: g.patterns(namePool, 3), Ignore: g.patterns(namePool, 1)},
			Protection: policy.Protection{Bindings: action(), Placement: action(), Members: action()},
			Objects: []policy.ProtectedObjects{
				{Source: "generated", Resources: []karmada.Resource{karmada.Secrets}, Namespaces: g.patterns(namePool, 2), Selector: labels.Everything()},
				{Source: "generated", Resources: []karmada.Resource{karmada.CRDs}, Names: g.patterns([]string{"web", `we"b`}, 2), Selector: labels.Everything()},
			},
		}
		state := policy.State{LiveClusters: memberPool}
		space := &policy.Object{Name: "karmada-es-held", Annotations: map[string]string{policy.HoldAnnotation: "{}"}}
		if p.HoldsMembers() && p.HoldState(space, nil).IsHeld() {
			p.Held, state.Namespaces = []string{"held"}, map[string]*policy.Object{space.Name: space}
			state.Clusters = map[string]*karmada.Cluster{"held": {New: true}}
		}
		mutating, hooks := compile(t, p)
		for range 300 {
			r := g.placementRequest()
			request := r.decoded(t, state)
			assertKeptPlacementPasses(t, p, state, r, mutating)
			decision, called := rules.Validate(p, request), hooks.called(t, r)
			if acts(decision) {
				webhook := string(decision.Rule)
				if decision.Rule == rules.HeldBindings {
					webhook += "-known"
				} else if isByController(decision.Rule, request) {
					webhook += "-by-controller"
				}
				require.Contains(t, called, webhook, "seed %d: %s", seed, r.review())
				calls[webhook]++
			} else if binding := request.Subject().Binding; (binding == nil || len(binding.RequiredBy) == 0) && !isHeldOrPreserved(p, request.Old) {
				require.Subset(t, needState, called, "seed %d: called for nothing: %s", seed, r.review())
			}
		}
	}
	assert.Len(t, calls, 7, "every webhook must be exercised")
	for hook, count := range calls {
		assert.Greater(t, count, 50, hook)
	}
}

func TestConditionsOnLongListsOfMembersStayWithinTheCostLimit(t *testing.T) {
	members := make([]string, 10_000)
	for i := range members {
		members[i] = fmt.Sprintf("member-%05d", i)
	}
	on := func(members []string) loose {
		resource := loose{"apiVersion": "v1", "kind": "Namespace", "name": "shop"}
		return loose{"metadata": loose{"name": "shop"}, "spec": loose{"resource": resource, "clusters": listOf("name", members)}}
	}
	for _, held := range []int{1, 1000} {
		_, hooks := compile(t, &policy.Policy{
			Site: policy.SiteControlPlane, Held: members[:held], Protection: policy.Protection{Placement: policy.Deny, Members: policy.Deny},
			Namespaces: policy.Namespaces{Protect: match.NewPatterns(match.Pattern{Text: "shop"})},
		})
		for _, size := range []int{2, 200, 499, 501, 10_000} {
			r := request{operation: policy.Update, resource: karmada.ClusterResourceBindings, old: on(members[:size]), object: on(members[:size])}
			assert.Empty(t, hooks.called(t, r), "an ordinary update of %d", size)
			r.object = on(members[1:size])
			assert.Len(t, hooks.called(t, r), 3, "one of %d is dropped", size)
			r.object = on(members[:size-1])
			assert.Contains(t, hooks.called(t, r), "binding-placement", "the last of %d is dropped", size)
		}
	}
}
