package config

import (
	"maps"
	"slices"

	"github.com/karmada-guard/karmada-guard/pkg/policy"
)

// presets name exact keys, never a tool's whole prefix: its other keys, such as
// Argo CD's sync-options or Flux's prune, protect a copy.
var presets = map[string]keys{
	"argocd": {
		Labels:      []string{"argocd.argoproj.io/instance"},
		Annotations: []string{"argocd.argoproj.io/tracking-id", "argocd.argoproj.io/installation-id"},
	},
	// Apart from argocd, because selectors often rely on this label.
	"argocd-instance-label": {
		Labels: []string{"app.kubernetes.io/instance"},
	},
	"flux": {
		Labels: []string{
			"kustomize.toolkit.fluxcd.io/name",
			"kustomize.toolkit.fluxcd.io/namespace",
			"kustomize.toolkit.fluxcd.io/checksum",
			"helm.toolkit.fluxcd.io/name",
			"helm.toolkit.fluxcd.io/namespace",
		},
	},
	"helm": {
		Annotations: []string{"meta.helm.sh/release-name", "meta.helm.sh/release-namespace"},
	},
	"kubectl": {
		Annotations: []string{"kubectl.kubernetes.io/last-applied-configuration"},
	},
	"applyset": {
		Labels: []string{"applyset.kubernetes.io/part-of", "applyset.kubernetes.io/id"},
		Annotations: []string{
			"applyset.kubernetes.io/tooling",
			"applyset.kubernetes.io/contains-group-kinds",
			"applyset.kubernetes.io/contains-group-resources",
			"applyset.kubernetes.io/additional-namespaces",
		},
	},
	"fleet": {
		Labels: []string{"objectset.rio.cattle.io/hash"},
		Annotations: []string{
			"objectset.rio.cattle.io/id",
			"objectset.rio.cattle.io/applied",
			"objectset.rio.cattle.io/owner-gvk",
			"objectset.rio.cattle.io/owner-name",
			"objectset.rio.cattle.io/owner-namespace",
		},
	},
	"config-sync": {
		Labels: []string{"configsync.gke.io/declared-version"},
		Annotations: []string{
			"configmanagement.gke.io/managed",
			"configmanagement.gke.io/token",
			"configmanagement.gke.io/source-path",
			"configmanagement.gke.io/cluster-name",
			"configmanagement.gke.io/declared-config",
			"configsync.gke.io/resource-id",
			"configsync.gke.io/manager",
			"configsync.gke.io/git-context",
			"configsync.gke.io/declared-fields",
			"config.k8s.io/owning-inventory",
		},
	},
	"kpt": {
		Annotations: []string{"config.k8s.io/owning-inventory"},
	},
	"kapp": {
		Labels:      []string{"kapp.k14s.io/app", "kapp.k14s.io/association"},
		Annotations: []string{"kapp.k14s.io/identity", "kapp.k14s.io/original", "kapp.k14s.io/original-diff-md5"},
	},
}

// PresetOf names a preset that lists the key, or returns "".
func PresetOf(key policy.Key) string { return presetOf[key] }

var presetOf = func() map[policy.Key]string {
	byKey := map[policy.Key]string{}
	// In order, so that kpt, which has one of config-sync's keys and no other, gets it.
	for _, name := range slices.Sorted(maps.Keys(presets)) {
		for field, names := range map[policy.Field][]string{policy.Labels: presets[name].Labels, policy.Annotations: presets[name].Annotations} {
			for _, key := range names {
				byKey[policy.Key{Field: field, Name: key}] = name
			}
		}
	}
	return byKey
}()
