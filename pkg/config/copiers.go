package config

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/validate/content"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/karmada-guard/karmada-guard/pkg/match"
	"github.com/karmada-guard/karmada-guard/pkg/policy"
	"github.com/karmada-guard/karmada-guard/pkg/rules"
)

const maxCopiers = 20

type copier struct {
	Preset    string   `json:"preset,omitzero" enum:"replicator,external-secrets,kyverno,config-syncer"`
	Name      string   `json:"name"`
	Users     []string `json:"users"`
	Resources []string `json:"resources"`
	Marker    oneKey   `json:"marker"`
	Unless    oneKey   `json:"unless"`
	Keep      keys     `json:"keep"`
}

type oneKey struct {
	Label      string `json:"label"`
	Annotation string `json:"annotation"`
}

// copierPresets have the accounts of each tool's documented install.
var copierPresets = map[string]copier{
	"replicator": {
		Users:     []string{"system:serviceaccount:*:kubernetes-replicator", "system:serviceaccount:*:replicator-kubernetes-replicator"},
		Resources: []string{"secrets", "configmaps", "serviceaccounts", "roles.rbac.authorization.k8s.io", "rolebindings.rbac.authorization.k8s.io"},
		Marker:    oneKey{Annotation: "replicator.v1.mittwald.de/replicated-from-version"},
		// In pull mode the marker lands on an object that the user made.
		Unless: oneKey{Annotation: "replicator.v1.mittwald.de/replicate-from"},
		Keep:   keys{Annotations: []string{"replicator.v1.mittwald.de/*"}},
	},
	"external-secrets": {
		Users:     []string{"system:serviceaccount:external-secrets:external-secrets"},
		Resources: []string{"secrets"},
		// This label is only on the Secrets that it owns. sharedMarkers covers the others.
		Marker: oneKey{Label: "reconcile.external-secrets.io/created-by"},
		Keep:   keys{Labels: []string{"reconcile.external-secrets.io/*"}, Annotations: []string{"reconcile.external-secrets.io/*"}},
	},
	"kyverno": {
		Users:     []string{"system:serviceaccount:kyverno:kyverno-background-controller"},
		Resources: []string{"secrets", "configmaps"},
		Marker:    oneKey{Label: "generate.kyverno.io/source-uid"},
		Keep:      keys{Labels: []string{"generate.kyverno.io/*", "app.kubernetes.io/managed-by"}, Annotations: []string{"generate.kyverno.io/*"}},
	},
	"config-syncer": {
		Users:     []string{"system:serviceaccount:kube-system:kubed"},
		Resources: []string{"secrets", "configmaps"},
		Marker:    oneKey{Label: "kubed.appscode.com/origin.name"},
		Keep:      keys{Labels: []string{"kubed.appscode.com/*"}, Annotations: []string{"kubed.appscode.com/*"}},
	},
}

// sharedMarkers is by a preset's own marker, so that a config with another marker has none.
var sharedMarkers = map[oneKey]policy.Key{
	copierPresets["external-secrets"].Marker: {Field: policy.Labels, Name: "reconcile.external-secrets.io/managed"},
}

// withPreset fills in what the config leaves out. An empty list is not left out.
func (c copier) withPreset() copier {
	or := func(given, preset []string) []string {
		if given == nil {
			return preset
		}
		return given
	}
	preset := copierPresets[c.Preset]
	return copier{
		Preset: c.Preset, Name: cmp.Or(c.Name, c.Preset), Users: or(c.Users, preset.Users), Resources: or(c.Resources, preset.Resources),
		Marker: cmp.Or(c.Marker, preset.Marker), Unless: cmp.Or(c.Unless, preset.Unless),
		Keep: keys{Labels: or(c.Keep.Labels, preset.Keep.Labels), Annotations: or(c.Keep.Annotations, preset.Keep.Annotations)},
	}
}

func (f *file) validateCopiers() (errs field.ErrorList) {
	path := field.NewPath("copiers")
	if len(f.Copiers) > maxCopiers {
		return field.ErrorList{field.TooMany(path, len(f.Copiers), maxCopiers)}
	}
	var lists [][]string
	for _, given := range f.Copiers {
		c := given.withPreset()
		lists = append(lists, c.Users, c.Resources, c.Keep.Labels, c.Keep.Annotations)
	}
	if errs := namespaceLimit.check(path, lists...); errs != nil {
		return errs
	}
	named := map[string]bool{}
	for i, given := range f.Copiers {
		c := given.withPreset()
		if named[c.Name] && c.Name != "" {
			errs = append(errs, field.Invalid(path.Index(i).Child("name"), c.Name, "is the name of an earlier copier; give each its own"))
		}
		named[c.Name] = true
		errs = append(errs, c.validate(path.Index(i))...)
	}
	return errs
}

