package registration

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/karmada-guard/karmada-guard/pkg/policy"
)

// The constants let an empty list drop out of the expression around it.
const (
	always = "true"
	never  = "false"
)

func constant(value bool) string { return strconv.FormatBool(value) }

func allOf(terms ...string) string { return combine(terms, " && ", always, never) }
func anyOf(terms ...string) string { return combine(terms, " || ", never, always) }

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

func not(term string) string {
	switch term {
	case always:
		return never
	case never:
		return always
	}
	return "!(" + term + ")"
}

// let names a value within body. The API server's CEL has no cel.bind.
func let(name, value, body string) string {
	if body == always || body == never {
		return body
	}
	return fmt.Sprintf("[%s].exists(%s, %s)", value, name, body)
}

// quote makes a CEL string literal; CEL reads every escape that Go writes.
func quote(text string) string { return strconv.Quote(text) }

func quoteList(texts []string) string {
	quoted := make([]string, len(texts))
	for i, text := range texts {
		quoted[i] = quote(text)
	}
	return "[" + strings.Join(quoted, ",") + "]"
}

// isMap guards a selection: on anything but a map, it can raise an error.
func isMap(path string) string { return fmt.Sprintf("has(%s) && type(%s) == map", path, path) }

func hasKey(container, key string) string { return quote(key) + " in " + container }

func hasValue(container, key, value string) string {
	return allOf(hasKey(container, key), fmt.Sprintf("%s[%s] == %s", container, quote(key), quote(value)))
}

// matcher is an expression, with a bound on what the API server charges for it.
type matcher struct {
	expression string
	// The cost is at most fixed, plus perTen for every ten characters of the text.
	fixed, perTen int
}

// match tests the string in variable against the patterns. CEL charges a regular
// expression by its length times the text's, so only patterns that are neither
// exact nor a plain prefix go into one.
func match(variable string, patterns policy.Patterns) matcher {
	var exact, regexes []string
	prefixes := map[int][]string{}
	for _, pattern := range patterns.List() {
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
	m := matcher{fixed: len(patterns.List())}
	var terms []string
	if len(exact) > 0 {
		terms = append(terms, variable+" in "+quoteList(exact))
	}
	for _, length := range slices.Sorted(maps.Keys(prefixes)) {
		terms = append(terms, fmt.Sprintf("size(%[1]s) >= %[2]d && %[1]s.substring(0, %[2]d) in %[3]s", variable, length, quoteList(prefixes[length])))
		m.perTen++
	}
	if len(regexes) > 0 {
		regex := "(?s)^(?:" + strings.Join(regexes, "|") + ")$"
		terms = append(terms, fmt.Sprintf("%s.matches(%s)", variable, quote(regex)))
		m.perTen += len(regex)/4 + 1
	}
	m.fixed += perTerm * len(terms)
	m.expression = anyOf(terms...)
	return m
}
