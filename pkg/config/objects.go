package config

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/validate/content"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/karmada-guard/karmada-guard/pkg/karmada"
	"github.com/karmada-guard/karmada-guard/pkg/policy"
)

const (
	maxObjectEntries = 20
	maxSelectorBytes = 1000
	anyResource      = "*"
)

// protectedObjects is one entry of protection.objects.
type protectedObjects struct {
	Resources  []string `json:"resources"`
	Names      []string `json:"names"`
	Namespaces []string `json:"namespaces"`
	Selector   string   `json:"selector,omitempty"`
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
			checkEach(at.Child("resources"), entry.Resources, listedResourceFault),
			entry.validateSelector(at),
			checkEach(at.Child("names"), entry.Names, objectNameFault),
			checkEach(at.Child("namespaces"), entry.Namespaces, namespaceFault, skippedNamespaceFault))
	}
	return errs
}

func (entry protectedObjects) validateSelector(at *field.Path) field.ErrorList {
	if len(entry.Selector) > maxSelectorBytes {
		return field.ErrorList{field.TooLong(at.Child("selector"), "", maxSelectorBytes)}
	}
	selector, err := labels.Parse(entry.Selector)
	if err != nil {
		fault := fmt.Sprintf(`must be a label selector as kubectl's -l takes it, such as "env=prod,!scratch": %v`, err)
		return field.ErrorList{field.Invalid(at.Child("selector"), entry.Selector, fault)}
	}
	if slices.Contains(entry.Resources, anyResource) && selector.Empty() && len(entry.Namespaces) == 0 {
		return field.ErrorList{field.Required(at.Child("namespaces"), `an entry with the resource "*" needs namespaces or a selector`)}
	}
	return nil
}

func listedResourceFault(resource string) string {
	switch {
	case resource == anyResource:
		return ""
	case strings.Contains(resource, "*"):
		return `must name one resource, or be "*" for every namespaced one`
	}
	return cmp.Or(unlistable[resource], resourceFault(resource))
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
		resources := compileResources(entry.Resources)
		if i := slices.Index(resources, karmada.Resource{Name: anyResource}); i >= 0 {
			resources[i] = karmada.AnyNamespaced
		}
		selector, _ := labels.Parse(entry.Selector) // It has been validated.
		compiled = append(compiled, policy.ProtectedObjects{
			Source:     path,
			Resources:  resources,
			Selector:   selector,
			Names:      patterns(path+".names", entry.Names),
			Namespaces: patterns(path+".namespaces", entry.Namespaces),
		})
	}
	return compiled
}
