package verify

import (
	"context"
	"errors"
	"fmt"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/karmada-guard/karmada-guard/pkg/cluster"
	"github.com/karmada-guard/karmada-guard/pkg/registration"
)

const maxNotice = 14 * 24 * time.Hour

func (v *verifier) registration(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, cluster.RequestTimeout)
	defer cancel()
	mutating, mutatingErr := v.client.Admission.MutatingWebhookConfigurations().Get(ctx, cluster.Name, metav1.GetOptions{})
	validating, validatingErr := v.client.Admission.ValidatingWebhookConfigurations().Get(ctx, cluster.Name, metav1.GetOptions{})
	result := Result{Check: "registration", Status: Failed}
	switch err := errors.Join(mutatingErr, validatingErr); {
	case apierrors.IsNotFound(err):
		result.Detail = "a webhook configuration is missing"
		result.Cause = "the guard is unregistered; check that it is running, that it guards this API server, and what its log says"
	case err != nil:
		return err
	case mutating.Annotations[registration.HashAnnotation] != v.policy.Hash || validating.Annotations[registration.HashAnnotation] != v.policy.Hash:
		result.Detail = fmt.Sprintf("config %s is registered, and this one is %s", validating.Annotations[registration.HashAnnotation], v.policy.Hash)
		result.Cause = "the guard runs another config; a change takes a minute or two to reach its pods, and it logs one that it cannot load"
	default:
		result.Status, result.Detail = passed, "config "+v.policy.Hash+" is registered"
	}
	v.results = append(v.results, result)
	if v.likelyCause = result.Cause; v.likelyCause == "" {
		v.likelyCause = "the guard is unreachable, which a fail-open webhook hides, or one of its replicas runs another config"
	}
	if validatingErr == nil {
		v.certificate(validating.Annotations[registration.ValidityAnnotation])
	}
	return nil
}

func (v *verifier) certificate(annotation string) {
	result := Result{Check: "certificate", Status: skipped, Detail: "only a guard that registers itself publishes its expiry"}
	if from, until, err := registration.ParseValidity(annotation); err == nil {
		result.Status, result.Detail = passed, "valid until "+until.Format(time.RFC3339)
		// cert-manager renews with a third of the life left.
		if time.Until(until) < min(until.Sub(from)/6, maxNotice) {
			result.Status, result.Cause = Failed, "the guard's certificate is expiring, and its renewal is overdue; look at its cert-manager Certificate"
		}
	}
	v.results = append(v.results, result)
}
