package rules

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/karmada-guard/karmada-guard/pkg/karmada"
	"github.com/karmada-guard/karmada-guard/pkg/message"
	"github.com/karmada-guard/karmada-guard/pkg/policy"
)

// What Accurate writes on copies and namespaces.
const (
	// AccurateMarker is the annotation that makes an object a copy.
	AccurateMarker = "accurate.cybozu.com/from"
	// AccurateMode is an annotation: "create" copies once, and "update" keeps the copy current.
	AccurateMode = "accurate.cybozu.com/propagate"
	// AccurateParent is a label on a sub-namespace.
	AccurateParent = "accurate.cybozu.com/parent"
	// AccurateTemplate is a label on an instance of a template.
	AccurateTemplate = "accurate.cybozu.com/template"
	// AccurateType is a label, whose value is "template" on a namespace that can have instances.
	AccurateType = "accurate.cybozu.com/type"
)

// AccurateExclusions keeps the excluded keys off Accurate's copies.
const AccurateExclusions policy.Rule = "accurate-exclusions"

// Accurate is its row in the table of copiers. The config adds the users and the resources.
var Accurate = policy.Copier{
	Name:     "Accurate",
	Rule:     AccurateExclusions,
	Path:     "accurate.user",
	Marker:   policy.Key{Field: policy.Annotations, Name: AccurateMarker},
	Selector: "app.kubernetes.io/created-by=accurate",
	OptIn:    AccurateMode,
	Tree: &policy.Tree{
		Parent:      policy.Key{Field: policy.Labels, Name: AccurateParent},
		Anchor:      karmada.SubNamespaces,
		LabelBelow:  func(string) string { return AccurateParent },
		Declaration: karmada.SubNamespaces,
		Manages:     func(namespace *policy.Object) bool { return namespace.Applied != nil },
		Inherited:   inheritedByAccurate,
	},
}

var accurateExclusions = copierRule{
	name:           AccurateExclusions,
	splitRemovable: SplitRemovable,
	explainKept:    explainKeptForAccurate,
	rights: func(*policy.Policy) []Right {
		return append(May(karmada.Namespaces, "get", "list", "watch"), May(karmada.SubNamespaces, "list")...)
	},
}

// AccurateSetting names Accurate's own exclusion list for a field.
func AccurateSetting(f policy.Field) string {
	if f == policy.Labels {
		return "propagateLabelKeyExcludes"
	}
	return "propagateAnnotationKeyExcludes"
}

func accurateApplies(o *policy.Object, f policy.Field, key string) bool {
	if o.Applied == nil {
		return false
	}
	_, found := o.Applied.Keys(f)[key]
	return found
}

// SplitRemovable separates the excluded keys of an Accurate copy into those that
// can be removed and those that cannot. In update mode Accurate applies a copy
// that differs from its parent's, and ends the pass there. A stripped copy always
// differs, so the levels below it would silently get nothing.
func SplitRemovable(r policy.Request, removals []policy.Edit) (removable, kept []policy.Edit, err error) {
	copied, lookups := r.Object, r.Lookups
	if copied.Annotations[AccurateMode] != "update" {
		return removals, nil, nil
	}
	for _, e := range removals {
		// A key that Accurate no longer applies is a leftover from the copy's creation.
		if r.Operation == policy.Update && copied.Applied != nil && !accurateApplies(copied, e.Field, e.Key) {
			removable = append(removable, e)
		} else {
			kept = append(kept, e)
		}
	}
	if len(kept) == 0 {
		return removable, nil, nil
	}
	for _, label := range []string{AccurateParent, AccurateTemplate} {
		found, known := lookups.HasChildren(label, copied.Namespace)
		if !known {
			var below []*policy.Object
			below, err = lookups.Labelled(label, copied.Namespace)
			found = len(below) > 0
		}
		if err != nil || found {
			return removable, kept, err
		}
	}
	return removals, nil, nil
}

func explainKeptForAccurate(copied *policy.Object, e policy.Edit) string {
	return fmt.Sprintf("%s keeps the excluded %s %s, or Accurate would stop updating the namespaces below; add it to Accurate's %s, which 'karmada-guard print accurate' writes",
		copied, e.Field.Singular(), message.Quote(e.Key), AccurateSetting(e.Field))
}

func inheritedByAccurate(p *policy.Policy, namespace, old *policy.Object, lookups policy.Lookups) ([]policy.Edit, error) {
	// People set such keys by hand too, and those are not Accurate's doing.
	keys := slices.DeleteFunc(notInheritedKeys(p, namespace), func(e policy.Edit) bool { return !accurateApplies(namespace, e.Field, e.Key) })
	parent := namespace.Labels[AccurateParent]
	if parent == "" || len(keys) == 0 {
		return keepOwnValues(keys, namespace, cmp.Or(old, &policy.Object{})), nil
	}
	own, err := lookups.SubNamespace(parent, namespace.Name)
	if err != nil {
		return nil, err
	}
	// No value is ever taken from the SubNamespace: a tenant writes it, and Accurate may have refused that key.
	return slices.DeleteFunc(keys, func(e policy.Edit) bool {
		value, declared := own.Keys(e.Field)[e.Key]
		return declared && value == namespace.Keys(e.Field)[e.Key]
	}), nil
}

// keepOwnValues is for an instance of a template, which can set a key only by hand.
func keepOwnValues(removals []policy.Edit, instance, old *policy.Object) (edits []policy.Edit) {
	for _, e := range removals {
		stored, wasStored := old.Keys(e.Field)[e.Key]
		unchanged, wasApplied := stored == instance.Keys(e.Field)[e.Key], accurateApplies(old, e.Field, e.Key)
		switch {
		case instance.Applied.Keys(e.Field)[e.Key] == policy.SharedField || wasStored && unchanged && !wasApplied:
			continue
		case wasStored && !wasApplied:
			e.Remove, e.Value, e.Origin = false, stored, policy.StoredValue
		// Accurate takes the field over even where the guard puts the value back.
		case wasStored && !unchanged:
			e.Remove, e.Value, e.Origin = false, stored, policy.DoubtfulValue
		}
		edits = append(edits, e)
	}
	return edits
}
