package policy

import (
	"cmp"
	"slices"
	"strings"

	"github.com/karmada-guard/karmada-guard/pkg/karmada"
)

// FromPolicy is true for a Work that a propagation policy made.
func (o *Object) FromPolicy() bool {
	return slices.ContainsFunc(karmada.BindingLabels[:], func(key string) bool { return o.Has(Labels, key) })
}

// Outbound is false for a Work that Karmada uses to collect objects from a member.
func (o *Object) Outbound() bool {
	return !o.Suspended && o.Labels[karmada.InstructionLabel] != karmada.Suppressed || o.FromPolicy()
}

// Member returns the cluster that a Work is for.
func (o *Object) Member() string { return strings.TrimPrefix(o.Namespace, karmada.ExecutionPrefix) }

// Delivered returns the manifests of a Work that is live and outbound.
func (o *Object) Delivered() []Object {
	if o.Terminating || !o.Outbound() {
		return nil
	}
	return o.Manifests
}

// DeliveredNamespaces names the Namespaces among a Work's manifests.
func (o *Object) DeliveredNamespaces() []string {
	// Being deleted is not enough: unless preserved, the Work takes the member's namespace
	// with it, and if Karmada could not apply it, it may never finish.
	if o.Terminating && o.Preserved && !o.Conflicted && !o.Unapplied || !o.Outbound() {
		return nil
	}
	var names []string
	for i := range o.Manifests {
		if m := &o.Manifests[i]; m.Group == "" && m.Kind == "Namespace" {
			names = append(names, m.Name)
		}
	}
	return names
}

// BoundBy returns the binding that made a Work, if one did.
func (o *Object) BoundBy() (binding karmada.Reference, found bool) {
	name := cmp.Or(o.Annotations[karmada.BindingNameAnnotation], o.Annotations[karmada.ClusterBindingNameAnnotation])
	return karmada.Reference{Namespace: o.Annotations[karmada.BindingNamespaceAnnotation], Name: name}, name != ""
}
