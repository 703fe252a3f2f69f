// Package translate writes the exclusion list as other controllers' own settings.
// What it cannot express, it says in a note.
package translate

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/karmada-guard/karmada-guard/pkg/match"
	"github.com/karmada-guard/karmada-guard/pkg/policy"
)

// accurateDefault is the entry in Accurate's chart, which any list of ours replaces.
// Without it, kubectl's last-applied annotation would be copied.
const accurateDefault = "*kubernetes.io/*"

// Accurate returns one of Accurate's exclusion lists, in path.Match syntax.
func Accurate(x *policy.Exclusions, field policy.Field) (globs, notes []string) {
	globs = []string{accurateDefault}
	for _, kept := range x.Keep.For(field).List() {
		if overlaps(accurateDefault, kept.Text) {
			notes = append(notes, fmt.Sprintf("%s: %q overlaps Accurate's default %q, so Accurate may not copy it", kept.Source, kept.Text, accurateDefault))
		}
	}
	spared := slices.Concat(x.Keep.For(field).List(), policy.NeverExcluded.List())
	for _, pattern := range x.Exclude.For(field).List() {
		for _, form := range forms(pattern.Text) {
			clash := slices.IndexFunc(spared, func(kept match.Pattern) bool { return overlaps(form, kept.Text) })
			covered, _ := path.Match(accurateDefault, form)
			switch glob := globEscaper.Replace(form); {
			case clash < 0 && !slices.Contains(globs, glob):
				globs = append(globs, glob)
			case clash >= 0 && !covered && strings.Contains(form, "*"):
				notes = append(notes, fmt.Sprintf("%s: left out %q, which would also exclude %q; Accurate's lists have no exceptions, so name those keys more narrowly",
					pattern.Source, form, spared[clash].Text))
			}
		}
	}
	return globs, notes
}

var globEscaper = strings.NewReplacer(`\`, `\\`, "[", `\[`, "?", `\?`)

// forms rewrites a pattern for stars that do not cross a slash. A key has at most one.
func forms(pattern string) []string {
	all := []string{pattern}
	if strings.Contains(pattern, "/") {
		return all
	}
	for i, c := range []byte(pattern) {
		if c == '*' {
			all = append(all, pattern[:i]+"*/*"+pattern[i+1:])
		}
	}
	return all
}

// overlaps reports whether some key matches both a form and one of our patterns.
func overlaps(form, pattern string) bool {
	return slices.ContainsFunc(forms(pattern), func(other string) bool {
		return slices.EqualFunc(strings.Split(form, "/"), strings.Split(other, "/"), partsOverlap)
	})
}

func partsOverlap(a, b string) bool {
	aHead, _, aWild := strings.Cut(a, "*")
	bHead, _, bWild := strings.Cut(b, "*")
	if !aWild || !bWild {
		if aWild {
			a, b = b, a
		}
		return match.NewPatterns(match.Pattern{Text: b}).Matches(a)
	}
	// With a star on each side, each can swallow the other's middle.
	aTail, bTail := a[strings.LastIndex(a, "*")+1:], b[strings.LastIndex(b, "*")+1:]
	return (strings.HasPrefix(aHead, bHead) || strings.HasPrefix(bHead, aHead)) &&
		(strings.HasSuffix(aTail, bTail) || strings.HasSuffix(bTail, aTail))
}
