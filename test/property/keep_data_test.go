package property

import (
	"encoding/json"
	"fmt"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/karmada-guard/karmada-guard/pkg/karmada"
	"github.com/karmada-guard/karmada-guard/pkg/policy"
	"github.com/karmada-guard/karmada-guard/pkg/rules"
	"github.com/karmada-guard/karmada-guard/test/harness"
)

var (
	keepingPolicy = &policy.Policy{Site: policy.SiteControlPlane, Protection: policy.Protection{KeepData: true}}
	claimKind     = loose{"apiVersion": "v1", "kind": "PersistentVolumeClaim"}
	statefulKind  = loose{"apiVersion": "apps/v1", "kind": "StatefulSet"}
)

func (g generator) kind() loose {
	return pick(g, claimKind, claimKind, statefulKind, statefulKind,
		loose{"apiVersion": "v1", "kind": "Namespace"}, loose{"apiVersion": "apiextensions.k8s.io/v1", "kind": "CustomResourceDefinition"},
		loose{"apiVersion": "apps/v1", "kind": "Deployment"}, loose{"apiVersion": "example.com/v1", "kind": "StatefulSet"})
}

func (g generator) dataBinding(kind loose) loose {
	spec, entries := loose{"resource": kind}, []any{}
	for _, name := range g.some([]string{"db", "web", "cache"}) {
		// The guard writes no empty entry.
		if members := g.some(memberPool); len(members) > 0 || name != "web" {
			entries = append(entries, loose{"name": name, "clusters": listOf("name", members)})
		}
	}
	if !g.oneIn(4) {
		spec["requiredBy"] = entries
	}
	g.sometimes(2, spec, "clusters", listOf("name", g.some(memberPool)))
	g.sometimes(2, spec, "replicas", int64(g.IntN(2)))
	if !g.oneIn(4) {
		spec["placement"] = pick(g, loose{}, loose{"replicaScheduling": loose{"replicaSchedulingType": "Divided"}})
	}
	g.sometimes(5, spec, "gracefulEvictionTasks", []any{loose{"fromCluster": pick(g, memberPool...), "purgeMode": pick(g, "Directly", "Gracefully")}})
	metadata := loose{"name": "web", "namespace": "shop"}
	g.sometimes(4, metadata, "annotations", pick(g,
		loose{policy.UnlockAnnotation: "web"}, loose{rules.KeptSinceAnnotation: pick(g, `{"oslo":"2026-01-01T00:00:00Z"}`, "damaged")}))
	return loose{"kind": "ResourceBinding", "metadata": metadata, "spec": spec}
}

func TestTheEntryKeepsEveryMemberAndSettles(t *testing.T) {
	hooks, _ := compile(t, keepingPolicy)
	guard, patched := harness.InProcess{Policy: keepingPolicy, State: policy.State{}}, 0
	for seed := range 3000 {
		g := newGenerator(seed)
		kind := g.kind()
		r := request{operation: policy.Create, resource: karmada.ResourceBindings, object: g.dataBinding(kind)}
		if g.oneIn(2) {
			r.operation, r.old = policy.Update, g.dataBinding(kind)
		}
		explain := fmt.Sprintf("seed %d: %s", seed, r.review())
		before := r.decoded(t, policy.State{})
		answer, err := guard.Mutate(r.review())
		require.NoError(t, err, explain)
		if answer.Patch == nil {
			continue
		}
		patched++
		require.NotEmpty(t, hooks.called(t, r), explain)

		r.object = nil
		require.NoError(t, json.Unmarshal(answer.Object, &r.object))
		after := r.decoded(t, policy.State{}).Object
		require.Equal(t, before.Object.Binding.Members(), after.Binding.Members(), "Karmada's entries must stay: %s", explain)
		if kind["kind"] == "StatefulSet" && after.Binding.HasReplicas() && len(after.Binding.Clusters) > 0 {
			require.Nil(t, after.Binding.Own, "it would run on a kept member: %s", explain)
		} else if kind["kind"] != "StatefulSet" && !after.Unlocked() {
			wanted := slices.Concat(before.Object.Binding.Listed(), before.Object.Binding.Members())
			if before.Old != nil {
				wanted = append(wanted, before.Old.Binding.Members()...)
			}
			require.Subset(t, after.Binding.Listed(), wanted, explain)
		}
		again, err := guard.Mutate(r.review())
		require.NoError(t, err)
		require.Nil(t, again.Patch, "a second pass must change nothing: %s", explain)
	}
	assert.Greater(t, patched, 1000)
}

