package rules

import (
	"fmt"
	"slices"
	"strings"

	"github.com/karmada-guard/karmada-guard/pkg/match"
	"github.com/karmada-guard/karmada-guard/pkg/policy"
)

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
	keys  policy.KeyPatterns
}

// holdsKeyCEL is true if the object in that variable has a listed key that is neither kept nor
// needed. The request holds as many such objects as the CEL expression count says.
func holdsKeyCEL(listed policy.KeyPatterns, object, count string, kept ...keptKeys) string {
	var terms []string
	for _, field := range policy.Fields {
		keys, patterns := object+".metadata."+string(field), listed.For(field).List()
		wild := slices.ContainsFunc(patterns, func(p match.Pattern) bool { return strings.Contains(p.Text, "*") })
		if !wild && len(patterns) <= fewKeys {
			terms = append(terms, holdsOneOfCEL(keys, field, patterns, kept))
			continue
		}
		exclude, keep, needed := listed.For(field).CEL("k"), match.Matcher{Expression: match.False}, match.Matcher{Expression: match.False}
		for _, k := range kept {
			m := k.keys.For(field).CEL("k")
			keep = match.Matcher{Expression: match.Any(keep.Expression, match.All(k.while, m.Expression)), Fixed: keep.Fixed + m.Fixed, PerTen: keep.PerTen + m.PerTen}
		}
		// The config cannot name a needed key outright, so only a star can reach one.
		if wild {
			needed = policy.NeverExcluded.CEL("k")
		}

		// Each key gets an equal share of the budget. One that could exceed its
		// share ends the search, and the guard decides.
		cost := fmt.Sprint(keyOverhead + exclude.Fixed + keep.Fixed + needed.Fixed)
		if perTen := exclude.PerTen + keep.PerTen + needed.PerTen; perTen > 0 {
			cost = fmt.Sprintf("(%s + (size(k) / 10 + 2) * %d)", cost, perTen)
		}
		tooCostly := fmt.Sprintf("%s * size(%s) * %s > %d", cost, keys, count, mapBudget)
		excluded := match.All(exclude.Expression, match.Not(keep.Expression), match.Not(needed.Expression))
		terms = append(terms, match.All(match.IsMap(keys), fmt.Sprintf("%s.exists(k, %s)", keys, match.Any(tooCostly, excluded))))
	}
	return match.All(match.IsMap(object+".metadata"), match.Any(terms...))
}

func holdsOneOfCEL(keys string, field policy.Field, exact []match.Pattern, kept []keptKeys) string {
	var terms []string
	for _, key := range exact {
		held := match.HasKey(keys, key.Text)
		for _, k := range kept {
			held = match.All(held, match.Not(match.All(k.while, match.Bool(k.keys.For(field).Matches(key.Text)))))
		}
		terms = append(terms, held)
	}
	return match.All(match.IsMap(keys), match.Any(terms...))
}

func hasKeyCEL(key policy.Key) string {
	keys := "object.metadata." + string(key.Field)
	return match.All(match.Bool(key.Name != ""), match.IsMap(keys), match.HasKey(keys, key.Name))
}
