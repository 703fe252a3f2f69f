package override

import (
	"maps"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/karmada-guard/karmada-guard/pkg/policy"
)

// The guard's own policy.
const (
	Kind = "ClusterOverridePolicy"
	Name = "karmada-guard"

	// Unkept is the warning for a policy that no guard keeps.
	Unkept = "While no guard keeps this policy, it does not give way to other override policies: " +
		"an OverridePolicy that selects by one of its labels silently stops matching, " +
		"and an overrider that removes or replaces one of its keys by path fails, which stops that template's propagation. " +
		"Deleting it with no guard running puts its keys back on every copy at once. " +
		"To delete it, run: kubectl delete clusteroverridepolicy " + Name

	// The text never varies, since a write of the policy must have a reason.
	noteAnnotation = "karmada-guard.io/note"
)

var (
	// ClusterPolicies is Karmada's ClusterOverridePolicy.
	ClusterPolicies = schema.GroupVersionResource{Group: "policy.karmada.io", Version: "v1alpha1", Resource: "clusteroverridepolicies"}
	// NamespacedPolicies is its OverridePolicy.
	NamespacedPolicies = ClusterPolicies.GroupVersion().WithResource("overridepolicies")

	kinds       = map[string]schema.GroupVersionResource{Kind: ClusterPolicies, "OverridePolicy": NamespacedPolicies}
	sortedKinds = slices.Sorted(maps.Keys(kinds))
)

// IsPolicy is true for an override policy of either kind.
func IsPolicy(object *policy.Object) bool {
	_, found := kinds[object.Kind]
	return found && object.Group == ClusterPolicies.Group
}

type clusterOverridePolicy struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata"`
	// With no selector and no target, it covers every object on every member.
	Spec struct {
		OverrideRules []overrideRule `json:"overrideRules"`
	} `json:"spec"`
}

type overrideRule struct {
	Overriders struct {
		Labels      []overrider `json:"labelsOverrider,omitempty"`
		Annotations []overrider `json:"annotationsOverrider,omitempty"`
	} `json:"overriders"`
}

type overrider struct {
	Operator string            `json:"operator"`
	Value    map[string]string `json:"value"`
}

// Manifest returns the policy that removes the keys, or nil if there are none.
func Manifest(keys []policy.Key) *unstructured.Unstructured {
	if len(keys) == 0 {
		return nil
	}
	var rule overrideRule
	rule.Overriders.Labels, rule.Overriders.Annotations = removal(keys, policy.Labels), removal(keys, policy.Annotations)
	typed := clusterOverridePolicy{
		TypeMeta: metav1.TypeMeta{APIVersion: ClusterPolicies.GroupVersion().String(), Kind: Kind},
		ObjectMeta: metav1.ObjectMeta{
			Name:        Name,
			Labels:      map[string]string{"app.kubernetes.io/name": Name},
			Annotations: map[string]string{noteAnnotation: Unkept},
		},
	}
	typed.Spec.OverrideRules = []overrideRule{rule}
	content, _ := runtime.DefaultUnstructuredConverter.ToUnstructured(&typed) // Strings always convert.
	return &unstructured.Unstructured{Object: content}
}

func removal(keys []policy.Key, field policy.Field) []overrider {
	value := map[string]string{}
	for _, key := range keys {
		if key.Field == field {
			value[key.Name] = ""
		}
	}
	if len(value) == 0 {
		return nil
	}
	return []overrider{{Operator: "remove", Value: value}}
}
