package karmada

import (
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"
)

// Binding is the part of a binding that the guard reads. Its JSON form is the spec.
type Binding struct {
	Resource struct {
		APIVersion string `json:"apiVersion"`
		Kind       string `json:"kind"`
		Namespace  string `json:"namespace"`
		Name       string `json:"name"`
		UID        string `json:"uid"`
	} `json:"resource"`
	Clusters []TargetCluster `json:"clusters"`
	// RequiredBy holds only Karmada's entries, once SetOwnEntryApart has been called.
	RequiredBy          []Requirement `json:"requiredBy"`
	Evictions           []Eviction    `json:"gracefulEvictionTasks"`
	Suspension          *Suspension   `json:"suspension"`
	Replicas            int           `json:"replicas"`
	ReplicaRequirements *struct{}     `json:"replicaRequirements"`
	Components          []component   `json:"components"`
	// Placement is nil for the binding of a dependency, which has no replicas either.
	Placement          *Placement `json:"placement"`
	Preserved          bool       `json:"preserveResourcesOnDeletion"`
	ConflictResolution string     `json:"conflictResolution"`
	// RescheduleTriggeredAt makes the scheduler look at the binding again. It is in RFC 3339.
	RescheduleTriggeredAt string `json:"rescheduleTriggeredAt"`

	Status BindingStatus `json:"-"`
	// Own is the guard's entry in requiredBy, or nil.
	Own *OwnEntry `json:"-"`
}

// Eviction takes the object off one member.
type Eviction struct {
	FromCluster string `json:"fromCluster"`
	PurgeMode   string `json:"purgeMode"`
	Replicas    int    `json:"replicas"`
	// GracePeriodSeconds is nil if karmada-controller-manager's --graceful-eviction-timeout applies.
	GracePeriodSeconds *int `json:"gracePeriodSeconds"`
	SuppressDeletion   bool `json:"suppressDeletion"`
	// Created is in RFC 3339, and empty for a moment.
	Created string `json:"creationTimestamp"`
}

// IsGraceful is true if the member keeps its copy until the eviction ends. Immediately is the older name of Directly.
func (e Eviction) IsGraceful() bool {
	return e.PurgeMode != PurgeDirectly && e.PurgeMode != "Immediately"
}

// Suspension says what Karmada has been told not to do.
type Suspension struct {
	Scheduling    bool `json:"scheduling"`
	Dispatching   bool `json:"dispatching"`
	DispatchingOn struct {
		ClusterNames []string `json:"clusterNames"`
	} `json:"dispatchingOnClusters"`
}

// Placement is what a binding has copied from its policy.
type Placement struct {
	ReplicaScheduling struct {
		Type string `json:"replicaSchedulingType"`
	} `json:"replicaScheduling"`
}

// Requirement is an entry of requiredBy. Karmada delivers the object to its members too.
type Requirement struct {
	Namespace string          `json:"namespace,omitempty"`
	Name      string          `json:"name"`
	Clusters  []TargetCluster `json:"clusters"`
}

// OwnEntry is the Requirement that names the binding itself. Karmada leaves it alone.
type OwnEntry struct {
	// Index is its place in the stored list.
	Index   int
	Members []string
}

// TargetCluster is a member, with its share of the replicas.
type TargetCluster struct {
	Name     string `json:"name"`
	Replicas int    `json:"replicas,omitempty"`
}

type component struct {
	Replicas int `json:"replicas"`
}

// The values of a binding's fields that the guard looks for, or writes.
const (
	Overwrite       = "Overwrite"
	PurgeDirectly   = "Directly"
	PurgeGracefully = "Gracefully"
)

func namesOf(targets []TargetCluster) (names []string) {
	for _, target := range targets {
		names = append(names, target.Name)
	}
	return names
}

// SetOwnEntryApart takes the binding's name, which is not in its spec.
func (b *Binding) SetOwnEntryApart(name string) {
	if i := slices.IndexFunc(b.RequiredBy, func(r Requirement) bool { return r.Name == name }); i >= 0 {
		b.Own = &OwnEntry{Index: i, Members: namesOf(b.RequiredBy[i].Clusters)}
		b.RequiredBy = slices.Delete(b.RequiredBy, i, i+1)
	}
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

// Listed returns the members in the guard's entry.
func (b *Binding) Listed() []string {
	if b.Own == nil {
		return nil
	}
	return b.Own.Members
}

// DeliveredTo returns each member for which Karmada keeps a Work, some of them twice.
func (b *Binding) DeliveredTo() []string {
	members := append(b.Members(), b.Listed()...)
	for _, eviction := range b.Evictions {
		if eviction.IsGraceful() {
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

// TemplateKind is that of the object that the binding delivers.
func (b *Binding) TemplateKind() schema.GroupKind {
	return schema.FromAPIVersionAndKind(b.Resource.APIVersion, b.Resource.Kind).GroupKind()
}

// HasReplicas is false for a ConfigMap too.
func (b *Binding) HasReplicas() bool {
	return b.Replicas > 0 || slices.ContainsFunc(b.Components, func(c component) bool { return c.Replicas > 0 })
}

// ScaledToZero is true for a workload that the scheduler gives no member for that reason.
func (b *Binding) ScaledToZero() bool {
	isWorkload := b.ReplicaRequirements != nil || len(b.Components) > 0
	return isWorkload && !b.HasReplicas()
}
