package match

import (
	"strings"

	"github.com/agnivade/levenshtein"
)

// Closest returns the choice that the text most likely meant, or "" if none is close.
func Closest(text string, choices []string) string {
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
	return best
}