func TestConditionsCallTheGuardForEachWorkThatItWouldRelease(t *testing.T) {
	_, hooks := compile(t, keepingPolicy)
	released := 0
	for seed := range 1500 {
		g := newGenerator(seed)
		metadata := loose{"name": "web", "namespace": pick(g, "karmada-es-tokyo", "karmada-es-tokyo", "shop")}
		if !g.oneIn(4) {
			metadata["finalizers"] = stringsOf([]string{"other", karmada.ExecutionFinalizer}[g.IntN(2):])
		}
		g.sometimes(6, metadata, "annotations", loose{policy.UnlockAnnotation: "web"})
		g.sometimes(3, metadata, "ownerReferences", listOf("kind", []string{"Deployment"}))
		spec := loose{"workload": loose{"manifests": []any{g.kind(), g.kind()}[g.IntN(2):]}}
		g.sometimes(6, spec, "preserveResourcesOnDeletion", g.oneIn(2))
		g.sometimes(6, spec, "suspendDispatching", g.oneIn(2))
		r := request{operation: policy.Delete, resource: karmada.Works, old: loose{"kind": "Work", "metadata": metadata, "spec": spec}}
		r.name, r.options = pick(g, "web", ""), pick(g, &metav1.DeleteOptions{},
			&metav1.DeleteOptions{PropagationPolicy: new(metav1.DeletePropagationBackground), Preconditions: &metav1.Preconditions{}})

		work := r.decoded(t, policy.State{}).Old
		unjoining := policy.State{
			Works:      map[karmada.Reference]*policy.Object{work.Reference(): work},
			Namespaces: map[string]*policy.Object{work.Namespace: {Name: work.Namespace, Terminating: true}},
		}
		isReleased := rules.Validate(keepingPolicy, r.decoded(t, unjoining)).Release != nil
		require.Equal(t, isReleased, len(hooks.called(t, r)) > 0, "seed %d: %s", seed, r.review())
		if isReleased {
			released++
		}
	}
	assert.Greater(t, released, 200)
}

func TestConditionsOnLongEntriesStayWithinTheCostLimit(t *testing.T) {
	hooks, _ := compile(t, keepingPolicy)
	members := make([]string, 5000)
	for i := range members {
		members[i] = fmt.Sprintf("member-%05d", i)
	}
	for _, size := range []int{2, 100, 300, 499, 501, 5000} {
		for _, kind := range []loose{claimKind, statefulKind} {
			object := loose{"metadata": loose{"name": "web"}, "spec": loose{
				"resource": kind, "placement": loose{}, "clusters": listOf("name", members[:size]),
				"requiredBy": []any{loose{"name": "web", "clusters": listOf("name", members[:size-1])}},
			}}
			r := request{operation: policy.Update, resource: karmada.ResourceBindings, object: object, old: object}
			assert.Equal(t, []string{"keep-data"}, hooks.called(t, r), "the last of %d is not listed", size)
		}
	}
}

func TestDroppingUnlistedMembersStaysWithinTheCostLimit(t *testing.T) {
	hooks, _ := compile(t, keepingPolicy)
	members := make([]string, 5000)
	for i := range members {
		members[i] = fmt.Sprintf("member-%05d", i)
	}
	requiredOn := func(entries, size int) loose {
		var requiredBy []any
		for i := range entries {
			requiredBy = append(requiredBy, loose{"name": fmt.Sprint("db-", i), "clusters": listOf("name", members[i*size:][:size])})
		}
		return loose{"metadata": loose{"name": "web"}, "spec": loose{"resource": claimKind, "requiredBy": requiredBy}}
	}
	for _, c := range []struct {
		entries, size int
		waits         bool
	}{{2, 1, true}, {2, 133, true}, {19, 20, true}, {2, 134, false}, {20, 1, false}, {2, 2500, false}} {
		r := request{operation: policy.Update, resource: karmada.ResourceBindings, old: requiredOn(c.entries, c.size)}
		r.object = requiredOn(c.entries-1, c.size)
		assert.Equal(t, c.waits, slices.Contains(hooks.called(t, r), "keep-data-at-risk"), "%+v", c)
	}
}
