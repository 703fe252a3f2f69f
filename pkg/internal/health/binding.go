package health

import (
	"cmp"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/karmada-guard/karmada-guard/pkg/policy"
)

// The labels by which a policy claims a template, and its binding.
const (
	policyID        = "propagationpolicy.karmada.io/permanent-id"
	clusterPolicyID = "clusterpropagationpolicy.karmada.io/permanent-id"
	// A MultiClusterService places its Service without a policy.
	serviceID = "multiclusterservice.karmada.io/permanent-id"
)

// metadata is the part of an object's that the checks of bindings and templates read.
type metadata struct {
	Namespace         string            `json:"namespace"`
	Name              string            `json:"name"`
	DeletionTimestamp string            `json:"deletionTimestamp"`
	CreationTimestamp time.Time         `json:"creationTimestamp"`
	Labels            map[string]string `json:"labels"`
	Annotations       map[string]string `json:"annotations"`
	ManagedFields     []struct {
		Time        time.Time `json:"time"`
		Subresource string    `json:"subresource"`
	} `json:"managedFields"`
}

// written is the time of the last change, the status aside.
func (m *metadata) written() time.Time {
	last := m.CreationTimestamp
	for _, entry := range m.ManagedFields {
		if entry.Subresource == "" && entry.Time.After(last) {
			last = entry.Time
		}
	}
	return last
}

func (m *metadata) unlocked() bool { return m.Annotations[policy.UnlockAnnotation] == m.Name }

// claim is empty unless a policy claims the object.
func (m *metadata) claim() string { return cmp.Or(m.Labels[policyID], m.Labels[clusterPolicyID]) }

type targetCluster struct {
	Name string `json:"name"`
}

// binding is a ResourceBinding or a ClusterResourceBinding.
type binding struct {
	Metadata metadata `json:"metadata"`
	Spec     struct {
		Resource struct {
			APIVersion string `json:"apiVersion"`
			Kind       string `json:"kind"`
			Name       string `json:"name"`
		} `json:"resource"`
		Placement  *struct{}       `json:"placement"`
		Clusters   []targetCluster `json:"clusters"`
		RequiredBy []struct {
			Clusters []targetCluster `json:"clusters"`
		} `json:"requiredBy"`
		Replicas            int         `json:"replicas"`
		ReplicaRequirements *struct{}   `json:"replicaRequirements"`
		Components          []component `json:"components"`
		Suspension          struct {
			Scheduling bool `json:"scheduling"`
		} `json:"suspension"`
	} `json:"spec"`
	Status struct {
		LastScheduledTime string      `json:"lastScheduledTime"`
		Conditions        []condition `json:"conditions"`
	} `json:"status"`
}

type component struct {
	Replicas int `json:"replicas"`
}

type condition struct {
	Type    string `json:"type"`
	Status  string `json:"status"`
	Message string `json:"message"`
}

func (b *binding) members() (names []string) {
	targets := b.Spec.Clusters
	for _, other := range b.Spec.RequiredBy {
		targets = append(targets, other.Clusters...)
	}
	for _, target := range targets {
		names = append(names, target.Name)
	}
	return names
}

// scaledToZero is true for a workload that the scheduler gives no member for that reason.
// Having no replicas does not show it, since a ConfigMap has none either.
func (b *binding) scaledToZero() bool {
	isWorkload := b.Spec.ReplicaRequirements != nil || len(b.Spec.Components) > 0
	return isWorkload && b.Spec.Replicas == 0 && !slices.ContainsFunc(b.Spec.Components, func(c component) bool { return c.Replicas > 0 })
}

// schedulingFailure is empty unless the scheduler has tried and failed.
func (b *binding) schedulingFailure() string {
	for _, c := range b.Status.Conditions {
		if c.Type == "Scheduled" && c.Status == "False" {
			return cmp.Or(c.Message, "no reason given")
		}
	}
	return ""
}

// objectKey names an object, whatever its version.
type objectKey struct {
	schema.GroupKind
	policy.Reference
}

func (b *binding) template() objectKey {
	kind := schema.FromAPIVersionAndKind(b.Spec.Resource.APIVersion, b.Spec.Resource.Kind).GroupKind()
	return objectKey{kind, policy.Reference{Namespace: b.Metadata.Namespace, Name: b.Spec.Resource.Name}}
}

// policy has no name unless one claims the binding, and no namespace if it is a ClusterPropagationPolicy.
func (b *binding) policy() policy.Reference {
	switch m := &b.Metadata; {
	case m.Labels[policyID] != "":
		return policy.Reference{Namespace: m.Namespace, Name: m.Annotations["propagationpolicy.karmada.io/name"]}
	case m.Labels[clusterPolicyID] != "":
		return policy.Reference{Name: m.Annotations["clusterpropagationpolicy.karmada.io/name"]}
	}
	return policy.Reference{}
}
