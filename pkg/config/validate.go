package config

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/validate/content"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/karmada-guard/karmada-guard/pkg/karmada"
	"github.com/karmada-guard/karmada-guard/pkg/policy"
)

// limit bounds a section so that its match conditions fit in a CEL expression.
type limit struct{ entries, bytes int }

var (
	namespaceLimit = limit{entries: 500, bytes: 12_000}
	exclusionLimit = limit{entries: 2_000, bytes: 48_000}
)

// reservedLabels may not be in namespaces.labels, each for its reason.
var reservedLabels = map[string]string{
	policy.ManagedByLabel:                            "the guard sets this label itself",
	policy.RoleLabel:                                 "the guard sets this label itself",
	karmada.SkipLabel:                                "the guard sets this label itself; use namespaces.propagate to leave it off",
	"kubernetes.io/metadata.name":                    "Kubernetes sets this label itself",
	karmada.CopyLabel:                                "Karmada would take the namespace for its own copy, and later delete it",
	karmada.SystemLabel:                              "this label tells the guard which namespaces Karmada created",
	"resourcetemplate.karmada.io/deletion-protected": "Karmada could no longer delete an execution space, so unjoining would hang",
}

func (f *file) validate() field.ErrorList {
	var errs field.ErrorList
	if f.APIVersion == "" {
		errs = append(errs, field.Required(field.NewPath("apiVersion"), "write "+apiVersion))
	}
	if f.Kind == "" {
		errs = append(errs, field.Required(field.NewPath("kind"), "write "+kind))
	}
	if x := &f.Exclusions; x.FixExisting != nil && *x.FixExisting && !f.stripsWorks() {
		errs = append(errs, field.Forbidden(field.NewPath("exclusions", "fixExisting"), "repairs Karmada's Works, so it needs action: Strip and site: ControlPlane"))
	}
	return slices.Concat(errs,
		f.Namespaces.validate(field.NewPath("namespaces")),
		f.Exclusions.validate(field.NewPath("exclusions")),
		f.validateProtection(),
		f.validateCopiers(),
		f.validateTrees())
}

func (n *namespaces) validate(path *field.Path) field.ErrorList {
	labelKeys := slices.Sorted(maps.Keys(n.Labels))
	pairs := make([]string, len(labelKeys))
	for i, key := range labelKeys {
		pairs[i] = key + n.Labels[key]
	}
	if errs := namespaceLimit.check(path, n.Install, n.Cluster, n.Ignore, n.Propagate, n.Protect, pairs); errs != nil {
		return errs
	}
	errs := slices.Concat(
		checkEach(path.Child("install"), n.Install, namespaceFault, manageableFault),
		checkEach(path.Child("cluster"), n.Cluster, namespaceFault, manageableFault),
		checkEach(path.Child("ignore"), n.Ignore, namespaceFault),
		checkEach(path.Child("propagate"), n.Propagate, namespaceFault),
		checkEach(path.Child("protect"), n.Protect, namespaceFault, kubernetesOwnFault))
	for _, key := range labelKeys {
		at := path.Child("labels").Key(key)
		if reason, reserved := reservedLabels[key]; reserved {
			errs = append(errs, field.Forbidden(at, reason))
		}
		if faults := content.IsLabelKey(key); len(faults) > 0 {
			errs = append(errs, field.Invalid(at, key, "not a label key: "+faults[0]))
		}
		if faults := content.IsLabelValue(n.Labels[key]); len(faults) > 0 {
			errs = append(errs, field.Invalid(at, n.Labels[key], "not a label value: "+faults[0]))
		}
	}
	return errs
}

func (x *exclusions) validate(path *field.Path) field.ErrorList {
	if errs := exclusionLimit.check(path, x.Labels, x.Annotations, x.Keep.Labels, x.Keep.Annotations); errs != nil {
		return errs
	}
	return slices.Concat(
		exclusionLimit.check(path.Child("presets"), x.Presets),
		checkEach(path.Child("labels"), x.Labels, labelFault, excludableFault),
		checkEach(path.Child("annotations"), x.Annotations, annotationFault, excludableFault),
		checkEach(path.Child("keep", "labels"), x.Keep.Labels, labelFault),
		checkEach(path.Child("keep", "annotations"), x.Keep.Annotations, annotationFault))
}

func (l limit) check(path *field.Path, lists ...[]string) field.ErrorList {
	all := slices.Concat(lists...)
	if size := len(strings.Join(all, "")); len(all) > l.entries || size > l.bytes {
		return field.ErrorList{field.Forbidden(path, fmt.Sprintf(
			"holds %d entries of %d bytes in all, and the most is %d entries and %d bytes; a pattern with * can replace many",
			len(all), size, l.entries, l.bytes))}
	}
	return nil
}

// checkEach reports the first fault of each pattern.
func checkEach(path *field.Path, patterns []string, checks ...func(string) string) field.ErrorList {
	var errs field.ErrorList
	for i, pattern := range patterns {
		for _, check := range checks {
			if fault := check(pattern); fault != "" {
				errs = append(errs, field.Invalid(path.Index(i), pattern, fault))
				break
			}
		}
	}
	return errs
}
