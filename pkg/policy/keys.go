package policy

import (
	"cmp"
	"slices"

	"github.com/karmada-guard/karmada-guard/pkg/match"
	"github.com/karmada-guard/karmada-guard/pkg/message"
)

// Field is one of the two metadata maps, by its JSON name.
type Field string

// The metadata maps.
const (
	Labels      Field = "labels"
	Annotations Field = "annotations"
)

// Fields lists both maps in the order in which edits are made.
var Fields = [...]Field{Labels, Annotations}

// Singular names one entry of the map.
func (f Field) Singular() string { return string(f[:len(f)-1]) }

// Key is a label's or an annotation's.
type Key struct {
	Field Field
	Name  string
}

func (k Key) String() string { return k.Field.Singular() + " " + message.Quote(k.Name) }

// CompareKeys puts labels first.
func CompareKeys(a, b Key) int {
	return cmp.Or(cmp.Compare(b.Field, a.Field), cmp.Compare(a.Name, b.Name))
}

func sortedKeySet(keys ...[]Key) []Key {
	return slices.Compact(slices.SortedFunc(slices.Values(slices.Concat(keys...)), CompareKeys))
}

// KeyPatterns holds patterns for both metadata maps.
type KeyPatterns struct {
	Labels, Annotations match.Patterns
}

// Empty is true if there are no patterns.
func (k *KeyPatterns) Empty() bool { return k.Labels.Empty() && k.Annotations.Empty() }

// For returns the patterns of one map.
func (k *KeyPatterns) For(f Field) match.Patterns {
	if f == Labels {
		return k.Labels
	}
	return k.Annotations
}

// Declaration holds the keys that a namespace has set for itself, through its controller.
type Declaration struct {
	Labels, Annotations map[string]string
}

// Keys returns one of its maps.
func (d Declaration) Keys(f Field) map[string]string {
	return (&Object{Labels: d.Labels, Annotations: d.Annotations}).Keys(f)
}
