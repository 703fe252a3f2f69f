package policy

import (
	"cmp"
	"slices"

	"github.com/karmada-guard/karmada-guard/pkg/karmada"
)

// ClaimedBy returns the policy that claims a binding, or nil. Only its kind and name are set.
func (o *Object) ClaimedBy() *Object {
	switch {
	case o.Labels[karmada.PolicyIDLabel] != "":
		return &Object{Kind: "PropagationPolicy", Namespace: o.Namespace, Name: o.Annotations[karmada.PolicyNameAnnotation]}
	case o.Labels[karmada.ClusterPolicyIDLabel] != "":
		return &Object{Kind: "ClusterPropagationPolicy", Name: o.Annotations[karmada.ClusterPolicyNameAnnotation]}
	}
	return nil
}

// Template names the object that a binding delivers.
func (o *Object) Template() *Object {
	template := cmp.Or(o.Binding, &karmada.Binding{}).Resource
	return &Object{Kind: template.Kind, Namespace: template.Namespace, Name: template.Name}
}

// Wants is true if a binding has Karmada keep a Work for that member. The binding may be nil.
func (o *Object) Wants(member string) bool {
	return o != nil && o.Binding != nil && !o.Terminating && slices.Contains(o.Binding.DeliveredTo(), member)
}
