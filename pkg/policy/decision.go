package policy

import (
	"encoding/json"
	"maps"
	"slices"

	"github.com/karmada-guard/karmada-guard/pkg/message"
)

// Rule names the part of the policy that decided. It is also the name of the rule's webhook.
type Rule string

// Decision is what the policy wants done with one request. The zero value
// admits it unchanged.
type Decision struct {
	Rule  Rule
	Edits []Edit
	// Patch changes what is neither a label nor an annotation.
	Patch []PatchOperation
	// Release is a stored Work whose finalizer must be removed before the request is admitted.
	Release  *Object
	Warnings []string
	// Refusal is empty when the request is admitted.
	Refusal string
	// Cause is the config entry behind a refusal, or behind warnings that come without edits.
	Cause string
	// Unlocked marks a deletion that only an unlock lets through. Rule is then the one that would have stopped it.
	Unlocked bool
	// Unmutated marks a refusal for lack of an edit that mutation should have made.
	Unmutated bool
}

// Acts is false for a decision that admits the request unchanged, and says nothing.
func (d Decision) Acts() bool {
	return len(d.Edits)+len(d.Patch)+len(d.Warnings) > 0 || d.Refusal != ""
}

// PatchOperation is one step of a JSON Patch.
type PatchOperation struct {
	Op    string          `json:"op"`
	Path  string          `json:"path"`
	Value json.RawMessage `json:"value,omitempty"`
}

// NewPatchOperation takes a value of strings, numbers and booleans, which always encodes.
func NewPatchOperation[T any](op, path string, value T) PatchOperation {
	text, _ := json.Marshal(value)
	return PatchOperation{op, path, text}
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
	Origin     Origin
	// Cause is the config entry behind the edit. It is empty for an edit that
	// only keeps a propagator's bookkeeping in step.
	Cause string
}

// Origin is where the value of an edit comes from.
type Origin int

// The origins.
const (
	ConfigValue Origin = iota
	DeclaredValue
	StoredValue
	// DoubtfulValue is a stored one that a controller may have written.
	DoubtfulValue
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
		return "removed " + e.Field.Singular() + " " + message.Quote(e.Key) + " from " + target
	case e.Origin == StoredValue:
		return "kept the stored value of " + Key{Field: e.Field, Name: e.Key}.String() + " on " + target
	case e.Origin == DoubtfulValue:
		return "kept the stored value of " + Key{Field: e.Field, Name: e.Key}.String() + " on " + target + ", and cannot tell whether it was set by hand or inherited earlier; remove it if it was inherited"
	case e.Origin == DeclaredValue:
		return "restored the declared value of " + e.Field.Singular() + " " + message.Quote(e.Key) + " on " + target
	default:
		return "set " + e.Field.Singular() + " " + message.Printable(e.Key) + "=" + message.Printable(e.Value) + " on " + target
	}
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