func (c copier) validate(path *field.Path) (errs field.ErrorList) {
	for _, required := range []struct {
		missing    bool
		name, what string
	}{
		{c.Name == "", "name", "a name for messages and metrics, or a preset"},
		{len(c.Users) == 0, "users", "the controller's user, such as system:serviceaccount:NAMESPACE:NAME"},
		{len(c.Resources) == 0, "resources", "what the controller copies, such as secrets"},
		{c.Marker == oneKey{}, "marker", "the label or annotation that is on every copy, and on no source"},
	} {
		if required.missing {
			errs = append(errs, field.Required(path.Child(required.name), required.what))
		}
	}
	if fault := copierNameFault(c.Name); fault != "" {
		errs = append(errs, field.Invalid(path.Child("name"), c.Name, fault))
	}
	if c.Unless == c.Marker && c.Marker != (oneKey{}) {
		errs = append(errs, field.Forbidden(path.Child("unless"), "is the marker, so nothing would be a copy"))
	}
	return slices.Concat(errs, c.Marker.validate(path.Child("marker")), c.Unless.validate(path.Child("unless")),
		checkEach(path.Child("users"), c.Users, userFault), checkEach(path.Child("resources"), c.Resources, resourceFault),
		checkEach(path.Child("keep", "labels"), c.Keep.Labels, labelFault), checkEach(path.Child("keep", "annotations"), c.Keep.Annotations, annotationFault))
}

func copierRule(name string) policy.Rule { return policy.Rule(name + "-exclusions") }

func copierNameFault(name string) string {
	switch {
	case name != "" && len(content.IsDNS1123Label(name)) > 0:
		return "must be lower-case letters, digits and dashes, such as cert-syncer"
	case slices.Contains(rules.Names, copierRule(name)):
		return "is taken by one of the guard's own rules"
	}
	return ""
}

func userFault(pattern string) string {
	const anyone = "\x00"
	switch matches := match.NewPatterns(match.Pattern{Text: pattern}).Matches; {
	case pattern == "":
		return "is empty"
	case matches(anyone) || matches(policy.ServiceAccountPrefix+anyone+":"+anyone):
		return "matches every user or every ServiceAccount, and anyone can forge a marker; name the controller's account"
	case strings.Contains(pattern, ":.*"):
		return fmt.Sprintf("looks like a regular expression; write %q", regexToPattern.Replace(pattern))
	}
	return ""
}

func (k oneKey) validate(path *field.Path) field.ErrorList {
	key, fault := k.compile(), labelFault
	if key.Field == policy.Annotations {
		fault = annotationFault
	}
	switch at := path.Child(key.Field.Singular()); {
	case k.Label != "" && k.Annotation != "":
		return field.ErrorList{field.Forbidden(path, "takes a label or an annotation, not both")}
	case strings.Contains(key.Name, "*"):
		return field.ErrorList{field.Invalid(at, key.Name, "must be one exact key")}
	case key.Name != "" && fault(key.Name) != "":
		return field.ErrorList{field.Invalid(at, key.Name, fault(key.Name))}
	}
	return nil
}

func (k oneKey) compile() policy.Key {
	if k.Label != "" {
		return policy.Key{Field: policy.Labels, Name: k.Label}
	}
	return policy.Key{Field: policy.Annotations, Name: k.Annotation}
}

func (f *file) compileCopiers() (compiled []*policy.Copier) {
	for i, c := range f.Copiers {
		path := fmt.Sprintf("copiers[%d]", i)
		if c.Marker.Label != "" {
			c.Keep.Labels = append(slices.Clone(c.Keep.Labels), c.Marker.Label)
		} else {
			c.Keep.Annotations = append(slices.Clone(c.Keep.Annotations), c.Marker.Annotation)
		}
		compiled = append(compiled, &policy.Copier{
			Name: c.Name, Rule: copierRule(c.Name), Path: path + ".users", Marker: c.Marker.compile(), Unless: c.Unless.compile(), Selector: c.Marker.Label,
			Users: patterns(path+".users", c.Users), Resources: compileResources(c.Resources), Keep: c.Keep.compile(path + ".keep"),
		})
		if c.Preset != "" && c.Unless == (oneKey{}) {
			compiled[i].SharedMarker = sharedMarkers[c.Marker]
		}
	}
	return compiled
}
