package override

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/karmada-guard/karmada-guard/pkg/karmada"
	"github.com/karmada-guard/karmada-guard/pkg/policy"
	"github.com/karmada-guard/karmada-guard/pkg/rules"
)

// The guard's own policies.
const (
	Kind = "ClusterOverridePolicy"
	Name = policy.OverridePolicyName
	// NamespacesName is that of the second. Karmada renders the Works of existing namespaces again
	// only when a policy that selects Namespaces changes, so this one changes with the first.
	NamespacesName = Name + "-namespaces"

	// RemovalWarning is for whoever thinks of deleting the policy.
	RemovalWarning = "Deleting it puts its keys back on every copy at once, and blocks those copies if the webhooks of a stopped guard are still there. " +
		"To remove the webhooks first, and then this policy and the admission policy that goes with it, " +
		"stop the guard and run: karmada-guard unregister --purge"

	// The texts never vary, since a write of a policy must have a reason.
	noteAnnotation = "karmada-guard.io/note"
	namespacesNote = "This policy overrides nothing. It changes whenever " + Kind + " " + Name +
		" does, which makes Karmada apply that one to the existing namespaces too."
	// These two describe the first policy.
	specAnnotation    = "karmada-guard.io/follows-spec"
	versionAnnotation = "karmada-guard.io/follows-version"
)

// Own is one of the objects that come and go with the override policy.
type Own struct {
	Resource   karmada.Resource
	Kind, Name string
}

// The guard's own objects.
var (
	OwnPolicy           = Own{karmada.ClusterOverridePolicies, Kind, Name}
	OwnNamespacesPolicy = Own{karmada.ClusterOverridePolicies, Kind, NamespacesName}
	OwnAdmissionPolicy  = Own{karmada.AdmissionPolicies, "ValidatingAdmissionPolicy", Name}
	OwnAdmissionBinding = Own{karmada.AdmissionPolicyBindings, "ValidatingAdmissionPolicyBinding", Name}

	// AllOwn is in the order in which they are deleted.
	AllOwn = []Own{OwnPolicy, OwnNamespacesPolicy, OwnAdmissionBinding, OwnAdmissionPolicy}
)

type withSpec[Spec any] struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata"`
	Spec              Spec `json:"spec"`
}

// policySpec covers every object on every member, unless it has a selector.
type policySpec struct {
	ResourceSelectors []metav1.TypeMeta `json:"resourceSelectors,omitempty"`
	OverrideRules     []overrideRule    `json:"overrideRules,omitempty"`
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
	return manifest(OwnPolicy, map[string]string{noteAnnotation: RemovalWarning}, policySpec{OverrideRules: []overrideRule{rule}})
}

// NamespacesManifest returns the second policy for a stored or printed first one, or nil if that is nil.
func NamespacesManifest(first *unstructured.Unstructured) *unstructured.Unstructured {
	if first == nil {
		return nil
	}
	spec, _ := json.Marshal(first.Object["spec"]) // It holds only JSON.
	annotations := map[string]string{noteAnnotation: namespacesNote, specAnnotation: fmt.Sprintf("%.8x", sha256.Sum256(spec))}
	// This also changes when the same keys are put back after someone's edit. A printed policy has no UID.
	if first.GetUID() != "" {
		annotations[versionAnnotation] = fmt.Sprint(first.GetUID(), "/", first.GetGeneration())
	}
	return manifest(OwnNamespacesPolicy, annotations, policySpec{ResourceSelectors: []metav1.TypeMeta{{APIVersion: "v1", Kind: "Namespace"}}})
}

func manifest[Spec any](own Own, annotations map[string]string, spec Spec) *unstructured.Unstructured {
	typed := withSpec[Spec]{
		TypeMeta:   metav1.TypeMeta{APIVersion: own.Resource.APIVersion(), Kind: own.Kind},
		ObjectMeta: metav1.ObjectMeta{Name: own.Name, Labels: rules.OwnLabels(), Annotations: annotations},
		Spec:       spec,
	}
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

// Resources are the two kinds of override policy.
var Resources = []karmada.Resource{karmada.ClusterOverridePolicies, karmada.OverridePolicies}
