package override

import (
	"context"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/client-go/dynamic"

	"github.com/karmada-guard/karmada-guard/pkg/karmada"
	"github.com/karmada-guard/karmada-guard/pkg/policy"
	"github.com/karmada-guard/karmada-guard/pkg/rules"
)

const admissionNote = "This refuses an override policy that would break under " + Kind + " " + Name + ". Delete it only with that one."

// Wanted is one of the guard's own objects as it should be. Manifest is nil if it should not exist.
type Wanted struct {
	Own
	Manifest *unstructured.Unstructured
}

// AdmissionPolicy returns the ValidatingAdmissionPolicy with which the API server refuses conflicts, and then its binding.
// Every default is spelt out, so that each equals what the API server stores.
func AdmissionPolicy(p *policy.Policy) []Wanted {
	tests := rules.ConflictTests(p)
	if len(tests) == 0 {
		return []Wanted{{Own: OwnAdmissionPolicy}, {Own: OwnAdmissionBinding}}
	}
	spec := admissionv1.ValidatingAdmissionPolicySpec{
		// If a test exceeds the cost limit, the leader finds the conflict, and takes the key out of the override policy.
		FailurePolicy: new(admissionv1.Ignore),
		MatchConstraints: &admissionv1.MatchResources{
			NamespaceSelector: &metav1.LabelSelector{},
			ObjectSelector:    &metav1.LabelSelector{},
			MatchPolicy:       new(admissionv1.Equivalent),
			ResourceRules:     []admissionv1.NamedRuleWithOperations{writesOf(karmada.OverridePolicies), writesOf(karmada.ClusterOverridePolicies)},
		},
	}
	for _, test := range tests {
		spec.Validations = append(spec.Validations, admissionv1.Validation{
			Expression: test.PassesCEL, MessageExpression: test.MessageCEL, Reason: new(metav1.StatusReasonForbidden),
		})
	}
	binding := admissionv1.ValidatingAdmissionPolicyBindingSpec{
		PolicyName: Name,
		// Deny and Warn mean the same there.
		ValidationActions: []admissionv1.ValidationAction{admissionv1.ValidationAction(p.Exclusions.Conflicts)},
	}
	note := map[string]string{noteAnnotation: admissionNote}
	return []Wanted{
		{OwnAdmissionPolicy, manifest(OwnAdmissionPolicy, note, spec)},
		{OwnAdmissionBinding, manifest(OwnAdmissionBinding, note, binding)},
	}
}

func writesOf(resource karmada.Resource) admissionv1.NamedRuleWithOperations {
	return admissionv1.NamedRuleWithOperations{RuleWithOperations: admissionv1.RuleWithOperations{
		Operations: []admissionv1.OperationType{admissionv1.Create, admissionv1.Update},
		Rule: admissionv1.Rule{
			APIGroups:   []string{resource.Group},
			APIVersions: []string{resource.Version()},
			Resources:   []string{resource.Name},
			Scope:       new(admissionv1.AllScopes),
		},
	}}
}

// OutdatedAdmissionPolicy returns those of the two objects that are missing, or are not as the config wants them.
func OutdatedAdmissionPolicy(ctx context.Context, client dynamic.Interface, p *policy.Policy) (outdated []Own, _ error) {
	for _, want := range AdmissionPolicy(p) {
		stored, err := Get(ctx, client, want.Own)
		if err != nil {
			return nil, err
		}
		if (stored != nil || want.Manifest != nil) && !hasSpecOf(stored, want.Manifest) {
			outdated = append(outdated, want.Own)
		}
	}
	return outdated, nil
}
