package override

import (
	"context"

	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/client-go/dynamic"

	"github.com/karmada-guard/karmada-guard/pkg/cluster"
	"github.com/karmada-guard/karmada-guard/pkg/karmada"
)

// Store makes stored into want, either of which may be nil, and reports whether it had to write.
// Other people's labels and annotations stay.
func Store(ctx context.Context, client dynamic.Interface, stored, want *unstructured.Unstructured) (wrote bool, err error) {
	ctx, cancel := context.WithTimeout(ctx, cluster.RequestTimeout)
	defer cancel()
	switch {
	case want == nil && stored == nil:
		return false, nil
	case want == nil:
		return Remove(ctx, client, stored.GetName())
	case stored == nil:
		// Only with server-side apply can RBAC limit creation to one name.
		_, err = client.Resource(karmada.ClusterOverridePolicies.GVR()).Apply(ctx, want.GetName(), want, metav1.ApplyOptions{FieldManager: Name, Force: true})
		return err == nil, err
	}
	// An apply would leave a selector that someone added.
	next := stored.DeepCopy()
	next.Object["spec"] = want.Object["spec"]
	next.SetLabels(labels.Merge(stored.GetLabels(), want.GetLabels()))
	next.SetAnnotations(labels.Merge(stored.GetAnnotations(), want.GetAnnotations()))
	if equality.Semantic.DeepEqual(stored, next) {
		return false, nil
	}
	_, err = client.Resource(karmada.ClusterOverridePolicies.GVR()).Update(ctx, next, metav1.UpdateOptions{FieldManager: Name})
	return err == nil, err
}

// Remove deletes one of the guard's policies, and reports whether it was there.
func Remove(ctx context.Context, client dynamic.Interface, name string) (existed bool, err error) {
	return found(client.Resource(karmada.ClusterOverridePolicies.GVR()).Delete(ctx, name, metav1.DeleteOptions{}))
}

// Exists is false where the CRD is missing too.
func Exists(ctx context.Context, client dynamic.Interface) (bool, error) {
	_, err := client.Resource(karmada.ClusterOverridePolicies.GVR()).Get(ctx, Name, metav1.GetOptions{})
	return found(err)
}

func found(err error) (bool, error) {
	if apierrors.IsNotFound(err) {
		return false, nil
	}
	return err == nil, err
}
