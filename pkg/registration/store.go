package registration

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/karmada-guard/karmada-guard/pkg/cluster"
)

// writer is the part of client-go's two clients that stores a configuration.
type writer[T any] interface {
	Update(context.Context, T, metav1.UpdateOptions) (T, error)
	Patch(context.Context, string, types.PatchType, []byte, metav1.PatchOptions, ...string) (T, error)
}

// store makes live into want, and reports whether it had to write.
// Other people's labels and annotations stay.
func store(ctx context.Context, client *cluster.Client, live, want Registration) (wrote bool, err error) {
	ctx, cancel := context.WithTimeout(ctx, cluster.RequestTimeout)
	defer cancel()
	// Mutating first: otherwise a new rule would be enforced before anything can satisfy it.
	if m, client := live.Mutating, client.Admission.MutatingWebhookConfigurations(); m == nil && want.Mutating != nil {
		wrote, err = true, create(ctx, client, want.Mutating)
	} else if m != nil {
		next := &admissionv1.MutatingWebhookConfiguration{TypeMeta: m.TypeMeta, ObjectMeta: merged(m.ObjectMeta, want.Mutating.ObjectMeta), Webhooks: want.Mutating.Webhooks}
		wrote, err = update(ctx, client, m, next)
	}
	if err != nil {
		return wrote, err
	}
	if v, client := live.Validating, client.Admission.ValidatingWebhookConfigurations(); v == nil && want.Validating != nil {
		return true, create(ctx, client, want.Validating)
	} else if v != nil {
		next := &admissionv1.ValidatingWebhookConfiguration{TypeMeta: v.TypeMeta, ObjectMeta: merged(v.ObjectMeta, want.Validating.ObjectMeta), Webhooks: want.Validating.Webhooks}
		changed, err := update(ctx, client, v, next)
		return wrote || changed, err
	}
	return wrote, nil
}

func merged(live, want metav1.ObjectMeta) metav1.ObjectMeta {
	overlay := func(base, top map[string]string) map[string]string {
		result := map[string]string{}
		maps.Copy(result, base)
		maps.Copy(result, top)
		return result
	}
	live.Labels, live.Annotations = overlay(live.Labels, want.Labels), overlay(live.Annotations, want.Annotations)
	return live
}

// create uses server-side apply, since only then can RBAC limit creation to one name.
func create[T any](ctx context.Context, client writer[T], object T) error {
	body, err := json.Marshal(object)
	if err != nil {
		return err
	}
	_, err = client.Patch(ctx, cluster.Name, types.ApplyPatchType, body, metav1.PatchOptions{FieldManager: cluster.Name})
	return err
}

// update replaces the whole object, since an apply would leave a webhook that someone added.
func update[T any](ctx context.Context, client writer[T], live, next T) (wrote bool, err error) {
	if equality.Semantic.DeepEqual(live, next) {
		return false, nil
	}
	_, err = client.Update(ctx, next, metav1.UpdateOptions{FieldManager: cluster.Name})
	return true, err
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
