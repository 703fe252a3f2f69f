package rules

import (
	"cmp"
	"slices"

	"github.com/karmada-guard/karmada-guard/pkg/message"
	"github.com/karmada-guard/karmada-guard/pkg/policy"
)

// merged adds what an earlier rule has decided. Two rules can want the same edit,
// and a patch that removes a key twice does not apply.
func merged(earlier, d policy.Decision) policy.Decision {
	type place struct {
		manifest int
		key      policy.Key
	}
	d.Edits = distinct(slices.Concat(earlier.Edits, d.Edits), func(e policy.Edit) place { return place{e.Manifest, policy.Key{Field: e.Field, Name: e.Key}} })
	d.Warnings = distinct(slices.Concat(earlier.Warnings, d.Warnings), func(warning string) string { return warning })
	d.Patch, d.Release = slices.Concat(earlier.Patch, d.Patch), cmp.Or(d.Release, earlier.Release)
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

func edited(holder *policy.Object, edits []policy.Edit) policy.Decision {
	return policy.Decision{Edits: edits, Warnings: message.List(edits, func(e policy.Edit) string { return e.Describe(holder) })}
}
