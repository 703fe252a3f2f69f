package inspect

import (
	"cmp"
	"time"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/karmada-guard/karmada-guard/pkg/karmada"
	"github.com/karmada-guard/karmada-guard/pkg/policy"
)

// metadata is the part of an object's that the checks of bindings and templates read.
type metadata struct {
	Namespace         string            `json:"namespace"`
	Name              string            `json:"name"`
	Generation        int64             `json:"generation"`
	DeletionTimestamp string            `json:"deletionTimestamp"`
	CreationTimestamp time.Time         `json:"creationTimestamp"`
	Labels            map[string]string `json:"labels"`
	Annotations       map[string]string `json:"annotations"`
	ManagedFields     []struct {
		Manager     string    `json:"manager"`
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
func (m *metadata) claim() string {
	return cmp.Or(m.Labels[karmada.PolicyIDLabel], m.Labels[karmada.ClusterPolicyIDLabel])
}

// binding is a ResourceBinding or a ClusterResourceBinding. Placement is what a reader keeps of that field.
type binding[Placement any] struct {
	Metadata metadata `json:"metadata"`
	Spec     struct {
		karmada.Binding
		Placement  *Placement `json:"placement"`
		Suspension struct {
			Scheduling bool `json:"scheduling"`
		} `json:"suspension"`
	} `json:"spec"`
	Status struct {
		ObservedGeneration int64       `json:"schedulerObservedGeneration"`
		LastScheduledTime  string      `json:"lastScheduledTime"`
		AffinityName       string      `json:"schedulerObservingAffinityName"`
		Conditions         []condition `json:"conditions"`
	} `json:"status"`
}

type condition struct {
	Type    string `json:"type"`
	Status  string `json:"status"`
	Message string `json:"message"`
}

// schedulingFailure is empty unless the scheduler has tried and failed.
func (b *binding[_]) schedulingFailure() string {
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
	karmada.Reference
}

func (b *binding[_]) template() objectKey {
	kind := schema.FromAPIVersionAndKind(b.Spec.Resource.APIVersion, b.Spec.Resource.Kind).GroupKind()
	return objectKey{kind, karmada.Reference{Namespace: b.Metadata.Namespace, Name: b.Spec.Resource.Name}}
}

func (b *binding[_]) reference() karmada.Reference {
	return karmada.Reference{Namespace: b.Metadata.Namespace, Name: b.Metadata.Name}
}

func (b *binding[_]) claimedBy() *policy.Object {
	m := &b.Metadata
	return (&policy.Object{Namespace: m.Namespace, Labels: m.Labels, Annotations: m.Annotations}).ClaimedBy()
}

// object is the binding as the rules read it, once its own entry has been set apart.
func (b *binding[_]) object() *policy.Object {
	m, spec := &b.Metadata, b.Spec.Binding
	if b.Spec.Placement != nil {
		spec.Placement = &struct{}{}
	}
	return &policy.Object{
		Namespace: m.Namespace, Name: m.Name, Annotations: m.Annotations, Terminating: m.DeletionTimestamp != "", Binding: &spec,
	}
}
