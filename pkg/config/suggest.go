package config

import (
	"fmt"
	"strings"

	"github.com/agnivade/levenshtein"
)

// suggest names the choice that the text most likely meant, or else all of them.
func suggest(text string, choices []string) string {
	if len(choices) == 1 {
		return fmt.Sprintf("must be %q", choices[0])
	}
	const tooFar = 3
	best, shortest := "", tooFar
	for _, choice := range choices {
		if len(text) > len(choice)+tooFar {
			continue
		}
		typed, meant := strings.ToLower(text), strings.ToLower(choice)
		if d := levenshtein.ComputeDistance(typed, meant); d < shortest && d < len(typed) {
			best, shortest = choice, d
		}
	}
	if best != "" {
		return fmt.Sprintf("did you mean %q?", best)
	}
	return "expected one of " + strings.Join(choices, ", ")
}
