package registration

import (
	"fmt"
	"slices"
	"strings"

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

// holdsKey is true if the object in that variable has a listed key that is neither kept nor
// needed. The request holds as many such objects as the CEL expression count says.
func holdsKey(listed, kept policy.KeyPatterns, object, count string) string {
	var terms []string
	for _, field := range policy.Fields {
		keys, patterns := object+".metadata."+string(field), listed.For(field).List()
		wild := slices.ContainsFunc(patterns, func(p policy.Pattern) bool { return strings.Contains(p.Text, "*") })
		if !wild && len(patterns) <= fewKeys {
			terms = append(terms, holdsOneOf(keys, patterns, kept.For(field)))
			continue
		}
		exclude, keep, needed := match("k", listed.For(field)), match("k", kept.For(field)), matcher{expression: never}
		// The config cannot name a needed key outright, so only a star can reach one.
		if wild {
			needed = match("k", policy.NeverExcluded)
		}

		// Each key gets an equal share of the budget. One that could exceed its
		// share ends the search, and the guard decides.
		cost := fmt.Sprint(keyOverhead + exclude.fixed + keep.fixed + needed.fixed)
		if perTen := exclude.perTen + keep.perTen + needed.perTen; perTen > 0 {
			cost = fmt.Sprintf("(%s + (size(k) / 10 + 2) * %d)", cost, perTen)
		}
		tooCostly := fmt.Sprintf("%s * size(%s) * %s > %d", cost, keys, count, mapBudget)
		excluded := allOf(exclude.expression, not(keep.expression), not(needed.expression))
		terms = append(terms, allOf(isMap(keys), fmt.Sprintf("%s.exists(k, %s)", keys, anyOf(tooCostly, excluded))))
	}
	return allOf(isMap(object+".metadata"), anyOf(terms...))
}

func holdsOneOf(keys string, exact []policy.Pattern, kept policy.Patterns) string {
	var terms []string
	for _, key := range exact {
		if !kept.Matches(key.Text) {
			terms = append(terms, hasKey(keys, key.Text))
		}
	}
	return allOf(isMap(keys), anyOf(terms...))
}
