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

// claim is empty unless a policy claims the object.
func (m *metadata) claim() string {
	return cmp.Or(m.Labels[karmada.PolicyIDLabel], m.Labels[karmada.ClusterPolicyIDLabel])
}

// binding is a ResourceBinding or a ClusterResourceBinding. Placement is what a reader keeps of that field.
type binding[Placement any] struct {
	Metadata metadata `json:"metadata"`
	Spec     struct {
		karmada.Binding
		Placement *Placement `json:"placement"`
	} `json:"spec"`
	Status karmada.BindingStatus `json:"status"`
}

// objectKey names an object, whatever its version.
type objectKey struct {
	schema.GroupKind
	karmada.Reference
}

// withoutGroup is what Karmada makes a binding's name from.
func (k objectKey) withoutGroup() objectKey {
	k.Group = ""
	return k
}

func (b *binding[_]) template() objectKey {
	kind := schema.FromAPIVersionAndKind(b.Spec.Resource.APIVersion, b.Spec.Resource.Kind).GroupKind()
	return objectKey{kind, karmada.Reference{Namespace: b.Metadata.Namespace, Name: b.Spec.Resource.Name}}
}

func (b *binding[_]) reference() karmada.Reference {
	return karmada.Reference{Namespace: b.Metadata.Namespace, Name: b.Metadata.Name}
}

// objectOf returns the binding as the rules read it.
func objectOf(b *binding[karmada.Placement]) *policy.Object {
	m, spec := &b.Metadata, b.Spec.Binding
	spec.Placement, spec.Status = b.Spec.Placement, b.Status
	spec.SetOwnEntryApart(m.Name)
	o := scoped("ResourceBinding", b.reference())
	o.Labels, o.Annotations, o.Generation, o.Terminating, o.Binding = m.Labels, m.Annotations, m.Generation, m.DeletionTimestamp != "", &spec
	return o
}

// writtenBinding has the time of its last change, the status aside.
type writtenBinding struct {
	*policy.Object
	written time.Time
}
