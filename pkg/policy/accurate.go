package policy

import (
	"cmp"
	"fmt"
	"slices"
)

// What Accurate writes on copies and namespaces.
const (
	// AccurateMarker is the annotation that makes an object a copy.
	AccurateMarker = "accurate.cybozu.com/from"
	// AccurateMode is an annotation: "create" copies once, and "update" keeps the copy current.
	AccurateMode = "accurate.cybozu.com/propagate"
	// AccurateParent is a label on a sub-namespace.
	AccurateParent = "accurate.cybozu.com/parent"
	// AccurateManager is Accurate's field manager.
	AccurateManager = "accurate-controller"
	// AccurateTemplate is a label on an instance of a template.
	AccurateTemplate = "accurate.cybozu.com/template"
	// AccurateType is a label, whose value is "template" on a namespace that can have instances.
	AccurateType = "accurate.cybozu.com/type"
	// SharedField is a value of Object.Applied.
	SharedField = "shared"
)

// SubNamespaceResource is the object, in the parent, from which Accurate makes a sub-namespace.
var SubNamespaceResource = Resource{Group: "accurate.cybozu.com", Name: "subnamespaces"}

// AccurateExclusions keeps the excluded keys off Accurate's copies.
const AccurateExclusions Rule = "accurate-exclusions"

var accurateKeys = []string{"accurate.cybozu.com/*", "app.kubernetes.io/created-by"}

var accurate = Copier{
	Name:     "Accurate",
	Rule:     AccurateExclusions,
	Marker:   Key{Annotations, AccurateMarker},
	Selector: "app.kubernetes.io/created-by=accurate",
	Path:     "accurate.user",
	settings: func(p *Policy) *Propagator { return &p.Accurate },
	optIn:    AccurateMode,
	stall:    &stall{split: (*Policy).SplitByStall, explain: explainAccurateStall},
	tree: &tree{
		parent:      Key{Labels, AccurateParent},
		anchor:      SubNamespaceResource,
		labelBelow:  func(string) string { return AccurateParent },
		declaration: SubNamespaceResource,
		manages:     func(namespace *Object) bool { return namespace.Applied != nil },
		inherited:   (*Policy).inheritedByAccurate,
	},
}

// AccurateSetting names Accurate's own exclusion list for a field.
func AccurateSetting(f Field) string {
	if f == Labels {
		return "propagateLabelKeyExcludes"
	}
	return "propagateAnnotationKeyExcludes"
}

func (o *Object) accurateApplies(f Field, key string) bool {
	if o.Applied == nil {
		return false
	}
	_, found := o.Applied.keys(f)[key]
	return found
}

// SplitByStall separates the excluded keys of an Accurate copy into those that
// can be removed and those that cannot. In update mode Accurate applies a copy
// that differs from its parent's, and ends the pass there. A stripped copy always
// differs, so the levels below it would silently get nothing.
func (p *Policy) SplitByStall(copied *Object, updating bool, live Live) (safe, stalling []Edit, err error) {
	removals := p.ExcludedOnCopy(copied)
	if copied.Annotations[AccurateMode] != "update" {
		return removals, nil, nil
	}
	for _, e := range removals {
		// A key that Accurate no longer applies is a leftover from the copy's creation.
		if updating && copied.Applied != nil && !copied.accurateApplies(e.Field, e.Key) {
			safe = append(safe, e)
		} else {
			stalling = append(stalling, e)
		}
	}
	if len(stalling) == 0 {
		return safe, nil, nil
	}
	for _, label := range []string{AccurateParent, AccurateTemplate} {
		found, known := hasChildren(live, label, copied.Namespace)
		if !known {
			var below []*Object
			below, err = live.Labelled(label, copied.Namespace)
			found = len(below) > 0
		}
		if err != nil || found {
			return safe, stalling, err
		}
	}
	return removals, nil, nil
}

func explainAccurateStall(copied *Object, e Edit) string {
	return fmt.Sprintf("%s keeps the excluded %s %s, or Accurate would stop updating the namespaces below; add it to Accurate's %s, which 'karmada-guard print accurate' writes",
		copied, e.Field.Singular(), quoted(e.Key), AccurateSetting(e.Field))
}

// InheritedByAccurate returns the edits that undo the inheritance of notInherited keys.
func (p *Policy) InheritedByAccurate(namespace *Object, live Live) ([]Edit, error) {
	return p.inheritedByAccurate(namespace, nil, live)
}

func (p *Policy) inheritedByAccurate(namespace, old *Object, live Live) ([]Edit, error) {
	// People set such keys by hand too, and those are not Accurate's doing.
	keys := slices.DeleteFunc(p.notInheritedKeys(namespace), func(e Edit) bool { return !namespace.accurateApplies(e.Field, e.Key) })
	parent := namespace.Labels[AccurateParent]
	if parent == "" || len(keys) == 0 {
		return keepOwnValues(keys, namespace, cmp.Or(old, &Object{})), nil
	}
	own, err := live.SubNamespace(parent, namespace.Name)
	if err != nil {
		return nil, err
	}
	// No value is ever taken from the SubNamespace: a tenant writes it, and Accurate may have refused that key.
	return slices.DeleteFunc(keys, func(e Edit) bool {
		value, declared := own.keys(e.Field)[e.Key]
		return declared && value == namespace.Keys(e.Field)[e.Key]
	}), nil
}

// keepOwnValues is for an instance of a template, which can set a key only by hand.
func keepOwnValues(removals []Edit, instance, old *Object) (edits []Edit) {
	for _, e := range removals {
		stored, wasStored := old.Keys(e.Field)[e.Key]
		unchanged, wasApplied := stored == instance.Keys(e.Field)[e.Key], old.accurateApplies(e.Field, e.Key)
		switch {
		case instance.Applied.keys(e.Field)[e.Key] == SharedField || wasStored && unchanged && !wasApplied:
			continue
		case wasStored && !wasApplied:
			e.Remove, e.Value, e.origin = false, stored, storedValue
		// Accurate takes the field over even where the guard puts the value back.
		case wasStored && !unchanged:
			e.Remove, e.Value, e.origin = false, stored, doubtfulValue
		}
		edits = append(edits, e)
	}
	return edits
}
