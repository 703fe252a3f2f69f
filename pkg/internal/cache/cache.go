// Package cache names the watches that serve's controllers and lookups share.
package cache

import (
	admissionv1 "k8s.io/api/admissionregistration/v1"

	"github.com/karmada-guard/karmada-guard/pkg/internal/informer"
	"github.com/karmada-guard/karmada-guard/pkg/karmada"
	"github.com/karmada-guard/karmada-guard/pkg/policy"
)

// Cache has one watch for each resource, which runs only while something subscribes to it.
type Cache struct {
	// Namespaces is indexed by "label=value", for Accurate's parent and template labels.
	Namespaces *informer.Shared[*policy.Object]
	Clusters   *informer.Shared[*karmada.Cluster]
	// InstallNamespace holds the namespace that Karmada's APIService points at, if it points at one.
	InstallNamespace *informer.Shared[[]string]

	// These hold only the guard's own objects.
	Mutating   *informer.Shared[*admissionv1.MutatingWebhookConfiguration]
	Validating *informer.Shared[*admissionv1.ValidatingWebhookConfiguration]
}
