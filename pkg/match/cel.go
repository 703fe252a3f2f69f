// Package match tests text against patterns: in Go, and in the CEL of a webhook's match conditions.
// All text that goes into an expression is escaped.
package match

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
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
