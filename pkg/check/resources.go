package check

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/client-go/kubernetes/scheme"

	"github.com/karmada-guard/karmada-guard/pkg/karmada"
	"github.com/karmada-guard/karmada-guard/pkg/match"
	"github.com/karmada-guard/karmada-guard/pkg/policy"
)

// shortNames has the singular for those that kubectl takes and people write. A webhook's rule takes neither.
var shortNames = map[string]string{
	"cj": "cronjob", "cm": "configmap", "crd": "customresourcedefinition", "crds": "customresourcedefinition",
	"deploy": "deployment", "ds": "daemonset", "hpa": "horizontalpodautoscaler", "ing": "ingress", "netpol": "networkpolicy",
	"pdb": "poddisruptionbudget", "pv": "persistentvolume", "pvc": "persistentvolumeclaim", "pvcs": "persistentvolumeclaim",
	"sa": "serviceaccount", "sc": "storageclass", "sts": "statefulset", "svc": "service",
	"pp": "propagationpolicy", "cpp": "clusterpropagationpolicy", "op": "overridepolicy", "cop": "clusteroverridepolicy",
}

// wellKnown returns the singular of Kubernetes' resources and of Karmada's policies.
func wellKnown() map[karmada.Resource]string {
	singulars := map[karmada.Resource]string{
		karmada.CRDs: "customresourcedefinition", karmada.APIServices: "apiservice",
		karmada.PropagationPolicies: "propagationpolicy", karmada.ClusterPropagationPolicies: "clusterpropagationpolicy",
		karmada.OverridePolicies: "overridepolicy", karmada.ClusterOverridePolicies: "clusteroverridepolicy",
	}
	for kind := range scheme.Scheme.AllKnownTypes() {
		// No API server serves the group "extensions" any more.
		if scheme.Scheme.Recognizes(kind.GroupVersion().WithKind(kind.Kind+"List")) && kind.Group != "extensions" {
			plural, singular := meta.UnsafeGuessKindToResource(kind)
			singulars[karmada.Resource{Group: kind.Group, Name: plural.Resource}] = singular.Resource
		}
	}
	return singulars
}

// UnmatchableResources describes each resource of the config that no API server has.
// Loading the config lets these pass, so that a guard which has one still starts.
func UnmatchableResources(p *policy.Policy) (faults []string) {
	known := wellKnown()
	test := func(source string, resources []karmada.Resource) {
		for _, resource := range resources {
			if advice := misspelling(resource, known); advice != "" {
				faults = append(faults, fmt.Sprintf("%s: the resource %q can match nothing; %s", source, resource, advice))
			}
		}
	}
	for _, entry := range p.Objects {
		test(entry.Source, entry.NamedResources())
	}
	for _, copier := range p.Copiers {
		test(strings.TrimSuffix(strings.TrimSuffix(copier.Path, ".users"), ".user"), copier.Resources)
	}
	return faults
}

// misspelling is empty for a resource that exists, or that a CRD could define. A CRD's group has a dot.
func misspelling(resource karmada.Resource, known map[karmada.Resource]string) (advice string) {
	if known[resource] != "" {
		return ""
	}
	mayBeCustom := strings.Contains(resource.Group, ".")
	var names, sameName []string
	for _, other := range slices.SortedFunc(maps.Keys(known), func(a, b karmada.Resource) int { return cmp.Compare(a.String(), b.String()) }) {
		if mayBeCustom && other.Group != resource.Group {
			continue
		}
		names = append(names, other.String())
		if other.Name == resource.Name || known[other] == cmp.Or(shortNames[resource.Name], resource.Name) {
			sameName = append(sameName, other.String())
		}
	}
	if meant := cmp.Or(append(sameName, match.Closest(resource.String(), names))...); meant != "" {
		return fmt.Sprintf("did you mean %q?", meant)
	}
	if mayBeCustom {
		return ""
	}
	return "write the plural and the group, as 'kubectl api-resources -o name' does"
}
