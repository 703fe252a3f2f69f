package config

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/validate/content"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/karmada-guard/karmada-guard/pkg/karmada"
	"github.com/karmada-guard/karmada-guard/pkg/match"
	"github.com/karmada-guard/karmada-guard/pkg/policy"
	"github.com/karmada-guard/karmada-guard/pkg/rules"
)

type propagator struct {
	Enabled   bool     `json:"enabled"`
	User      string   `json:"user"`
	Resources []string `json:"resources"`
}

var resourceLimit = limit{entries: 100, bytes: 10_000}

func defaultPropagator(user string, moreResources ...string) propagator {
	resources := []string{"configmaps", "secrets", "roles.rbac.authorization.k8s.io", "rolebindings.rbac.authorization.k8s.io"}
	return propagator{User: user, Resources: append(resources, moreResources...)}
}

func (g *propagator) validate(path *field.Path) field.ErrorList {
	if errs := resourceLimit.check(path, g.Resources, []string{g.User}); errs != nil {
		return errs
	}
	errs := checkEach(path.Child("resources"), g.Resources, resourceFault)
	if g.User == "" {
		errs = append(errs, field.Required(path.Child("user"), "the controller's user, such as system:serviceaccount:NAMESPACE:NAME"))
	}
	return errs
}

func resourceFault(resource string) string {
	switch {
	case strings.Contains(resource, "*"):
		return "must name one resource; with a wildcard, the API server would test every write for a copy"
	case len(content.IsDNS1123Subdomain(resource)) > 0:
		return "must be a resource's lower-case plural, then its group if it has one, such as configmaps or roles.rbac.authorization.k8s.io"
	case resource == "roles" || resource == "rolebindings":
		return "needs its group: " + resource + ".rbac.authorization.k8s.io"
	case resource == "namespaces":
		return "namespaces are not copies; use notInherited for their keys"
	case strings.Contains(resource+".", ".v1."):
		return "must not hold a version; every version is covered"
	}
	return ""
}

// compile returns the propagator's row in the table of copiers, if it is enabled.
func (g *propagator) compile(row policy.Copier) []*policy.Copier {
	if !g.Enabled {
		return nil
	}
	row.Users, row.Resources = match.NewPatterns(match.Pattern{Text: g.User, Source: row.Path}), compileResources(g.Resources)
	return []*policy.Copier{&row}
}

func compileResources(names []string) (resources []karmada.Resource) {
	for _, name := range slices.Compact(slices.Sorted(slices.Values(names))) {
		resources = append(resources, karmada.ParseResource(name))
	}
	return resources
}

func (f *file) validateTrees() field.ErrorList {
	path, keys := field.NewPath("notInherited"), &f.NotInherited
	errs := slices.Concat(f.Accurate.validate(field.NewPath("accurate")), f.HNC.validate(field.NewPath("hnc")))
	if f.Accurate.Enabled && f.HNC.Enabled && f.Accurate.User == f.HNC.User {
		errs = append(errs, field.Invalid(field.NewPath("hnc", "user"), f.HNC.User, "is also accurate.user, so their writes could not be told apart"))
	}
	if tooMany := namespaceLimit.check(path, keys.Labels, keys.Annotations); tooMany != nil {
		return append(errs, tooMany...)
	}
	if len(keys.Labels)+len(keys.Annotations) > 0 && !f.Accurate.Enabled && !f.HNC.Enabled {
		errs = append(errs, field.Forbidden(path, "does nothing unless accurate.enabled or hnc.enabled is true"))
	}
	return slices.Concat(errs,
		checkEach(path.Child("labels"), keys.Labels, labelFault, inheritableFault),
		checkEach(path.Child("annotations"), keys.Annotations, annotationFault, inheritableFault))
}

func inheritableFault(pattern string) string {
	if policy.NeverExcluded.Matches(pattern) || rules.OwnKeys.Matches(pattern) {
		return "Kubernetes, a propagator or the guard needs this key, so it is never removed"
	}
	return ""
}
