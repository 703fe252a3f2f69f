package registration

import (
	"context"
	"encoding/json"
	"fmt"
	"time"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/types"

	"github.com/karmada-guard/karmada-guard/pkg/cluster"
	"github.com/karmada-guard/karmada-guard/pkg/watch"
)

// writer is the part of client-go's two clients that stores a configuration.
type writer[T any] interface {
	Update(context.Context, T, metav1.UpdateOptions) (T, error)
	Patch(context.Context, string, types.PatchType, []byte, metav1.PatchOptions, ...string) (T, error)
}

// apiServerLag is how long an API server may take to use a configuration that it has stored. It does not say when it does.
const apiServerLag = 250 * time.Millisecond

// Store makes live into want, and reports whether it had to write. It returns once the cache shows the result.
// Other people's labels and annotations stay.
func Store(ctx context.Context, client *cluster.Client, live, want Registration) (wrote bool, err error) {
	ctx, cancel := context.WithTimeout(ctx, cluster.RequestTimeout)
	defer cancel()
	// Mutating first: otherwise a new rule would be enforced before anything can satisfy it.
	wroteMutating, err := put(ctx, client.Admission.MutatingWebhookConfigurations(), live.Mutating, want.Mutating,
		func(next *admissionv1.MutatingWebhookConfiguration) { next.Webhooks = want.Mutating.Webhooks })
	if err != nil {
		return false, err
	}
	// So must the API server see it first, and a write that is past mutation must get past validation.
	if wroteMutating && changesConfig(live.Validating, want.Validating) {
		watch.Delay(ctx, apiServerLag)
	}
	wroteValidating, err := put(ctx, client.Admission.ValidatingWebhookConfigurations(), live.Validating, want.Validating,
		func(next *admissionv1.ValidatingWebhookConfiguration) { next.Webhooks = want.Validating.Webhooks })

	if wroteMutating {
		watch.AwaitChange(ctx, client.Cache.Mutating, cluster.Name, live.Mutating)
	}
	if wroteValidating {
		watch.AwaitChange(ctx, client.Cache.Validating, cluster.Name, live.Validating)
	}
	return wroteMutating || wroteValidating, err
}

func changesConfig(live, want *admissionv1.ValidatingWebhookConfiguration) bool {
	return live != nil && want != nil && live.Annotations[HashAnnotation] != want.Annotations[HashAnnotation]
}

type configuration[T any] interface {
	comparable
	metav1.Object
	DeepCopy() T
}

func put[T configuration[T]](ctx context.Context, client writer[T], live, want T, setWebhooks func(T)) (wrote bool, err error) {
	var none T
	switch none {
	case want:
		return false, nil
	case live:
		// Only with server-side apply can RBAC limit creation to one name.
		body, _ := json.Marshal(want) // An API type always encodes.
		_, err = client.Patch(ctx, cluster.Name, types.ApplyPatchType, body, metav1.PatchOptions{FieldManager: cluster.Name})
		return err == nil, err
	}
	// An apply would leave a webhook that someone added.
	next := live.DeepCopy()
	setWebhooks(next)
	next.SetLabels(labels.Merge(live.GetLabels(), want.GetLabels()))
	next.SetAnnotations(labels.Merge(live.GetAnnotations(), want.GetAnnotations()))
	if equality.Semantic.DeepEqual(live, next) {
		return false, nil
	}
	_, err = client.Update(ctx, next, metav1.UpdateOptions{FieldManager: cluster.Name})
	return err == nil, err
}

// Remove deletes both configurations, and returns the kinds of those that existed.
func Remove(ctx context.Context, client *cluster.Client) ([]string, error) {
	var removed []string
	// Validating first: on its own it would refuse what the other no longer repairs.
	for _, configuration := range []struct {
		kind   string
		delete func(context.Context, string, metav1.DeleteOptions) error
	}{
		{"ValidatingWebhookConfiguration", client.Admission.ValidatingWebhookConfigurations().Delete},
		{"MutatingWebhookConfiguration", client.Admission.MutatingWebhookConfigurations().Delete},
	} {
		switch err := configuration.delete(ctx, cluster.Name, metav1.DeleteOptions{}); {
		case err == nil:
			removed = append(removed, configuration.kind)
		case !apierrors.IsNotFound(err):
			return removed, fmt.Errorf("delete %s %q: %w", configuration.kind, cluster.Name, err)
		}
	}
	return removed, nil
}
