// Package cel builds expressions for match conditions. All text that goes into one is escaped.
package cel

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"
)

// The constants let an empty list drop out of the expression around it.
const (
	True  = "true"
	False = "false"
)

// MaxLength is the most that CEL's parser accepts.
const MaxLength = 100_000

// Bool returns True or False.
func Bool(value bool) string { return strconv.FormatBool(value) }

// All is the conjunction.
func All(terms ...string) string { return combine(terms, " && ", True, False) }

// Any is the disjunction.
func Any(terms ...string) string { return combine(terms, " || ", False, True) }

func combine(terms []string, operator, neutral, decisive string) string {
	terms = slices.DeleteFunc(slices.Clone(terms), func(term string) bool { return term == neutral })
	switch {
	case slices.Contains(terms, decisive):
		return decisive
	case len(terms) == 0:
		return neutral
	case len(terms) == 1:
		return terms[0]
	}
	return "(" + strings.Join(terms, operator) + ")"
}

// Not is the negation.
func Not(term string) string {
	switch term {
	case True:
		return False
	case False:
		return True
	}
	return "!(" + term + ")"
}

// Let names a value within body. The API server's CEL has no cel.bind.
func Let(name, value, body string) string {
	if body == True || body == False {
		return body
	}
	return fmt.Sprintf("[%s].exists(%s, %s)", value, name, body)
}

// Quote makes a CEL string literal; CEL reads every escape that Go writes.
func Quote(text string) string { return strconv.Quote(text) }

// In is true if the value is one of the texts.
func In(value string, texts []string) string {
	if len(texts) == 0 {
		return False
	}
	quoted := make([]string, len(texts))
	for i, text := range texts {
		quoted[i] = Quote(text)
	}
	return value + " in [" + strings.Join(quoted, ",") + "]"
}

// Set makes a map with the texts as its keys. Unlike a list's, its "in" costs the same at any size.
func Set(texts []string) string {
	entries := make([]string, len(texts))
	for i, text := range texts {
		entries[i] = Quote(text) + ":0"
	}
	return "dyn({" + strings.Join(entries, ",") + "})"
}

// IsMap guards a selection: on anything but a map, it can raise an error.
func IsMap(path string) string { return fmt.Sprintf("has(%s) && type(%s) == map", path, path) }

// HasTrue tests a field that may be absent, or of any type.
func HasTrue(path string) string { return fmt.Sprintf("has(%s) && %s == true", path, path) }

// HasKey tests a map.
func HasKey(container, key string) string { return Quote(key) + " in " + container }

// HasValue tests a map.
func HasValue(container, key, value string) string {
	return All(HasKey(container, key), fmt.Sprintf("%s[%s] == %s", container, Quote(key), Quote(value)))
}

// Regex returns a pattern in which * matches any run of characters as a regular expression, without anchors.
func Regex(pattern string) string { return strings.ReplaceAll(regexp.QuoteMeta(pattern), `\*`, ".*") }

// Matcher is an expression, with a bound on what the API server charges for it.
type Matcher struct {
	Expression string
	// The cost is at most Fixed, plus PerTen for every ten characters of the text.
	Fixed, PerTen int
}

// Match tests the string in variable against the patterns. CEL charges a regular
// expression by its length times the text's, so only patterns that are neither
// exact nor a plain prefix go into one.
func Match(variable string, patterns []string) Matcher {
	var exact, regexes []string
	prefixes := map[int][]string{}
	for _, pattern := range patterns {
		prefix, rest, wild := strings.Cut(pattern, "*")
		switch {
		case !wild:
			exact = append(exact, prefix)
		case rest == "":
			length := utf8.RuneCountInString(prefix)
			prefixes[length] = append(prefixes[length], prefix)
		default:
			regexes = append(regexes, Regex(pattern))
		}
	}

	const perTerm = 10
	m := Matcher{Fixed: len(patterns)}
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
