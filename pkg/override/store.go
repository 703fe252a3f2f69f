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
)

// Store makes stored, which may be nil, into what is wanted, and reports whether it had to write.
// Other people's labels and annotations stay.
func Store(ctx context.Context, client dynamic.Interface, stored *unstructured.Unstructured, wanted Wanted) (wrote bool, err error) {
	objects, want := client.Resource(wanted.Resource.GVR()), wanted.Manifest
	ctx, cancel := context.WithTimeout(ctx, cluster.RequestTimeout)
	defer cancel()
	switch {
	case want == nil && stored == nil:
		return false, nil
	case want == nil:
		return Remove(ctx, client, wanted.Own)
	case stored == nil:
		// Only with server-side apply can RBAC limit creation to one name.
		_, err = objects.Apply(ctx, want.GetName(), want, metav1.ApplyOptions{FieldManager: Name, Force: true})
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
	_, err = objects.Update(ctx, next, metav1.UpdateOptions{FieldManager: Name})
	return err == nil, err
}

// Remove deletes one of the guard's objects, and reports whether it was there.
func Remove(ctx context.Context, client dynamic.Interface, own Own) (existed bool, err error) {
	err = client.Resource(own.Resource.GVR()).Delete(ctx, own.Name, metav1.DeleteOptions{})
	if apierrors.IsNotFound(err) {
		return false, nil
	}
	return err == nil, err
}

// Get returns nil if the object is missing, or its CRD is.
func Get(ctx context.Context, client dynamic.Interface, own Own) (*unstructured.Unstructured, error) {
	stored, err := client.Resource(own.Resource.GVR()).Get(ctx, own.Name, metav1.GetOptions{})
	if apierrors.IsNotFound(err) {
		return nil, nil
	}
	return stored, err
}
