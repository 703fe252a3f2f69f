package property

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/karmada-guard/karmada-guard/pkg/karmada"
	"github.com/karmada-guard/karmada-guard/pkg/match"
	"github.com/karmada-guard/karmada-guard/pkg/policy"
	"github.com/karmada-guard/karmada-guard/pkg/rules"
)

var toPointer = strings.NewReplacer("~", "~0", "/", "~1")

func (g generator) listOf(element func() loose) []any {
	list := []any{}
	for range g.IntN(3) {
		list = append(list, element())
	}
	return list
}

func (g generator) overridePolicy(kind string) loose {
	path := func() string {
		parent := pick(g, "/metadata/labels/", "/metadata/labels/", "/metadata/annotations/", "/spec/template/metadata/labels/", "/metadata/")
		return parent + toPointer.Replace(pick(g, keyPool...))
	}
	overriders := func() loose {
		all := loose{}
		g.sometimes(2, all, "plaintext", g.listOf(func() loose { return loose{"operator": pick(g, "add", "remove", "replace"), "path": path()} }))
		g.sometimes(6, all, "fieldOverrider", g.listOf(func() loose { return loose{"fieldPath": path()} }))
		g.sometimes(6, all, "imageOverrider", g.listOf(func() loose { return pick(g, loose{}, loose{"predicate": loose{"path": path()}}) }))
		g.sometimes(3, all, "labelsOverrider", []any{loose{"operator": pick(g, "add", "remove", "replace"), "value": loose{pick(g, keyPool...): ""}}})
		return all
	}
	spec := loose{}
	g.sometimes(2, spec, "resourceSelectors", g.listOf(func() loose {
		selector, labels := loose{}, loose{}
		g.sometimes(2, labels, "matchLabels", loose{pick(g, keyPool...): "a"})
		g.sometimes(2, labels, "matchExpressions", listOf("key", []string{pick(g, keyPool...)}))
		g.sometimes(2, selector, "labelSelector", labels)
		g.sometimes(3, selector, "name", pick(g, "web", ""))
		return selector
	}))
	g.sometimes(2, spec, "overrideRules", g.listOf(func() loose {
		return pick(g, loose{}, loose{"overriders": overriders()}, loose{"overriders": overriders()})
	}))
	g.sometimes(3, spec, "overriders", overriders())
	object := loose{"kind": kind, "metadata": loose{"name": pick(g, "a", "karmada-guard", "karmada-guar", "team")}}
	if !g.oneIn(20) {
		object["spec"] = spec
	}
	return object
}

func conflictPolicy(exclude, keep policy.KeyPatterns) *policy.Policy {
	return &policy.Policy{
		Site:       policy.SiteControlPlane,
		Exclusions: policy.Exclusions{Action: policy.Strip, OverridePolicy: true, Conflicts: policy.Deny, Exclude: exclude, Keep: keep},
	}
}

func TestTheAdmissionPolicyRefusesWhatCheckDoes(t *testing.T) {
	outcomes := map[bool]int{}
	for seed := range 40 {
		g := newGenerator(seed)
		p := conflictPolicy(
			policy.KeyPatterns{Labels: g.patterns(keyPool, 40), Annotations: g.patterns(keyPool, 40)},
			policy.KeyPatterns{Labels: g.patterns(keyPool, 1)})
		hooks := compileConflicts(t, p)
		for range 150 {
			r := request{operation: policy.Create, resource: karmada.OverridePolicies, object: g.overridePolicy("OverridePolicy")}
			if g.oneIn(2) {
				r.resource, r.object = karmada.ClusterOverridePolicies, g.overridePolicy("ClusterOverridePolicy")
			}
			if g.oneIn(3) {
				r.operation, r.old = policy.Update, g.overridePolicy(r.object["kind"].(string))
			}
			contests := rules.Validate(p, r.decoded(t, policy.State{})).Refusal != ""
			require.Equal(t, contests, len(hooks.called(t, r)) > 0, "seed %d: %s", seed, r.review())
			outcomes[contests]++
		}
	}
	assert.Greater(t, outcomes[true], 200)
	assert.Greater(t, outcomes[false], 200)
}

func TestTheAdmissionPolicyStaysWithinItsLimits(t *testing.T) {
	// 2,000 are as many keys, and as much text, as a config may have.
	for keyCount, overriderCount := range map[int]int{2000: 5, 30: 1000} {
		var keys []match.Pattern
		for i := range keyCount {
			keys = append(keys, match.Pattern{Text: fmt.Sprintf("team%04d.example.com/key", i)})
		}
		hooks := compileConflicts(t, conflictPolicy(policy.KeyPatterns{Labels: match.NewPatterns(keys...)}, policy.KeyPatterns{}))
		harmless := slices.Repeat([]any{loose{"operator": "remove", "path": "/metadata/labels/some.example.com~1other-key"}}, overriderCount)
		lastKey := loose{"operator": "remove", "path": "/metadata/labels/" + toPointer.Replace(keys[keyCount-1].Text)}
		for isRefused, overriders := range map[bool][]any{false: harmless, true: append(slices.Clone(harmless), lastKey)} {
			spec := loose{"overrideRules": []any{loose{"overriders": loose{"plaintext": overriders}}}}
			r := request{operation: policy.Create, resource: karmada.OverridePolicies, object: loose{"metadata": loose{"name": "a"}, "spec": spec}}
			assert.Equal(t, isRefused, len(hooks.called(t, r)) > 0, "%d keys", keyCount)
		}
	}
}
