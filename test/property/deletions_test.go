package property

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/karmada-guard/karmada-guard/pkg/karmada"
	"github.com/karmada-guard/karmada-guard/pkg/policy"
	"github.com/karmada-guard/karmada-guard/pkg/rules"
)

// protect turns the protections on at random. The member "tokyo" is live and wanted, and the nameless one is held.
func (g generator) protect(p *policy.Policy, state *policy.State) {
	action := func() policy.Action { return pick(g, policy.Deny, policy.Deny, policy.Warn, policy.Allow) }
	p.Protection = policy.Protection{CRDs: action(), ClusterAPI: action(), JoinSecrets: action(), Works: action(), Members: action()}
	p.Namespaces.Protect = g.patterns(namePool, 1)
	tokyo := &karmada.Cluster{}
	for _, name := range namePool {
		tokyo.Secrets = append(tokyo.Secrets, karmada.Reference{Namespace: name, Name: "one"}, karmada.Reference{Namespace: name, Name: "two"})
	}
	state.Clusters = map[string]*karmada.Cluster{"tokyo": tokyo, "": {Terminating: true}}
	state.Objects = map[karmada.Resource][]karmada.Reference{karmada.Works: {{Namespace: karmada.ExecutionPrefix, Name: "web"}}}
	state.Bindings = map[karmada.Reference]*policy.Object{
		{Name: "web"}: {Binding: &karmada.Binding{Clusters: []karmada.TargetCluster{{Name: "tokyo"}}}},
	}
}

// deletion is of an object that a protection may cover.
func (g generator) deletion() request {
	// Each simple deletion rule has a sample, so a new one is covered with no change here.
	sample := pick(g, rules.Samples()...)
	r := request{operation: policy.Delete, resource: pick(g, sample.Resource, sample.Resource, karmada.Secrets, karmada.Works, karmada.Works)}
	name, annotations := "one", loose{}
	if r.resource == sample.Resource && !g.oneIn(3) {
		name = sample.Name
	}
	switch r.old = (loose{}); r.resource {
	case karmada.CRDs:
		name = pick(g, name, "a.b.c.karmada.io", "works.karmada.io", "works.xkarmada.io", "a.karmada.io.example.com")
	case karmada.APIServices:
		r.old["spec"] = loose{}
		g.set(r.old["spec"].(loose), "service", loose{"name": "aggregated"})
	case karmada.Works:
		r.old = g.work()
		if spec, isMap := r.old["spec"].(loose); isMap {
			g.set(spec, "preserveResourcesOnDeletion", g.oneIn(4))
		}
		if g.oneIn(2) {
			marked := loose{"metadata": loose{"annotations": loose{policy.StrippedAnnotation: "true"}}}
			r.old["spec"] = loose{"workload": loose{"manifests": []any{marked}}}
		}
		annotations[pick(g, "other", "resourcebinding.karmada.io/name", "clusterresourcebinding.karmada.io/name")] = pick(g, "web", "web", "")
	}
	metadata := subMap(r.old, "metadata")
	metadata["name"], metadata["namespace"], metadata["annotations"] = name, pick(g, "demo", "karmada-es-tokyo", "karmada-es-tokyo", "karmada-es-"), annotations
	if g.oneIn(4) {
		annotations[policy.UnlockAnnotation] = pick(g, name, "true")
	}
	if g.oneIn(6) {
		delete(metadata, "annotations")
	}
	for range g.IntN(3) {
		owners, _ := metadata["ownerReferences"].([]any)
		metadata["ownerReferences"] = append(owners, pick(g,
			loose{"apiVersion": "cluster.karmada.io/v1alpha1", "kind": "Cluster", "name": "tokyo"},
			loose{"apiVersion": "v1", "kind": "Namespace", "name": "demo"},
			loose{"apiVersion": "example.com/v1", "kind": "Cluster", "name": "tokyo"}))
	}
	r.name, r.options = pick(g, name, name, ""), &metav1.DeleteOptions{}
	// Karmada's own deletions set neither option, and one webhook takes only those.
	if r.resource == karmada.Works && g.oneIn(3) {
		return r
	}
	if g.oneIn(2) {
		r.options.PropagationPolicy = new(metav1.DeletePropagationBackground)
	}
	if g.oneIn(3) {
		r.options.Preconditions = &metav1.Preconditions{}
	}
	return r
}
