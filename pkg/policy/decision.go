package policy

import (
	"maps"
	"slices"
)

// Decision is what the policy wants done with one request. The zero value
// admits it unchanged.
type Decision struct {
	Rule     Rule
	Edits    []Edit
	Warnings []string
	// Refusal is empty when the request is admitted.
	Refusal string
	// Cause is the config entry behind a refusal, or behind warnings that come without edits.
	Cause string
	// Unmutated marks a refusal for lack of an edit that mutation should have made.
	Unmutated bool
}

func (d Decision) acts() bool { return len(d.Edits)+len(d.Warnings) > 0 || d.Refusal != "" }

// after adds what an earlier rule has decided. Two rules can want the same edit,
// and a patch that removes a key twice does not apply.
func (d Decision) after(earlier Decision) Decision {
	type place struct {
		manifest int
		key      Key
	}
	d.Edits = distinct(slices.Concat(earlier.Edits, d.Edits), func(e Edit) place { return place{e.Manifest, Key{e.Field, e.Key}} })
	d.Warnings = distinct(slices.Concat(earlier.Warnings, d.Warnings), func(warning string) string { return warning })
	return d
}

// distinct keeps the first item for each key.
func distinct[T any, K comparable](items []T, keyOf func(T) K) []T {
	seen := map[K]bool{}
	return slices.DeleteFunc(items, func(item T) bool {
		repeated := seen[keyOf(item)]
		seen[keyOf(item)] = true
		return repeated
	})
}

// Itself is the Manifest of an Edit to the request's own object.
const Itself = -1

// Edit sets or removes one label or annotation.
type Edit struct {
	// Manifest is an index into a Work's manifests, or Itself.
	Manifest   int
	Field      Field
	Key, Value string
	Remove     bool
	origin     origin
	// Cause is the config entry behind the edit. It is empty for an edit that
	// only keeps a propagator's bookkeeping in step.
	Cause string
}

// origin is where the value of an edit comes from.
type origin int

const (
	configValue origin = iota
	declaredValue
	storedValue
	// doubtfulValue is a stored one that a controller may have written.
	doubtfulValue
)

// Target returns the object that the edit changes: the request's, or one of its manifests.
func (e Edit) Target(holder *Object) *Object {
	if e.Manifest == Itself {
		return holder
	}
	return &holder.Manifests[e.Manifest]
}

// Describe says what the edit does to the request's object. It shows only the
// values that the guard's own config supplies.
func (e Edit) Describe(holder *Object) string {
	switch target := e.Target(holder).String(); {
	case e.Remove:
		return "removed " + e.Field.Singular() + " " + quoted(e.Key) + " from " + target
	case e.origin == storedValue:
		return "kept the stored value of " + Key{e.Field, e.Key}.String() + " on " + target
	case e.origin == doubtfulValue:
		return "kept the stored value of " + Key{e.Field, e.Key}.String() + " on " + target + ", and cannot tell whether it was set by hand or inherited earlier; remove it if it was inherited"
	case e.origin == declaredValue:
		return "restored the declared value of " + e.Field.Singular() + " " + quoted(e.Key) + " on " + target
	default:
		return "set " + e.Field.Singular() + " " + printable(e.Key) + "=" + printable(e.Value) + " on " + target
	}
}

func edited(holder *Object, edits []Edit) Decision {
	return Decision{Edits: edits, Warnings: listed(edits, func(e Edit) string { return e.Describe(holder) })}
}

// Edited returns a copy of the object with the edits made.
func (o *Object) Edited(edits []Edit) *Object {
	result := *o
	result.Manifests = slices.Clone(o.Manifests)
	cloned := map[int]bool{}
	for _, e := range edits {
		target := e.Target(&result)
		if !cloned[e.Manifest] {
			cloned[e.Manifest] = true
			target.Labels, target.Annotations = maps.Collect(maps.All(target.Labels)), maps.Collect(maps.All(target.Annotations))
		}
		if e.Remove {
			delete(target.Keys(e.Field), e.Key)
		} else {
			target.Keys(e.Field)[e.Key] = e.Value
		}
	}
	return &result
}
