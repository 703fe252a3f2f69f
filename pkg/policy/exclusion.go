package policy

import (
	"fmt"
	"slices"
	"strings"
)

// NeverExcluded are the keys that Kubernetes or a propagator needs on a copy.
var NeverExcluded = builtInPatterns(
	"karmada.io/*",
	"*.karmada.io/*",
	"accurate.cybozu.com/*",
	"app.kubernetes.io/created-by",
	"*hnc.x-k8s.io/*",
	"kubernetes.io/metadata.name",
	"kubernetes.io/service-name",
	"kubernetes.io/service-account.*",
	"endpointslice.kubernetes.io/managed-by",
)

// Exclusions is the list of keys to keep off propagated copies.
type Exclusions struct {
	Action        Action
	Exclude, Keep KeyPatterns
	// FailOpen lets a copy through while the guard is down.
	FailOpen bool
	// FixExisting has serve clean the copies that are stored already.
	FixExisting bool
	// OverridePolicy has Karmada remove the exact keys itself. It is idle unless the site is ControlPlane and the action Strip.
	OverridePolicy bool
}

// KeyPatterns holds patterns for both metadata maps.
type KeyPatterns struct {
	Labels, Annotations Patterns
}

// Empty is true if there are no patterns.
func (k *KeyPatterns) Empty() bool { return len(k.Labels.list)+len(k.Annotations.list) == 0 }

// For returns the patterns of one map.
func (k *KeyPatterns) For(f Field) Patterns {
	if f == Labels {
		return k.Labels
	}
	return k.Annotations
}

// Excludes returns the config entry that excludes a key, if one does.
func (x *Exclusions) Excludes(f Field, key string) (cause string, excluded bool) {
	pattern, found := x.Exclude.For(f).find(key)
	return pattern.Source, found && !x.Keep.For(f).Matches(key) && !NeverExcluded.Matches(key)
}

// appendRemovals adds an edit for each excluded key of a copy, in a fixed order.
func (x *Exclusions) appendRemovals(edits []Edit, copied *Object, manifest int) []Edit {
	for _, field := range Fields {
		first := len(edits)
		for key := range copied.Keys(field) {
			if cause, excluded := x.Excludes(field, key); excluded {
				edits = append(edits, Edit{Manifest: manifest, Field: field, Key: key, Remove: true, Cause: cause})
			}
		}
		slices.SortFunc(edits[first:], func(a, b Edit) int { return strings.Compare(a.Key, b.Key) })
	}
	return edits
}

// judge applies the action to the excluded keys found in holder.
// stored tells whether the previous version of the copy had the key already.
func (x *Exclusions) judge(holder *Object, found []Edit, stored func(Edit) bool) Decision {
	var refused, tolerated []Edit
	for _, e := range found {
		if x.Action == Warn || x.Action == Deny && stored(e) {
			tolerated = append(tolerated, e)
		} else {
			refused = append(refused, e)
		}
	}
	describe := func(e Edit) string {
		return fmt.Sprintf("%s has the excluded %s %s", e.Target(holder), e.Field.Singular(), quoted(e.Key))
	}
	decision := Decision{Warnings: listed(tolerated, describe), Cause: causesOf(found)}
	if len(refused) == 0 {
		return decision
	}
	wayOut := "remove the keys from the source object, or list them in exclusions.keep"
	if x.Action == Strip {
		wayOut = "the guard strips such keys, so try again, and if this repeats, look for a mutating webhook that puts them back"
	}
	decision.Refusal = strings.Join(listed(refused, describe), ", ") + "; " + wayOut
	return decision
}

func causesOf(edits []Edit) string {
	causes := map[string]bool{}
	for _, e := range edits {
		causes[e.Cause] = true
	}
	return Enumerate(sortedKeys(causes))
}
