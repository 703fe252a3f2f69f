package policy

import "github.com/karmada-guard/karmada-guard/pkg/karmada"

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
