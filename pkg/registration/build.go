package registration

import (
	"slices"
	"time"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/karmada-guard/karmada-guard/pkg/cluster"
	"github.com/karmada-guard/karmada-guard/pkg/policy"
	"github.com/karmada-guard/karmada-guard/pkg/rules"
)

const (
	// Timeout is how long the API server waits for the guard. Karmada gives its own webhooks the same.
	Timeout = 3 * time.Second

	// HookSuffix follows a rule's name in the name of its webhook.
	HookSuffix = ".karmada-guard.io"

	notTerminating = "(object == null || !has(object.metadata.deletionTimestamp)) && " +
		"(oldObject == null || !has(oldObject.metadata.deletionTimestamp))"
)

// Build spells out every default, so that the result equals what the API server stores.
func Build(p *policy.Policy, endpoint Endpoint, caBundle []byte) Registration {
	r := Registration{
		Mutating: &admissionv1.MutatingWebhookConfiguration{
			TypeMeta:   metav1.TypeMeta{APIVersion: admissionv1.SchemeGroupVersion.String(), Kind: "MutatingWebhookConfiguration"},
			ObjectMeta: objectMeta(p),
		},
		Validating: &admissionv1.ValidatingWebhookConfiguration{
			TypeMeta:   metav1.TypeMeta{APIVersion: admissionv1.SchemeGroupVersion.String(), Kind: "ValidatingWebhookConfiguration"},
			ObjectMeta: objectMeta(p),
		},
	}
	p = rules.TruncateNames(p)
	r.Mutating.Annotations[ConfigAnnotation] = Publishable(p)
	r.Validating.Annotations[cluster.DiscoveredAnnotation] = cluster.FormatDiscovered(p.Discovered)
	mutating, validating := rules.Webhooks(p)
	for _, h := range validating {
		r.Validating.Webhooks = append(r.Validating.Webhooks, webhook(h, endpoint.clientConfig(ValidatePath, caBundle)))
	}
	for _, h := range mutating {
		w := webhook(h, endpoint.clientConfig(MutatePath, caBundle))
		r.Mutating.Webhooks = append(r.Mutating.Webhooks, admissionv1.MutatingWebhook{
			Name:                    w.Name,
			ClientConfig:            w.ClientConfig,
			Rules:                   w.Rules,
			FailurePolicy:           w.FailurePolicy,
			MatchPolicy:             w.MatchPolicy,
			NamespaceSelector:       w.NamespaceSelector,
			ObjectSelector:          w.ObjectSelector,
			SideEffects:             w.SideEffects,
			TimeoutSeconds:          w.TimeoutSeconds,
			AdmissionReviewVersions: w.AdmissionReviewVersions,
			MatchConditions:         w.MatchConditions,
			// A later webhook may add a key or drop a label.
			ReinvocationPolicy: new(admissionv1.IfNeededReinvocationPolicy),
		})
	}
	return r
}

func objectMeta(p *policy.Policy) metav1.ObjectMeta {
	return metav1.ObjectMeta{
		Name:   cluster.Name,
		Labels: rules.OwnLabels(),
		Annotations: map[string]string{
			HashAnnotation: p.Hash,
			// Otherwise AKS rewrites namespaceSelector, and the two would fight.
			"admissions.enforcer/disabled": "true",
		},
	}
}

func admissionRules(requests []rules.ResourceRule) (converted []admissionv1.RuleWithOperations) {
	for _, m := range requests {
		version := m.Resource.Version()
		if m.AnyVersion {
			version = "*"
		}
		rule := admissionv1.RuleWithOperations{Rule: admissionv1.Rule{
			APIGroups: []string{m.Resource.Group}, APIVersions: []string{version}, Resources: []string{m.Resource.Name}, Scope: new(admissionv1.AllScopes),
		}}
		for _, operation := range m.Operations {
			rule.Operations = append(rule.Operations, admissionv1.OperationType(operation))
		}
		for _, subresource := range m.Subresources {
			rule.Resources = append(rule.Resources, m.Resource.Name+"/"+subresource)
		}
		if m.Namespaced {
			rule.Scope = new(admissionv1.NamespacedScope)
		}
		converted = append(converted, rule)
	}
	return converted
}

func webhook(h rules.Webhook, client admissionv1.WebhookClientConfig) admissionv1.ValidatingWebhook {
	failurePolicy := admissionv1.Ignore
	if h.FailClosed {
		failurePolicy = admissionv1.Fail
	}
	sideEffects := admissionv1.SideEffectClassNone
	if h.SideEffects {
		sideEffects = admissionv1.SideEffectClassNoneOnDryRun
	}
	conditions := []admissionv1.MatchCondition{{Name: "not-terminating", Expression: notTerminating}}
	if h.Condition != "" {
		conditions = append(conditions, admissionv1.MatchCondition{Name: "has-work-to-do", Expression: h.Condition})
	}
	for _, exception := range h.Exceptions {
		name := "not-taken-by-" + string(exception.TakenBy)
		conditions = append(conditions, admissionv1.MatchCondition{Name: name, Expression: exception.Condition})
	}
	return admissionv1.ValidatingWebhook{
		Name:                    string(h.Rule) + HookSuffix,
		ClientConfig:            client,
		Rules:                   admissionRules(h.Requests),
		FailurePolicy:           &failurePolicy,
		MatchPolicy:             new(admissionv1.Equivalent),
		NamespaceSelector:       namespaceSelector(),
		ObjectSelector:          &metav1.LabelSelector{},
		SideEffects:             &sideEffects,
		TimeoutSeconds:          new(int32(Timeout.Seconds())),
		AdmissionReviewVersions: []string{"v1"},
		MatchConditions:         conditions,
	}
}

const nameLabel = "kubernetes.io/metadata.name"

func namespaceSelector() *metav1.LabelSelector {
	return &metav1.LabelSelector{MatchExpressions: []metav1.LabelSelectorRequirement{{
		Key: nameLabel, Operator: metav1.LabelSelectorOpNotIn, Values: slices.Clone(policy.SkippedNamespaces),
	}}}
}

// Publishable is empty for settings that would block the write, which takes thousands of escaped characters.
func Publishable(p *policy.Policy) string {
	const maxBytes = 200 << 10
	if len(p.Settings) > maxBytes {
		return ""
	}
	return p.Settings
}
