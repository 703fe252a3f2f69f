package decode

import "github.com/karmada-guard/karmada-guard/pkg/policy"

// BoundTo reads a binding, and returns the clusters in which Karmada keeps a Work for it.
func BoundTo(data []byte) (clusters []string, err error) {
	binding := policy.Object{Kind: "ResourceBinding"}
	err = whole(data, func(r *reader) { r.object(&binding, withWork) })
	if err != nil || binding.Terminating || binding.Binding == nil {
		return nil, err
	}
	return binding.Binding.DeliveredTo(), nil
}
