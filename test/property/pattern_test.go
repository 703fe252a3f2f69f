package property

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/karmada-guard/karmada-guard/pkg/match"
)

func TestPatternsAgreeWithRegularExpressions(t *testing.T) {
	g := newGenerator(1)
	word := func(letters ...string) string {
		var text string
		for range g.IntN(7) {
			text += pick(g, letters...)
		}
		return text
	}
	for range 2000 {
		var list []match.Pattern
		var regexes []*regexp.Regexp
		for range g.IntN(5) {
			text := word("a", "b", "/", "é", "*", "*")
			list = append(list, match.Pattern{Text: text})
			regexes = append(regexes, regexp.MustCompile("^"+strings.ReplaceAll(text, "*", ".*")+"$"))
		}
		patterns := match.NewPatterns(list...)
		for range 30 {
			text := word("a", "b", "/", "é", "è")
			want := slices.ContainsFunc(regexes, func(r *regexp.Regexp) bool { return r.MatchString(text) })
			require.Equal(t, want, patterns.Matches(text), "%q against %v", text, list)
		}
	}
}
