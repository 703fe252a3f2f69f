package config

import (
	"fmt"
	"strings"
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
		if d := editDistance(typed, meant); d < shortest && d < len(typed) {
			best, shortest = choice, d
		}
	}
	if best != "" {
		return fmt.Sprintf("did you mean %q?", best)
	}
	return "expected one of " + strings.Join(choices, ", ")
}

func editDistance(a, b string) int {
	row := make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := range len(a) {
		diagonal := row[0]
		row[0] = i + 1
		for j := range len(b) {
			if a[i] != b[j] {
				diagonal++
			}
			diagonal, row[j+1] = row[j+1], min(diagonal, row[j]+1, row[j+1]+1)
		}
	}
	return row[len(b)]
}
