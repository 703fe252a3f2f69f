package property

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/karmada-guard/karmada-guard/pkg/decode"
	"github.com/karmada-guard/karmada-guard/pkg/policy"
)

func acts(d policy.Decision) bool { return len(d.Edits) > 0 || len(d.Warnings) > 0 || d.Refusal != "" }

func (r request) decoded(t *testing.T) policy.Request {
	t.Helper()
	review, err := decode.AdmissionReview(r.review())
	require.NoError(t, err)
	return review.Request
}

// namesNeededKey is true for a policy that no config can state.
func namesNeededKey(p *policy.Policy) bool {
	return slices.ContainsFunc(slices.Concat(p.Exclusions.Exclude.Labels.List(), p.Exclusions.Exclude.Annotations.List()),
		func(pattern policy.Pattern) bool { return policy.NeverExcluded.Matches(pattern.Text) })
}

// On small objects the conditions are exact, so this also shows that they send nothing idle.
func TestConditionsCallTheGuardWhenThePolicyActs(t *testing.T) {
	calls := map[string]int{}
	for seed := range 200 {
		g := newGenerator(seed)
		p := g.policy()
		mutating, validating := compile(t, p)
		for range 100 {
			r := g.request(p)
			for phase, check := range map[string]struct {
				hooks    webhooks
				decision policy.Decision
			}{
				"mutating":   {mutating, p.Mutate(r.decoded(t))},
				"validating": {validating, p.Validate(r.decoded(t))},
			} {
				called := check.hooks.called(t, r)
				if acts(check.decision) {
					require.NotEmpty(t, called, "seed %d: %s skipped %s\n%+v", seed, phase, r.review(), check.decision)
					calls[phase+" "+called[0]]++
				} else if !namesNeededKey(p) {
					require.Empty(t, called, "seed %d: %s called for nothing: %s", seed, phase, r.review())
				}
			}
		}
	}
	t.Log(calls)
	assert.Len(t, calls, 5, "every webhook must be exercised")
	for hook, count := range calls {
		assert.Greater(t, count, 100, hook)
	}
}

func TestConditionsStayWithinTheCostLimit(t *testing.T) {
	const excluded = "team7.example.com/owner"
	for style, pattern := range map[string]func(i int) string{
		"exact":    func(i int) string { return fmt.Sprintf("team%d.example.com/owner", i) },
		"prefixes": func(i int) string { return fmt.Sprintf("team%d.%sexample.com/*", i, strings.Repeat("a", i/20)) },
		"regexes":  func(i int) string { return fmt.Sprintf("*team%d.*.com/own*", i) },
		"too long": func(i int) string { return fmt.Sprintf("*team%d.%s*", i, strings.Repeat("a.", 50*min(1, i/10))) },
	} {
		t.Run(style, func(t *testing.T) {
			var list []policy.Pattern
			for i := range 500 {
				list = append(list, policy.Pattern{Text: pattern(i), Source: "generated"})
			}
			both := policy.NewPatterns(list...)
			p := &policy.Policy{Exclusions: policy.Exclusions{Action: policy.Strip, Exclude: policy.KeyPatterns{Labels: both, Annotations: both}}}
			if style != "too long" {
				// 1,000 patterns on one map are dearer than 500 on each.
				for i := range 500 {
					list = append(list, policy.Pattern{Text: pattern(i + 500), Source: "generated"})
				}
				p.Exclusions.Exclude = policy.KeyPatterns{Labels: policy.NewPatterns(list...), Annotations: policy.NewPatterns(list[:100]...)}
			}
			hooks, _ := compile(t, p)

			for _, size := range []struct{ manifests, keys, keyLength int }{
				{1, 1, 1}, {1, 10, 40}, {1, 20, 1}, {1, 60, 20}, {1, 150, 1}, {1, 300, 1}, {1, 500, 60}, {1, 5000, 1}, {1, 1, 300_000},
				{10, 30, 1}, {250, 1, 1}, {250, 0, 0}, {5000, 0, 0}, {5000, 3, 1},
			} {
				clean := request{operation: policy.Create, resource: policy.WorkResource, object: largeWork(size.manifests, size.keys, size.keyLength, "app")}
				if called := hooks.called(t, clean); style != "too long" && size.manifests == 1 && size.keys <= 1 && size.keyLength <= 1 {
					assert.Empty(t, called, "a small clean Work needs no call")
				}
				dirty := request{operation: policy.Create, resource: policy.WorkResource, object: largeWork(size.manifests, size.keys, size.keyLength, excluded)}
				require.True(t, acts(p.Mutate(dirty.decoded(t))))
				assert.NotEmpty(t, hooks.called(t, dirty), "%+v", size)
			}
		})
	}
}

func TestConditionsSurviveAHugeNamespaceName(t *testing.T) {
	p := &policy.Policy{Namespaces: policy.Namespaces{Install: policy.NewPatterns(policy.Pattern{Text: "*" + strings.Repeat("a", 60) + "*"})}}
	hooks, _ := compile(t, p)
	r := request{operation: policy.Create, resource: policy.NamespaceResource, object: loose{"metadata": loose{"name": strings.Repeat("a", 2<<20)}}}
	assert.NotEmpty(t, hooks.called(t, r))
}
