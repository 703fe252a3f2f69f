package karmada

import "slices"

// Binding is the part of a binding's spec that the guard reads.
type Binding struct {
	Resource struct {
		APIVersion string `json:"apiVersion"`
		Kind       string `json:"kind"`
		Namespace  string `json:"namespace"`
		Name       string `json:"name"`
	} `json:"resource"`
	Clusters   []TargetCluster `json:"clusters"`
	RequiredBy []struct {
		Clusters []TargetCluster `json:"clusters"`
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

// TargetCluster is a member, with its share of the replicas.
type TargetCluster struct {
	Name     string `json:"name"`
	Replicas int    `json:"replicas"`
}

type component struct {
	Replicas int `json:"replicas"`
}

func namesOf(targets []TargetCluster) (names []string) {
	for _, target := range targets {
		names = append(names, target.Name)
	}
	return names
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

// Evicting returns the members that the object is being evicted from.
func (b *Binding) Evicting() (members []string) {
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
