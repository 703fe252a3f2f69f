package rules

import (
	"slices"

	"github.com/karmada-guard/karmada-guard/pkg/match"
	"github.com/karmada-guard/karmada-guard/pkg/policy"
)

// Webhook says when the API server must call the guard for one rule.
type Webhook struct {
	Rule     policy.Rule
	Requests []ResourceRule
	// Condition is empty if it would be too long. Such a webhook is called for every request, and fails open.
	Condition  string
	FailClosed bool
	// SideEffects is true if a call can make the guard write, dry runs aside.
	SideEffects bool
	// Exceptions must all hold too.
	Exceptions []Exception

	skipsUnlocked bool
}

// Webhooks returns those that a request can reach.
func Webhooks(p *policy.Policy) (mutators, validators []Webhook) {
	p = TruncateNames(p)
	return withExceptions(webhooks(p, mutating)), withExceptions(append(webhooks(p, validating), unlockRecord(p)...))
}

func webhooks(p *policy.Policy, phaseOf func(*rule) *phase) (found []Webhook) {
	for _, r := range all {
		phase := phaseOf(r)
		if phase == nil || !Enabled(p, r.name) {
			continue
		}
		add := func(name policy.Rule, condition string, failClosed bool) {
			if len(condition) > match.MaxLength {
				condition, failClosed = "", false
			}
			if condition != match.False {
				found = append(found, Webhook{
					Rule: name, Requests: r.requests(p), Condition: condition, FailClosed: failClosed,
					SideEffects: mayHaveSideEffects(p, r.requests(p), phaseOf), skipsUnlocked: phase.skipsUnlocked,
				})
			}
		}
		add(r.name, phase.condition(p), phase.failClosed != nil && phase.failClosed(p))
		if second := phase.second; second != nil {
			add(r.name+policy.Rule(second.suffix), second.condition(p), second.failClosed)
		}
	}
	return found
}

// mayHaveSideEffects looks at every rule, since a call to any webhook runs them all.
func mayHaveSideEffects(p *policy.Policy, requests []ResourceRule, phaseOf func(*rule) *phase) bool {
	return slices.ContainsFunc(all, func(r *rule) bool {
		return r.hasSideEffects && phaseOf(r) != nil && slices.ContainsFunc(requests, func(m ResourceRule) bool {
			return slices.ContainsFunc(m.Operations, func(operation policy.Operation) bool {
				return r.covers(p, policy.Request{Operation: operation, Resource: m.Resource})
			})
		})
	})
}

// Oversized names the rules whose conditions would be too long.
func Oversized(p *policy.Policy) (names []string) {
	p = TruncateNames(p)
	for _, w := range slices.Concat(webhooks(p, mutating), webhooks(p, validating)) {
		if w.Condition == "" && !slices.Contains(names, string(w.Rule)) {
			names = append(names, string(w.Rule))
		}
	}
	return names
}
