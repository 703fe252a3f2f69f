package config

import (
	"fmt"
	"strings"

	"github.com/karmada-guard/karmada-guard/pkg/match"
)

// suggest names the choice that the text most likely meant, or else all of them.
func suggest(text string, choices []string) string {
	if len(choices) == 1 {
		return fmt.Sprintf("must be %q", choices[0])
	}
	if best := match.Closest(text, choices); best != "" {
		return fmt.Sprintf("did you mean %q?", best)
	}
	return "expected one of " + strings.Join(choices, ", ")
}
