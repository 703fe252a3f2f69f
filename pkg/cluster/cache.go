package cluster

import (
	admissionv1 "k8s.io/api/admissionregistration/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/karmada-guard/karmada-guard/pkg/karmada"
	"github.com/karmada-guard/karmada-guard/pkg/policy"
	"github.com/karmada-guard/karmada-guard/pkg/rules"
	"github.com/karmada-guard/karmada-guard/pkg/watch"
)

// Cache has the watches that serve's controllers and lookups share. Each runs only while something subscribes to it.
type Cache struct {
	// Namespaces is indexed by "label=value", for the indexedLabels.
	Namespaces *watch.Informer[*policy.Object]
	Clusters   *watch.Informer[*karmada.Cluster]
	// InstallNamespace holds the namespace that Karmada's APIService points at, if it points at one.
	InstallNamespace *watch.Informer[[]string]
	// These say of each propagation policy whether it is unlocked.
	PolicyUnlocks, ClusterPolicyUnlocks *watch.Informer[bool]

	// These hold only the guard's own objects.
	Mutating   *watch.Informer[*admissionv1.MutatingWebhookConfiguration]
	Validating *watch.Informer[*admissionv1.ValidatingWebhookConfiguration]
}

func (c *Client) newCache() *Cache {
	return &Cache{
		Namespaces: watch.NewInformer("namespaces",
			c.metadata.Resource(karmada.Namespaces.GVR()), "", namespaceObject).IndexBy(indexKeys),
		Clusters: watch.NewInformer("Karmada's Clusters",
			c.Dynamic.Resource(karmada.Clusters.GVR()), "", c.clusterOf),
		InstallNamespace: watch.NewInformer("Karmada's APIService",
			c.Dynamic.Resource(karmada.APIServices.GVR()), karmada.ClusterAPIService, installNamespaceOf),
		PolicyUnlocks: watch.NewInformer("Karmada's PropagationPolicies",
			c.metadata.Resource(karmada.PropagationPolicies.GVR()), "", isUnlocked),
		ClusterPolicyUnlocks: watch.NewInformer("Karmada's ClusterPropagationPolicies",
			c.metadata.Resource(karmada.ClusterPropagationPolicies.GVR()), "", isUnlocked),
		Mutating: watch.NewInformer("the mutating webhook configuration",
			c.Admission.MutatingWebhookConfigurations(), Name, (*admissionv1.MutatingWebhookConfiguration).DeepCopy),
		Validating: watch.NewInformer("the validating webhook configuration",
			c.Admission.ValidatingWebhookConfigurations(), Name, (*admissionv1.ValidatingWebhookConfiguration).DeepCopy),
	}
}

func isUnlocked(m *metav1.PartialObjectMetadata) bool {
	return m.Annotations[policy.UnlockAnnotation] == m.Name
}

var indexedLabels = []string{rules.AccurateParent, rules.AccurateTemplate}

func indexKeys(namespace *policy.Object) (keys []string) {
	for _, label := range indexedLabels {
		keys = append(keys, label+"="+namespace.Labels[label])
	}
	return keys
}

func namespaceObject(m *metav1.PartialObjectMetadata) *policy.Object {
	// Annotations can be large, and an informer keeps every namespace.
	annotations := map[string]string{}
	for _, key := range []string{rules.HNCParent, policy.UnlockAnnotation, policy.HoldAnnotation} {
		if value, found := m.Annotations[key]; found {
			annotations[key] = value
		}
	}
	return &policy.Object{
		Kind: "Namespace", Name: m.Name, UID: string(m.UID), Created: timestamp(m.CreationTimestamp),
		Labels: m.Labels, Annotations: annotations, Terminating: m.DeletionTimestamp != nil,
	}
}
