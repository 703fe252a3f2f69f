package policy

import (
	"slices"
	"strings"

	"github.com/karmada-guard/karmada-guard/pkg/match"
)

const (
	// StrippedAnnotation marks a manifest from which the webhook had to remove a key. It is on the manifest,
	// and not on its Work, so that it goes with the first rendering that needs no guard.
	StrippedAnnotation = "karmada-guard.io/stripped"
	// TakeoverLabel is on a Work while its excluded keys have empty values, which replace those of a member's own object.
	TakeoverLabel = "karmada-guard.io/takeover"
)

// NeverExcluded are the keys that Kubernetes, a propagator or the guard needs on a copy.
var NeverExcluded = match.BuiltIn(
	"karmada.io/*",
	"*.karmada.io/*",
	"accurate.cybozu.com/*",
	"app.kubernetes.io/created-by",
	"*hnc.x-k8s.io/*",
	"kubernetes.io/metadata.name",
	"kubernetes.io/service-name",
	"kubernetes.io/service-account.*",
	"endpointslice.kubernetes.io/managed-by",
	StrippedAnnotation,
)

// Exclusions is the list of keys to keep off propagated copies.
type Exclusions struct {
	Action        Action
	Exclude, Keep KeyPatterns
	// FailOpen lets a copy through while the guard is down.
	FailOpen bool
	// FixExisting has serve clean the copies that are stored already.
	FixExisting bool
	// OverridePolicy has Karmada remove the exact keys itself. It is idle unless the site is SiteControlPlane and the action Strip.
	OverridePolicy bool
	// Idle is true if the config lists keys, and enables nothing that makes copies.
	Idle bool
	// Conflicts is for an override policy that would break under the guard's own.
	Conflicts Action
}

// IdleWarning is for Exclusions.Idle.
const IdleWarning = "exclusions do nothing on site: Cluster unless accurate or hnc is enabled, or copiers has an entry; Karmada's copies are stripped on the control plane"

// Excludes returns the config entry that excludes a key, if one does.
func (x *Exclusions) Excludes(f Field, key string) (cause string, excluded bool) {
	pattern, found := x.Exclude.For(f).Find(key)
	return pattern.Source, found && !x.Keep.For(f).Matches(key) && !NeverExcluded.Matches(key)
}

// ExactKeys returns the excluded keys that the list names outright, labels first.
func (x *Exclusions) ExactKeys() []Key {
	var keys []Key
	for _, field := range Fields {
		for _, pattern := range x.Exclude.For(field).List() {
			if _, excluded := x.Excludes(field, pattern.Text); excluded && !strings.Contains(pattern.Text, "*") {
				keys = append(keys, Key{Field: field, Name: pattern.Text})
			}
		}
	}
	return sortedKeySet(keys)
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

// ExcludedOnCopy returns a removal for each excluded key of a copy, whatever its copier needs.
func (p *Policy) ExcludedOnCopy(copied *Object) []Edit {
	if copied.Terminating {
		return nil
	}
	return p.Exclusions.appendRemovals(nil, copied, Itself)
}

// ExcludedKeys returns a removal for each excluded key that the Work would deliver, the EmptiedKeys aside.
func (p *Policy) ExcludedKeys(work *Object) []Edit {
	return slices.DeleteFunc(p.removalsFrom(work), func(e Edit) bool { return isEmptied(work, e) })
}

// EmptiedKeys returns a removal for each key that the guard has given an empty value, for a takeover.
func (p *Policy) EmptiedKeys(work *Object) []Edit {
	return slices.DeleteFunc(p.removalsFrom(work), func(e Edit) bool { return !isEmptied(work, e) })
}

func isEmptied(work *Object, e Edit) bool {
	return work.Has(Labels, TakeoverLabel) && e.Target(work).Keys(e.Field)[e.Key] == ""
}

func (p *Policy) removalsFrom(work *Object) []Edit {
	if work.Terminating || !work.Outbound() {
		return nil
	}
	// Room for the usual Work: two keys, the mark, and the two lists that name them.
	edits := make([]Edit, 0, 5)
	for i := range work.Manifests {
		edits = p.Exclusions.appendRemovals(edits, &work.Manifests[i], i)
	}
	return edits
}

// WhileDown says what becomes of a key that only the guard removes.
func (x *Exclusions) WhileDown() string {
	if x.FailOpen {
		return "while the guard is down, such a key reaches the members"
	}
	return "while the guard is down, an object with such a key is not delivered, and cannot be moved"
}
