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

	"github.com/karmada-guard/karmada-guard/pkg/karmada"
	"github.com/karmada-guard/karmada-guard/pkg/policy"
	"github.com/karmada-guard/karmada-guard/pkg/registration"
	guardrules "github.com/karmada-guard/karmada-guard/pkg/rules"
)

// Kubernetes 1.30 accepts new expressions that 1.29 can run.
var compiler = plugincel.NewConditionCompiler(environment.MustBaseEnvSet(version.MajorMinor(1, 29)))

// webhooks decides which webhooks to call, with the API server's own code.
type webhooks []webhookMatcher

type webhookMatcher struct {
	name        string
	rules       []admissionv1.RuleWithOperations
	conditions  plugincel.ConditionEvaluator
	failsClosed bool
	// own counts the conditions that come before the exceptions.
	own int
}

func compile(t *testing.T, p *policy.Policy) (mutating, validating webhooks) {
	t.Helper()
	matcher := func(name string, rules []admissionv1.RuleWithOperations, conditions []admissionv1.MatchCondition, onFailure admissionv1.FailurePolicyType) webhookMatcher {
		own := 0
		var expressions []plugincel.ExpressionAccessor
		for _, condition := range conditions {
			expressions = append(expressions, new(matchconditions.MatchCondition(condition)))
			if !strings.HasPrefix(condition.Name, "not-taken-by-") {
				own++
			}
		}
		evaluator := compiler.CompileCondition(expressions, plugincel.OptionalVariableDeclarations{HasAuthorizer: true}, environment.NewExpressions)
		require.Empty(t, evaluator.CompilationErrors())
		return webhookMatcher{strings.TrimSuffix(name, ".karmada-guard.io"), rules, evaluator, onFailure == admissionv1.Fail, own}
	}
	r := registration.Build(p, registration.Endpoint{}, nil)
	for _, w := range r.Mutating.Webhooks {
		mutating = append(mutating, matcher(w.Name, w.Rules, w.MatchConditions, *w.FailurePolicy))
	}
	for _, w := range r.Validating.Webhooks {
		validating = append(validating, matcher(w.Name, w.Rules, w.MatchConditions, *w.FailurePolicy))
	}
	return mutating, validating
}

// compileConflicts has a webhook for each test of the admission policy, which is called for what that test refuses.
// The API server evaluates both kinds of expression alike.
func compileConflicts(t *testing.T, p *policy.Policy) (refusing webhooks) {
	t.Helper()
	anyRequest := admissionv1.RuleWithOperations{
		Operations: []admissionv1.OperationType{admissionv1.OperationAll},
		Rule:       admissionv1.Rule{APIGroups: []string{"*"}, APIVersions: []string{"*"}, Resources: []string{"*"}},
	}
	for _, test := range guardrules.ConflictTests(p) {
		refuses := &matchconditions.MatchCondition{Expression: "!(" + test.PassesCEL + ")"}
		evaluator := compiler.CompileCondition([]plugincel.ExpressionAccessor{refuses}, plugincel.OptionalVariableDeclarations{}, environment.NewExpressions)
		require.Empty(t, evaluator.CompilationErrors())
		refusing = append(refusing, webhookMatcher{rules: []admissionv1.RuleWithOperations{anyRequest}, conditions: evaluator, own: 1})
	}
	return refusing
}

// called names the webhooks whose own conditions select the request. It fails the test unless
// the exceptions leave exactly one of them, and one that fails closed if any does.
func (w webhooks) called(t *testing.T, r request) (names []string) {
	t.Helper()
	selected, reached := w.match(t, r)
	for _, hook := range selected {
		names = append(names, hook.name)
	}
	// A webhook whose condition was too long has nothing to make an exception from.
	if len(selected) > 0 && !slices.ContainsFunc(selected, func(hook webhookMatcher) bool { return hook.own == 1 }) {
		require.Len(t, reached, 1, "%v select %.2000s", names, r.review())
		mustFailClosed := slices.ContainsFunc(selected, func(hook webhookMatcher) bool { return hook.failsClosed })
		require.Equal(t, mustFailClosed, reached[0].failsClosed, "%v select %.2000s", names, r.review())
	}
	return names
}

// match fails the test if any condition raises an error, even one that a false condition would have hidden.
func (w webhooks) match(t *testing.T, r request) (selected, reached webhooks) {
	t.Helper()
	kind, resource := schema.GroupVersionKind{Version: "v1"}, schema.GroupVersionResource{Group: r.resource.Group, Version: "v1", Resource: r.resource.Name}
	switch {
	case r.resource == karmada.Works, r.resource.Group == karmada.PropagationPolicies.Group:
		resource.Version = "v1alpha1"
	case r.resource.Group == karmada.ResourceBindings.Group:
		resource.Version = "v1alpha2"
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

	for _, hook := range w {
		if !slices.ContainsFunc(hook.rules, func(rule admissionv1.RuleWithOperations) bool {
			return (&rules.Matcher{Rule: rule, Attr: attributes}).Matches()
		}) {
			continue
		}
		results, _, err := hook.conditions.ForInput(t.Context(), versioned, asked, plugincel.OptionalVariableBindings{}, nil, 2_500_000)
		require.NoError(t, err)
		for _, result := range results {
			if result.Error != nil {
				require.FailNow(t, "a condition raised an error", "%.2000s\n%.2000s", result.Error, r.review())
			}
		}
		isFalse := func(result plugincel.EvaluationResult) bool { return result.EvalResult.Value() != true }
		if !slices.ContainsFunc(results[:hook.own], isFalse) {
			selected = append(selected, hook)
		}
		if !slices.ContainsFunc(results, isFalse) {
			reached = append(reached, hook)
		}
	}
	return selected, reached
}

// runtimeObject is typed for a Namespace and unstructured for a custom resource, as in the API server.
func (r request) runtimeObject(t *testing.T, object loose) runtime.Object {
	t.Helper()
	if object == nil {
		return nil
	}
	if r.resource != karmada.Namespaces {
		return &unstructured.Unstructured{Object: object}
	}
	var namespace corev1.Namespace
	require.NoError(t, runtime.DefaultUnstructuredConverter.FromUnstructured(object, &namespace))
	return &namespace
}
