package rules

import (
	"slices"

	"github.com/karmada-guard/karmada-guard/pkg/policy"
)

// The keys by which Argo CD tracks what it applies. The label is the default of Argo CD 2, and Helm charts set it too.
const (
	ArgoTrackingID = "argocd.argoproj.io/tracking-id"
	ArgoStockLabel = "app.kubernetes.io/instance"
)

// pruningKeys show that a GitOps tool deletes the object once its manifest has gone.
var pruningKeys = []policy.Key{
	{Field: policy.Annotations, Name: ArgoTrackingID},
	{Field: policy.Labels, Name: "argocd.argoproj.io/instance"},
	{Field: policy.Labels, Name: "kustomize.toolkit.fluxcd.io/name"},
	{Field: policy.Labels, Name: "helm.toolkit.fluxcd.io/name"},
	{Field: policy.Labels, Name: "objectset.rio.cattle.io/hash"},
	{Field: policy.Labels, Name: "applyset.kubernetes.io/part-of"},
	{Field: policy.Labels, Name: "kapp.k14s.io/app"},
	{Field: policy.Annotations, Name: "config.k8s.io/owning-inventory"},
}

// pruneAdvice goes before the way out of a refused deletion. It is empty for an object that no such tool tracks.
func pruneAdvice(p *policy.Policy, o *policy.Object) string {
	// The stock label counts only if the config says that it is a tracking key here.
	_, tracksByStockLabel := p.Exclusions.Excludes(policy.Labels, ArgoStockLabel)
	isTracked := tracksByStockLabel && o.Has(policy.Labels, ArgoStockLabel) ||
		slices.ContainsFunc(pruningKeys, func(key policy.Key) bool { return o.Has(key.Field, key.Name) })
	if !isTracked {
		return ""
	}
	return "a GitOps tool tracks it; if that tool is pruning it by mistake, restore its manifest, since an unlock lets the prune through; "
}
