package policy

import (
	"fmt"
	"slices"
	"strings"

	"github.com/karmada-guard/karmada-guard/pkg/internal/cel"
)

// NeverExcluded are the keys that Kubernetes or a propagator needs on a copy.
var NeverExcluded = builtInPatterns(slices.Concat([]string{"karmada.io/*", "*.karmada.io/*"}, accurateKeys, hncKeys, []string{
	"kubernetes.io/metadata.name",
	"kubernetes.io/service-name",
	"kubernetes.io/service-account.*",
	"endpointslice.kubernetes.io/managed-by",
})...)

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
	// Idle is true if the config lists keys, and enables nothing that makes copies.
	Idle bool
	// Conflicts is for an override policy that would break under the guard's own.
	Conflicts Action
}

// IdleWarning is for Exclusions.Idle.
const IdleWarning = "exclusions do nothing on site: Cluster unless accurate or hnc is enabled, or copiers has an entry; Karmada's copies are stripped on the control plane"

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

const (
	// The API server stops an expression at a cost of 1,000,000. Labels and
	// annotations get this much each; the rest is for walking the manifests.
	mapBudget = 400_000
	// keyOverhead is well above the loop's true cost. It also holds a request to
	// 2,000 keys a map, past which a call to the guard is faster than CEL.
	keyOverhead = 200
	// Up to this many exact keys, asking for each is faster than going through the object's.
	fewKeys = 16
)

// keptKeys are spared while a CEL expression holds.
type keptKeys struct {
	while string
	keys  KeyPatterns
}

// holdsKey is true if the object in that variable has a listed key that is neither kept nor
// needed. The request holds as many such objects as the CEL expression count says.
func holdsKey(listed KeyPatterns, object, count string, kept ...keptKeys) string {
	var terms []string
	for _, field := range Fields {
		keys, patterns := object+".metadata."+string(field), listed.For(field).List()
		wild := slices.ContainsFunc(patterns, func(p Pattern) bool { return strings.Contains(p.Text, "*") })
		if !wild && len(patterns) <= fewKeys {
			terms = append(terms, holdsOneOf(keys, field, patterns, kept))
			continue
		}
		exclude, keep, needed := listed.For(field).match("k"), cel.Matcher{Expression: cel.False}, cel.Matcher{Expression: cel.False}
		for _, k := range kept {
			m := k.keys.For(field).match("k")
			keep = cel.Matcher{Expression: cel.Any(keep.Expression, cel.All(k.while, m.Expression)), Fixed: keep.Fixed + m.Fixed, PerTen: keep.PerTen + m.PerTen}
		}
		// The config cannot name a needed key outright, so only a star can reach one.
		if wild {
			needed = NeverExcluded.match("k")
		}

		// Each key gets an equal share of the budget. One that could exceed its
		// share ends the search, and the guard decides.
		cost := fmt.Sprint(keyOverhead + exclude.Fixed + keep.Fixed + needed.Fixed)
		if perTen := exclude.PerTen + keep.PerTen + needed.PerTen; perTen > 0 {
			cost = fmt.Sprintf("(%s + (size(k) / 10 + 2) * %d)", cost, perTen)
		}
		tooCostly := fmt.Sprintf("%s * size(%s) * %s > %d", cost, keys, count, mapBudget)
		excluded := cel.All(exclude.Expression, cel.Not(keep.Expression), cel.Not(needed.Expression))
		terms = append(terms, cel.All(cel.IsMap(keys), fmt.Sprintf("%s.exists(k, %s)", keys, cel.Any(tooCostly, excluded))))
	}
	return cel.All(cel.IsMap(object+".metadata"), cel.Any(terms...))
}

func holdsOneOf(keys string, field Field, exact []Pattern, kept []keptKeys) string {
	var terms []string
	for _, key := range exact {
		held := cel.HasKey(keys, key.Text)
		for _, k := range kept {
			held = cel.All(held, cel.Not(cel.All(k.while, cel.Bool(k.keys.For(field).Matches(key.Text)))))
		}
		terms = append(terms, held)
	}
	return cel.All(cel.IsMap(keys), cel.Any(terms...))
}

func exclusionsFailClosed(p *Policy) bool {
	return !p.Exclusions.FailOpen && p.Exclusions.Action != Warn
}

// stripping makes a rule's mutating phase, which exists only under Strip.
func stripping(condition func(*Policy) string, strip func(*Policy, Request) Decision) *phase {
	return &phase{
		condition:  func(p *Policy) string { return cel.All(cel.Bool(p.Exclusions.Action == Strip), condition(p)) },
		failClosed: exclusionsFailClosed,
		decide: func(p *Policy, r Request) Decision {
			if p.Exclusions.Action != Strip {
				return Decision{}
			}
			return strip(p, r)
		},
	}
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
		decision.Unmutated = true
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
