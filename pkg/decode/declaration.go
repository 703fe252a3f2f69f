package decode

import "github.com/karmada-guard/karmada-guard/pkg/policy"

// SubNamespace reads what an Accurate SubNamespace declares.
func SubNamespace(data []byte) (policy.Declaration, error) {
	var object struct {
		Spec struct {
			Labels      map[string]string `json:"labels"`
			Annotations map[string]string `json:"annotations"`
		} `json:"spec"`
	}
	err := unmarshal(data, &object)
	return policy.Declaration(object.Spec), err
}

type pairs []struct {
	Key   string `json:"key"`
	Value string `json:"value"`
}

func (p pairs) asMap() map[string]string {
	result := map[string]string{}
	for _, pair := range p {
		result[pair.Key] = pair.Value
	}
	return result
}

// Hierarchy reads what an HNC HierarchyConfiguration declares.
func Hierarchy(data []byte) (policy.Declaration, error) {
	var object struct {
		Spec struct {
			Labels      pairs `json:"labels"`
			Annotations pairs `json:"annotations"`
		} `json:"spec"`
	}
	err := unmarshal(data, &object)
	return policy.Declaration{Labels: object.Spec.Labels.asMap(), Annotations: object.Spec.Annotations.asMap()}, err
}
