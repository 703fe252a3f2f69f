package property

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	admissionv1 "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/version"
	"k8s.io/apiserver/pkg/admission"
	plugincel "k8s.io/apiserver/pkg/admission/plugin/cel"
	"k8s.io/apiserver/pkg/admission/plugin/webhook/matchconditions"
	"k8s.io/apiserver/pkg/admission/plugin/webhook/predicates/rules"
	"k8s.io/apiserver/pkg/authentication/user"
	"k8s.io/apiserver/pkg/cel/environment"

	"github.com/karmada-guard/karmada-guard/pkg/policy"
	"github.com/karmada-guard/karmada-guard/pkg/registration"
)

// Kubernetes 1.30 accepts new expressions that 1.29 can run.
var compiler = plugincel.NewConditionCompiler(environment.MustBaseEnvSet(version.MajorMinor(1, 29)))

// webhooks decides which webhooks to call, with the API server's own code.
type webhooks []webhookMatcher

type webhookMatcher struct {
	name       string
	rules      []admissionv1.RuleWithOperations
	conditions plugincel.ConditionEvaluator
}

func compile(t *testing.T, p *policy.Policy) (mutating, validating webhooks) {
	t.Helper()
	matcher := func(name string, rules []admissionv1.RuleWithOperations, conditions []admissionv1.MatchCondition) webhookMatcher {
		var expressions []plugincel.ExpressionAccessor
		for _, condition := range conditions {
			expressions = append(expressions, new(matchconditions.MatchCondition(condition)))
		}
		evaluator := compiler.CompileCondition(expressions, plugincel.OptionalVariableDeclarations{HasAuthorizer: true}, environment.NewExpressions)
		require.Empty(t, evaluator.CompilationErrors())
		return webhookMatcher{strings.TrimSuffix(name, ".karmada-guard.io"), rules, evaluator}
	}
	r := registration.Build(p, registration.Endpoint{}, nil)
	for _, w := range r.Mutating.Webhooks {
		mutating = append(mutating, matcher(w.Name, w.Rules, w.MatchConditions))
	}
	for _, w := range r.Validating.Webhooks {
		validating = append(validating, matcher(w.Name, w.Rules, w.MatchConditions))
	}
	return mutating, validating
}

// called returns the webhooks that the request reaches. It fails the test if any
// condition raises an error, even one that a false condition would have hidden.
func (w webhooks) called(t *testing.T, r request) []string {
	t.Helper()
	kind, resource := schema.GroupVersionKind{Version: "v1"}, schema.GroupVersionResource{Group: r.resource.Group, Version: "v1", Resource: r.resource.Name}
	if r.resource == policy.WorkResource {
		resource.Version = "v1alpha1"
	}
	object, old := r.runtimeObject(t, r.object), r.runtimeObject(t, r.old)
	var options runtime.Object
	if r.options != nil {
		options = r.options
	}
	attributes := admission.NewAttributesRecord(object, old, kind, "namespace", r.name, resource, r.subresource, admission.Operation(r.operation), options, false, &user.DefaultInfo{Name: r.user})
	asked := plugincel.CreateAdmissionRequest(attributes, metav1.GroupVersionResource(resource), metav1.GroupVersionKind(kind))
	versioned := &admission.VersionedAttributes{
		Attributes: attributes, VersionedKind: kind,
		VersionedObject: admission.NewLazyObject(object), VersionedOldObject: admission.NewLazyObject(old),
	}

	var names []string
	for _, hook := range w {
		if !slices.ContainsFunc(hook.rules, func(rule admissionv1.RuleWithOperations) bool {
			return (&rules.Matcher{Rule: rule, Attr: attributes}).Matches()
		}) {
			continue
		}
		results, _, err := hook.conditions.ForInput(t.Context(), versioned, asked, plugincel.OptionalVariableBindings{}, nil, 2_500_000)
		require.NoError(t, err)
		matches := true
		for _, result := range results {
			if result.Error != nil {
				require.FailNow(t, "a condition raised an error", "%.2000s\n%.2000s", result.Error, r.review())
			}
			matches = matches && result.EvalResult.Value() == true
		}
		if matches {
			names = append(names, hook.name)
		}
	}
	return names
}

// runtimeObject is typed for a Namespace and unstructured for a custom resource, as in the API server.
func (r request) runtimeObject(t *testing.T, object loose) runtime.Object {
	t.Helper()
	if object == nil {
		return nil
	}
	if r.resource != policy.NamespaceResource {
		return &unstructured.Unstructured{Object: object}
	}
	var namespace corev1.Namespace
	require.NoError(t, runtime.DefaultUnstructuredConverter.FromUnstructured(object, &namespace))
	return &namespace
}
