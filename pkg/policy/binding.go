package policy

import (
	"fmt"
	"slices"

	"github.com/karmada-guard/karmada-guard/pkg/internal/cel"
)

// Karmada's bindings, and the propagation policies that make them.
var (
	BindingResource                  = Resource{Group: WorkResource.Group, Name: "resourcebindings"}
	ClusterBindingResource           = Resource{Group: WorkResource.Group, Name: "clusterresourcebindings"}
	PropagationPolicyResource        = Resource{Group: "policy.karmada.io", Name: "propagationpolicies"}
	ClusterPropagationPolicyResource = Resource{Group: "policy.karmada.io", Name: "clusterpropagationpolicies"}
)

// The labels by which a policy claims a template, and its binding.
const (
	PolicyIDLabel        = "propagationpolicy.karmada.io/permanent-id"
	ClusterPolicyIDLabel = "clusterpropagationpolicy.karmada.io/permanent-id"
)

func bindingRequests(operation Operation) []Match {
	return []Match{
		{Operations: []Operation{operation}, Resource: BindingResource, Version: "v1alpha2"},
		{Operations: []Operation{operation}, Resource: ClusterBindingResource, Version: "v1alpha2"},
	}
}

func bindingRights(verbs ...string) []Right {
	return append(may(true, BindingResource, verbs...), may(true, ClusterBindingResource, verbs...)...)
}

// Binding is the part of a binding's spec that the guard reads.
type Binding struct {
	Resource struct {
		APIVersion string `json:"apiVersion"`
		Kind       string `json:"kind"`
		Namespace  string `json:"namespace"`
		Name       string `json:"name"`
	} `json:"resource"`
	Clusters   []targetCluster `json:"clusters"`
	RequiredBy []struct {
		Clusters []targetCluster `json:"clusters"`
	} `json:"requiredBy"`
	Evictions []struct {
		FromCluster string `json:"fromCluster"`
		PurgeMode   string `json:"purgeMode"`
	} `json:"gracefulEvictionTasks"`
	Replicas            int         `json:"replicas"`
	ReplicaRequirements *struct{}   `json:"replicaRequirements"`
	Components          []component `json:"components"`
	Preserved           bool        `json:"preserveResourcesOnDeletion"`
}

type targetCluster struct {
	Name     string `json:"name"`
	Replicas int    `json:"replicas"`
}

type component struct {
	Replicas int `json:"replicas"`
}

func namesOf(targets []targetCluster) (names []string) {
	for _, target := range targets {
		names = append(names, target.Name)
	}
	return names
}

// binding is empty for an object that has no binding's spec.
func (o *Object) binding() *Binding {
	if o.Binding == nil {
		return &Binding{}
	}
	return o.Binding
}

// Template names the object that the binding delivers.
func (b *Binding) Template() *Object {
	return &Object{Kind: b.Resource.Kind, Namespace: b.Resource.Namespace, Name: b.Resource.Name}
}

// Scheduled returns the members that the scheduler has chosen.
func (b *Binding) Scheduled() []string { return namesOf(b.Clusters) }

// Members adds those on which another binding requires the object.
func (b *Binding) Members() []string {
	members := b.Scheduled()
	for _, other := range b.RequiredBy {
		members = append(members, namesOf(other.Clusters)...)
	}
	return members
}

// DeliveredTo adds the members that keep the object until an eviction ends. Karmada keeps a Work for each.
func (b *Binding) DeliveredTo() []string {
	members := b.Members()
	for _, eviction := range b.Evictions {
		// Immediately is the older name of Directly.
		if eviction.PurgeMode != "Directly" && eviction.PurgeMode != "Immediately" {
			members = append(members, eviction.FromCluster)
		}
	}
	return members
}

func (b *Binding) evicting() (members []string) {
	for _, eviction := range b.Evictions {
		members = append(members, eviction.FromCluster)
	}
	return members
}

// ScaledToZero is true for a workload that the scheduler gives no member for that reason.
// Having no replicas does not show it, since a ConfigMap has none either.
func (b *Binding) ScaledToZero() bool {
	isWorkload := b.ReplicaRequirements != nil || len(b.Components) > 0
	hasReplicas := b.Replicas > 0 || slices.ContainsFunc(b.Components, func(c component) bool { return c.Replicas > 0 })
	return isWorkload && !hasReplicas
}

// scalesToZero is true for the update that takes a workload's last replicas off its members.
// Before Karmada 1.16 a workload at zero keeps its members, and a later mistake would delete its volume claims.
func scalesToZero(old, updated *Binding) bool {
	hadReplicas := slices.ContainsFunc(old.Clusters, func(c targetCluster) bool { return c.Replicas > 0 })
	return hadReplicas && updated.ScaledToZero()
}

// ClaimedBy returns the policy that claims a binding, or nil. Only its kind and name are set.
func (o *Object) ClaimedBy() *Object {
	switch {
	case o.Labels[PolicyIDLabel] != "":
		return &Object{Kind: "PropagationPolicy", Namespace: o.Namespace, Name: o.Annotations["propagationpolicy.karmada.io/name"]}
	case o.Labels[ClusterPolicyIDLabel] != "":
		return &Object{Kind: "ClusterPropagationPolicy", Name: o.Annotations["clusterpropagationpolicy.karmada.io/name"]}
	}
	return nil
}

func sortedNameSet(lists ...[]string) []string {
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(lists...))))
}

// without returns the names that are in none of the other lists.
func without(names []string, others ...[]string) []string {
	sorted := sortedNameSet(others...)
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool { return has(sorted, name) })
}

func describeMembers(names []string) string {
	if len(names) == 1 {
		return "member cluster " + quoted(names[0])
	}
	return "member clusters " + Enumerate(names)
}

// forScheduler ends a refusal's line. The scheduler quotes it in brackets, and one of them would end up in the command.
func forScheduler(decision Decision) Decision {
	if decision.Refusal != "" {
		decision.Refusal += "\n"
	}
	return decision
}

// The conditions on bindings and policies trust the fields' types: validating webhooks come after the CRD's schema.

func specList(object, field string) string { return object + ".?spec.?" + field + ".orValue([])" }

func isPreserved(object string) string {
	return object + ".?spec.?preserveResourcesOnDeletion.orValue(false)"
}

var (
	oldTargets, newTargets = specList("oldObject", "clusters"), specList("object", "clusters")

	isScaleToZero = cel.All(
		cel.Any("object.?spec.?replicaRequirements.hasValue()", "size("+specList("object", "components")+") > 0"),
		"object.?spec.?replicas.orValue(0) == 0",
		specList("object", "components")+".all(c, c.?replicas.orValue(0) == 0)",
		oldTargets+".exists(c, c.?replicas.orValue(0) > 0)")
)

// maxComparisons keeps a condition within the API server's cost limit. Past it, the guard decides.
const maxComparisons = 250_000

// dropsMember is true, in CEL, for an update after which a member that was scheduled is not in the list kept.
// Unless among is nil, only those members count.
func dropsMember(kept string, among []string) string {
	counts := cel.True
	if among != nil {
		counts = cel.In("name", among)
	}
	tooMany := fmt.Sprintf("size(before) * (size(kept) + %d) > %d", len(among), maxComparisons)
	dropsOne := "before.exists(name, " + cel.All(counts, "!(name in kept)") + ")"
	return cel.All(oldTargets+" != "+newTargets,
		cel.Let("before", oldTargets+".map(c, c.name)",
			cel.Let("kept", kept, cel.All("before != kept", cel.Any(tooMany, dropsOne)))))
}

var stillScheduled = newTargets + ".map(c, c.name)"
