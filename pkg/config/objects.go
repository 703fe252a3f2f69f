package config

import (
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/validate/content"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/karmada-guard/karmada-guard/pkg/policy"
)

const maxObjectEntries = 20

// protectedObjects is one entry of protection.objects.
type protectedObjects struct {
	Resources  []string `json:"resources"`
	Names      []string `json:"names"`
	Namespaces []string `json:"namespaces"`
}

// unlistable holds the resources that protection.objects cannot or must not cover, each with its reason.
var unlistable = map[string]string{
	"namespaces":                              "use namespaces.protect for namespaces",
	"clusters.cluster.karmada.io":             "no webhook is called for a Cluster; use protection.members",
	"works.work.karmada.io":                   "Karmada deletes Works in every move; protection.works tells that from an accident",
	"resourcebindings.work.karmada.io":        "use protection.bindings for bindings",
	"clusterresourcebindings.work.karmada.io": "use protection.bindings for bindings",

	"mutatingwebhookconfigurations.admissionregistration.k8s.io":   "no webhook is called for a webhook configuration",
	"validatingwebhookconfigurations.admissionregistration.k8s.io": "no webhook is called for a webhook configuration",
}

func validateObjects(path *field.Path, entries []protectedObjects) (errs field.ErrorList) {
	if len(entries) > maxObjectEntries {
		return field.ErrorList{field.TooMany(path, len(entries), maxObjectEntries)}
	}
	var lists [][]string
	for _, entry := range entries {
		lists = append(lists, entry.Resources, entry.Names, entry.Namespaces)
	}
	if errs := namespaceLimit.check(path, lists...); errs != nil {
		return errs
	}
	for i, entry := range entries {
		at := path.Index(i)
		if len(entry.Resources) == 0 {
			errs = append(errs, field.Required(at.Child("resources"), "what to protect, such as statefulsets.apps"))
		}
		errs = slices.Concat(errs,
			checkEach(at.Child("resources"), entry.Resources, listedResourceFault, resourceFault),
			checkEach(at.Child("names"), entry.Names, objectNameFault),
			checkEach(at.Child("namespaces"), entry.Namespaces, namespaceFault, skippedNamespaceFault))
	}
	return errs
}

func listedResourceFault(resource string) string {
	if strings.Contains(resource, "*") {
		return "must name one resource; with a wildcard, the API server would test every deletion"
	}
	return unlistable[resource]
}

// objectNameFault allows more than most kinds do, since the names of roles can have colons and capitals.
func objectNameFault(pattern string) string {
	return patternFault(pattern, "object name", func(name string) []string {
		return content.IsDNS1123Subdomain(strings.NewReplacer(":", "-", "_", "-", "@", "-").Replace(strings.ToLower(name)))
	})
}

func skippedNamespaceFault(pattern string) string {
	if slices.Contains(policy.SkippedNamespaces, pattern) {
		return "the guard's webhooks skip this namespace"
	}
	return ""
}

func compileObjects(entries []protectedObjects) (compiled []policy.ProtectedObjects) {
	for i, entry := range entries {
		path := fmt.Sprintf("protection.objects[%d]", i)
		compiled = append(compiled, policy.ProtectedObjects{
			Source:     path,
			Resources:  compileResources(entry.Resources),
			Names:      patterns(path+".names", entry.Names),
			Namespaces: patterns(path+".namespaces", entry.Namespaces),
		})
	}
	return compiled
}
