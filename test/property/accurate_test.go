package property

import (
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/karmada-guard/karmada-guard/pkg/match"
	"github.com/karmada-guard/karmada-guard/pkg/policy"
	"github.com/karmada-guard/karmada-guard/pkg/translate"
)

func TestAccurateListsAgreeWithOurs(t *testing.T) {
	prefixes := []string{"", "a/", "a.b/", "b.a/", "team.example.com/", "karmada.io/", "a.karmada.io/", "app.kubernetes.io/", "accurate.cybozu.com/", "hnc.x-k8s.io/"}
	var keys []string
	for _, prefix := range prefixes {
		for _, name := range []string{"a", "b", "ab", "a.b", "name", "created-by", "[a]", `a\?`} {
			keys = append(keys, prefix+name)
		}
	}

	var agreed, excused int
	for seed := range 3000 {
		g := newGenerator(seed)
		x := &policy.Exclusions{Keep: policy.KeyPatterns{Labels: g.patterns(keys, 2)}}
		var list []match.Pattern
		for i := range 3 {
			list = append(list, match.Pattern{Text: g.pattern(keys), Source: strings.Repeat("#", i+1) + "."})
		}
		x.Exclude.Labels = match.NewPatterns(list...)
		globs, notes := translate.Accurate(x, policy.Labels)
		require.Equal(t, "*kubernetes.io/*", globs[0])

		for _, key := range keys {
			matchedBy := func(globs []string) bool {
				return slices.ContainsFunc(globs, func(glob string) bool {
					matches, err := path.Match(glob, key)
					require.NoError(t, err)
					return matches
				})
			}
			cause, excluded := x.Excludes(policy.Labels, key)
			switch {
			case !excluded:
				require.False(t, matchedBy(globs[1:]), "seed %d: %q excludes %q, which ours keep", seed, globs, key)
			case matchedBy(globs):
				agreed++
			default:
				excused++
				require.True(t, slices.ContainsFunc(notes, func(note string) bool { return strings.HasPrefix(note, cause+": left out") }),
					"seed %d: %q misses %q without a word: %q", seed, globs, key, notes)
			}
		}
	}
	t.Log(agreed, excused)
	assert.Greater(t, agreed, 5000)
	assert.Greater(t, excused, 5000)
}
