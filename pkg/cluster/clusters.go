package cluster

import (
	"context"
	"errors"
	"reflect"
	"slices"
	"strings"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/karmada-guard/karmada-guard/pkg/karmada"
	"github.com/karmada-guard/karmada-guard/pkg/watch"
)

func reference(object *unstructured.Unstructured, field string) karmada.Reference {
	namespace, _, _ := unstructured.NestedString(object.Object, "spec", field, "namespace")
	name, _, _ := unstructured.NestedString(object.Object, "spec", field, "name")
	return karmada.Reference{Namespace: namespace, Name: name}
}

func (c *Client) clusterOf(object *unstructured.Unstructured) *karmada.Cluster {
	created := object.GetCreationTimestamp()
	cluster := &karmada.Cluster{
		Name: object.GetName(), UID: string(object.GetUID()), Terminating: object.GetDeletionTimestamp() != nil,
		Created: timestamp(created), New: c.Now().Sub(created.Time) < karmada.NewClusterMinutes*time.Minute,
	}
	mode, _, _ := unstructured.NestedString(object.Object, "spec", "syncMode")
	cluster.Pull, cluster.Settings = mode == "Pull", settingsOf(object)
	// A member in pull mode may have neither reference.
	for _, field := range []string{"secretRef", "impersonatorSecretRef"} {
		if secret := reference(object, field); secret.Namespace != "" {
			cluster.Secrets = append(cluster.Secrets, secret)
		}
	}
	return cluster
}

func settingsOf(cluster *unstructured.Unstructured) *karmada.ClusterSettings {
	var settings karmada.ClusterSettings
	_ = runtime.DefaultUnstructuredConverter.FromUnstructured(cluster.Object, &settings) // The Cluster API has checked the types.
	// Karmada sets and lifts its own taints. One that was put back by hand would stay for ever.
	settings.Spec.Taints = slices.DeleteFunc(settings.Spec.Taints, func(taint karmada.Taint) bool {
		return strings.HasPrefix(taint.Key, karmada.Clusters.Group+"/")
	})
	if len(settings.Spec.Taints) == 0 {
		settings.Spec.Taints = nil
	}
	if reflect.ValueOf(settings).IsZero() {
		return nil
	}
	return &settings
}

func timestamp(t metav1.Time) string { return t.UTC().Format(time.RFC3339) }

// Clusters lists them, by name.
func (c *Client) Clusters(ctx context.Context) (map[string]*karmada.Cluster, error) {
	found := map[string]*karmada.Cluster{}
	_, err := watch.List(ctx, c.Dynamic.Resource(karmada.Clusters.GVR()), "", func(cluster *unstructured.Unstructured) {
		found[cluster.GetName()] = c.clusterOf(cluster)
	})
	if err != nil {
		return nil, err
	}
	return found, nil
}

// MemberHasNamespace asks the member itself, through Karmada's proxy.
func (c *Client) MemberHasNamespace(ctx context.Context, member, name string) (bool, error) {
	err := c.Objects(karmada.Namespaces).OnMember(member).request("GET", "").Name(name).Do(ctx).Error()
	if status, found := errors.AsType[*apierrors.StatusError](err); found && isGone(err, name) && status.ErrStatus.Details.Kind == karmada.Namespaces.Name {
		return false, nil
	}
	return err == nil, err
}
