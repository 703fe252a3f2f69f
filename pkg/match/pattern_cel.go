package match

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"
)

// Regex returns the pattern as a regular expression, without anchors.
func (p Pattern) Regex() string { return strings.ReplaceAll(regexp.QuoteMeta(p.Text), `\*`, ".*") }

// Matcher is an expression, with a bound on what the API server charges for it.
type Matcher struct {
	Expression string
	// The cost is at most Fixed, plus PerTen for every ten characters of the text.
	Fixed, PerTen int
}

// CEL is Matches for the string in that variable. CEL charges a regular
// expression by its length times the text's, so only patterns that are neither
// exact nor a plain prefix go into one.
func (p Patterns) CEL(variable string) Matcher {
	var exact, regexes []string
	prefixes := map[int][]string{}
	for _, pattern := range p.list {
		prefix, rest, wild := strings.Cut(pattern.Text, "*")
		switch {
		case !wild:
			exact = append(exact, prefix)
		case rest == "":
			length := utf8.RuneCountInString(prefix)
			prefixes[length] = append(prefixes[length], prefix)
		default:
			regexes = append(regexes, pattern.Regex())
		}
	}

	const perTerm = 10
	m := Matcher{Fixed: len(p.list)}
	var terms []string
	if len(exact) > 0 {
		terms = append(terms, In(variable, exact))
	}
	for _, length := range slices.Sorted(maps.Keys(prefixes)) {
		terms = append(terms, fmt.Sprintf("size(%s) >= %d && %s", variable, length, In(fmt.Sprintf("%s.substring(0, %d)", variable, length), prefixes[length])))
		m.PerTen++
	}
	if len(regexes) > 0 {
		regex := "(?s)^(?:" + strings.Join(regexes, "|") + ")$"
		terms = append(terms, fmt.Sprintf("%s.matches(%s)", variable, Quote(regex)))
		m.PerTen += len(regex)/4 + 1
	}
	m.Fixed += perTerm * len(terms)
	m.Expression = Any(terms...)
	return m
}
