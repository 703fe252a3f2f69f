package harness

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"strings"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/karmada-guard/karmada-guard/pkg/cluster"
	"github.com/karmada-guard/karmada-guard/pkg/config"
	"github.com/karmada-guard/karmada-guard/pkg/registration"
)

// Registration returns the guard's stored webhook configurations.
func (s *APIServer) Registration(ctx context.Context) (registration.Registration, error) {
	mutating, mutatingErr := s.AdmissionregistrationV1().MutatingWebhookConfigurations().Get(ctx, cluster.Name, metav1.GetOptions{})
	validating, validatingErr := s.AdmissionregistrationV1().ValidatingWebhookConfigurations().Get(ctx, cluster.Name, metav1.GetOptions{})
	return registration.Registration{Mutating: mutating, Validating: validating}, errors.Join(mutatingErr, validatingErr)
}

// AwaitConfig returns once the API server enforces the registration for that config file.
func (s *APIServer) AwaitConfig(ctx context.Context, configFile string) error {
	p, err := config.Load(configFile)
	if err != nil {
		return err
	}
	err = Await(ctx, Patience, func() error {
		r, err := s.Registration(ctx)
		if err != nil {
			return err
		}
		if r.Mutating.Annotations[registration.HashAnnotation] != p.Hash || r.Validating.Annotations[registration.HashAnnotation] != p.Hash {
			return errors.New("another config is registered")
		}
		return nil
	})
	if err != nil {
		return err
	}
	return s.SyncAdmission(ctx)
}

// SyncAdmission returns once the API server uses every webhook configuration
// stored so far. It sees them in order, so it is enough to store one more of
// each kind and wait for that to break a dry run.
func (s *APIServer) SyncAdmission(ctx context.Context) error {
	closed, err := FreeAddress()
	if err != nil {
		return err
	}
	name := "sync-" + strings.ToLower(rand.Text()) + ".example.com"
	hook := admissionv1.ValidatingWebhook{
		Name:         name,
		ClientConfig: admissionv1.WebhookClientConfig{URL: new("https://" + closed)},
		Rules:        []admissionv1.RuleWithOperations{CreateRule("", "podtemplates")},
		SideEffects:  new(admissionv1.SideEffectClassNone), AdmissionReviewVersions: []string{"v1"},
	}
	awaitBreak := func(kind string) error {
		template := &corev1.PodTemplate{
			ObjectMeta: metav1.ObjectMeta{Name: "sync", Labels: map[string]string{name: kind}},
			Template:   corev1.PodTemplateSpec{Spec: corev1.PodSpec{Containers: []corev1.Container{{Name: "c", Image: "i"}}}},
		}
		return Await(ctx, Patience, func() error {
			_, err := s.CoreV1().PodTemplates("default").Create(ctx, template, metav1.CreateOptions{DryRun: []string{metav1.DryRunAll}})
			if err == nil || !strings.Contains(err.Error(), name) {
				return errors.Join(fmt.Errorf("the %s webhook configuration is not in use", kind), err)
			}
			return nil
		})
	}

	mutating, validating := s.AdmissionregistrationV1().MutatingWebhookConfigurations(), s.AdmissionregistrationV1().ValidatingWebhookConfigurations()
	hook.ObjectSelector = &metav1.LabelSelector{MatchLabels: map[string]string{name: "validating"}}
	_, validatingErr := validating.Create(ctx, &admissionv1.ValidatingWebhookConfiguration{
		ObjectMeta: metav1.ObjectMeta{Name: name}, Webhooks: []admissionv1.ValidatingWebhook{hook},
	}, metav1.CreateOptions{})
	_, mutatingErr := mutating.Create(ctx, &admissionv1.MutatingWebhookConfiguration{
		ObjectMeta: metav1.ObjectMeta{Name: name},
		Webhooks: []admissionv1.MutatingWebhook{{
			Name: name, ClientConfig: hook.ClientConfig, Rules: hook.Rules, SideEffects: hook.SideEffects, AdmissionReviewVersions: hook.AdmissionReviewVersions,
			ObjectSelector: &metav1.LabelSelector{MatchLabels: map[string]string{name: "mutating"}},
		}},
	}, metav1.CreateOptions{})
	if err := errors.Join(validatingErr, mutatingErr); err != nil {
		return err
	}
	return errors.Join(awaitBreak("validating"), awaitBreak("mutating"),
		validating.Delete(ctx, name, metav1.DeleteOptions{}), mutating.Delete(ctx, name, metav1.DeleteOptions{}))
}

// CreateRule matches the creation of one resource.
func CreateRule(group, resource string) admissionv1.RuleWithOperations {
	return admissionv1.RuleWithOperations{
		Operations: []admissionv1.OperationType{admissionv1.Create},
		Rule:       admissionv1.Rule{APIGroups: []string{group}, APIVersions: []string{"*"}, Resources: []string{resource}},
	}
}
