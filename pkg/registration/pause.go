package registration

import (
	"context"
	"fmt"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/karmada-guard/karmada-guard/pkg/cluster"
)

// PausedAnnotation has every guard keep both configurations empty, while it is true on the validating one.
// It is not among the release's manifests, so no GitOps tool takes it off.
const PausedAnnotation = "karmada-guard.io/paused"

// PausedRemedy ends a pause.
const PausedRemedy = "when the emergency is over, run: karmada-guard resume"

// Paused is true from pause until resume.
func (r Registration) Paused() bool { return r.onValidating(PausedAnnotation) == "true" }

// Emptied keeps the annotations, so that the config and the discovered names outlast a pause.
func (r Registration) Emptied() Registration {
	mutating, validating := *r.Mutating, *r.Validating
	mutating.Webhooks, validating.Webhooks = nil, nil
	return Registration{Mutating: &mutating, Validating: &validating}
}

// Pause needs no running guard.
func Pause(ctx context.Context, client *cluster.Client) error {
	ctx, cancel := context.WithTimeout(ctx, cluster.RequestTimeout)
	defer cancel()
	// Validating first: on its own it would refuse what the other no longer repairs.
	validating := client.Admission.ValidatingWebhookConfigurations()
	_, err := validating.Patch(ctx, cluster.Name, types.MergePatchType,
		[]byte(`{"metadata":{"annotations":{"`+PausedAnnotation+`":"true"}},"webhooks":null}`), metav1.PatchOptions{})
	if apierrors.IsNotFound(err) {
		_, err = validating.Create(ctx, &admissionv1.ValidatingWebhookConfiguration{
			ObjectMeta: metav1.ObjectMeta{Name: cluster.Name, Annotations: map[string]string{PausedAnnotation: "true"}},
		}, metav1.CreateOptions{})
	}
	if err != nil {
		return fmt.Errorf("empty the validating webhook configuration: %w", err)
	}
	_, err = client.Admission.MutatingWebhookConfigurations().Patch(ctx, cluster.Name, types.MergePatchType,
		[]byte(`{"webhooks":null}`), metav1.PatchOptions{})
	if err != nil && !apierrors.IsNotFound(err) {
		return fmt.Errorf("empty the mutating webhook configuration: %w", err)
	}
	return nil
}

// Resume removes the annotation. It is the leader that writes the webhooks again.
func Resume(ctx context.Context, client *cluster.Client) error {
	ctx, cancel := context.WithTimeout(ctx, cluster.RequestTimeout)
	defer cancel()
	_, err := client.Admission.ValidatingWebhookConfigurations().Patch(ctx, cluster.Name, types.MergePatchType,
		[]byte(`{"metadata":{"annotations":{"`+PausedAnnotation+`":null}}}`), metav1.PatchOptions{})
	return err
}
