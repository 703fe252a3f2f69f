package cluster

import (
	admissionv1 "k8s.io/api/admissionregistration/v1"

	"github.com/karmada-guard/karmada-guard/pkg/internal/cache"
	"github.com/karmada-guard/karmada-guard/pkg/internal/informer"
	"github.com/karmada-guard/karmada-guard/pkg/karmada"
	"github.com/karmada-guard/karmada-guard/pkg/policy"
	"github.com/karmada-guard/karmada-guard/pkg/rules"
)

func (c *Client) newCache() *cache.Cache {
	return &cache.Cache{
		Namespaces:       informer.Share("namespaces", c.indexedNamespaceInformer),
		Clusters:         informer.Share("Karmada's Clusters", c.ClusterInformer),
		InstallNamespace: informer.Share("Karmada's APIService", c.apiServiceInformer),
		Mutating:         informer.Share("the mutating webhook configuration", c.mutatingInformer),
		Validating:       informer.Share("the validating webhook configuration", c.validatingInformer),
	}
}

func (c *Client) indexedNamespaceInformer() *informer.Informer[*policy.Object] {
	namespaces := c.NamespaceInformer()
	namespaces.IndexBy(func(namespace *policy.Object) (keys []string) {
		for _, label := range indexedLabels {
			keys = append(keys, label+"="+namespace.Labels[label])
		}
		return keys
	})
	return namespaces
}

func (c *Client) apiServiceInformer() *informer.Informer[[]string] {
	return informer.New(c.Dynamic.Resource(karmada.APIServices.GVR()), karmada.ClusterAPIService, installNamespaceOf)
}

func (c *Client) mutatingInformer() *informer.Informer[*admissionv1.MutatingWebhookConfiguration] {
	return informer.New(c.Admission.MutatingWebhookConfigurations(), Name, (*admissionv1.MutatingWebhookConfiguration).DeepCopy)
}

func (c *Client) validatingInformer() *informer.Informer[*admissionv1.ValidatingWebhookConfiguration] {
	return informer.New(c.Admission.ValidatingWebhookConfigurations(), Name, (*admissionv1.ValidatingWebhookConfiguration).DeepCopy)
}

var indexedLabels = []string{rules.AccurateParent, rules.AccurateTemplate}
