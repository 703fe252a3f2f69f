package rules

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/karmada-guard/karmada-guard/pkg/match"
	"github.com/karmada-guard/karmada-guard/pkg/message"
	"github.com/karmada-guard/karmada-guard/pkg/policy"
)

func exclusionsFailClosed(p *policy.Policy) bool {
	return !p.Exclusions.FailOpen && p.Exclusions.Action != policy.Warn
}

// stripping makes a rule's mutating phase, which exists only under Strip.
func stripping(condition func(*policy.Policy) string, strip func(*policy.Policy, policy.Request) policy.Decision) *phase {
	return &phase{
		condition: func(p *policy.Policy) string {
			return match.All(match.Bool(p.Exclusions.Action == policy.Strip), condition(p))
		},
		failClosed: exclusionsFailClosed,
		decide: func(p *policy.Policy, r policy.Request) policy.Decision {
			if p.Exclusions.Action != policy.Strip {
				return policy.Decision{}
			}
			return strip(p, r)
		},
	}
}

// judgeExcluded applies the action to the excluded keys found in holder.
// stored tells whether the previous version of the copy had the key already.
func judgeExcluded(x *policy.Exclusions, holder *policy.Object, found []policy.Edit, stored func(policy.Edit) bool) policy.Decision {
	var refused, tolerated []policy.Edit
	for _, e := range found {
		if x.Action == policy.Warn || x.Action == policy.Deny && stored(e) {
			tolerated = append(tolerated, e)
		} else {
			refused = append(refused, e)
		}
	}
	describe := func(e policy.Edit) string {
		return fmt.Sprintf("%s has the excluded %s %s", e.Target(holder), e.Field.Singular(), message.Quote(e.Key))
	}
	decision := policy.Decision{Warnings: message.List(tolerated, describe), Cause: causesOf(found)}
	if len(refused) == 0 {
		return decision
	}
	wayOut := "remove the keys from the source object, or list them in exclusions.keep"
	if x.Action == policy.Strip {
		decision.Unmutated = true
		wayOut = "the guard strips such keys, so try again, and if this repeats, look for a mutating webhook that puts them back"
	}
	decision.Refusal = strings.Join(message.List(refused, describe), ", ") + "; " + wayOut
	return decision
}

func causesOf(edits []policy.Edit) string {
	causes := map[string]bool{}
	for _, e := range edits {
		causes[e.Cause] = true
	}
	return message.Enumerate(slices.Sorted(maps.Keys(causes)))
}
