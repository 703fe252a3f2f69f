package policy

import "slices"

// The keys by which Argo CD tracks what it applies. The label is the default of Argo CD 2, and Helm charts set it too.
const (
	ArgoTrackingID = "argocd.argoproj.io/tracking-id"
	ArgoStockLabel = "app.kubernetes.io/instance"
)

// pruningKeys show that a GitOps tool deletes the object once its manifest has gone.
var pruningKeys = []Key{
	{Annotations, ArgoTrackingID},
	{Labels, "argocd.argoproj.io/instance"},
	{Labels, "kustomize.toolkit.fluxcd.io/name"},
	{Labels, "helm.toolkit.fluxcd.io/name"},
	{Labels, "objectset.rio.cattle.io/hash"},
	{Labels, "applyset.kubernetes.io/part-of"},
	{Labels, "kapp.k14s.io/app"},
	{Annotations, "config.k8s.io/owning-inventory"},
}

// pruneAdvice goes before the way out of a refused deletion. It is empty for an object that no such tool tracks.
func (p *Policy) pruneAdvice(o *Object) string {
	// The stock label counts only if the config says that it is a tracking key here.
	_, tracksByStockLabel := p.Exclusions.Excludes(Labels, ArgoStockLabel)
	isTracked := tracksByStockLabel && o.Has(Labels, ArgoStockLabel) ||
		slices.ContainsFunc(pruningKeys, func(key Key) bool { return o.Has(key.Field, key.Name) })
	if !isTracked {
		return ""
	}
	return "a GitOps tool tracks it, so this is probably a prune: restore its manifest first, since an unlock lets the prune through; "
}
