package policy

import (
	"slices"

	"github.com/karmada-guard/karmada-guard/pkg/internal/cel"
)

// Webhook says when the API server must call the guard for one rule.
type Webhook struct {
	Rule     Rule
	Requests []Match
	// Condition is empty if it would be too long. Such a webhook is called for every request, and fails open.
	Condition  string
	FailClosed bool
	// Exceptions must all hold too.
	Exceptions []Exception
}

// Webhooks returns those that a request can reach.
func (p *Policy) Webhooks() (mutators, validators []Webhook) {
	p = p.Fitted()
	return withExceptions(p.webhooks(mutating)), withExceptions(p.webhooks(validating))
}

func (p *Policy) webhooks(phaseOf func(*rule) *phase) (found []Webhook) {
	for _, r := range rules {
		phase := phaseOf(r)
		if phase == nil || !p.Enables(r.name) {
			continue
		}
		add := func(name Rule, condition string, failClosed bool) {
			if len(condition) > cel.MaxLength {
				condition, failClosed = "", false
			}
			if condition != cel.False {
				found = append(found, Webhook{Rule: name, Requests: r.requests(p), Condition: condition, FailClosed: failClosed})
			}
		}
		add(r.name, phase.condition(p), phase.failClosed != nil && phase.failClosed(p))
		if second := phase.second; second != nil {
			add(r.name+Rule(second.suffix), second.condition(p), second.failClosed)
		}
	}
	return found
}

// Oversized names the rules whose conditions would be too long.
func (p *Policy) Oversized() (names []string) {
	p = p.Fitted()
	for _, w := range slices.Concat(p.webhooks(mutating), p.webhooks(validating)) {
		if w.Condition == "" && !slices.Contains(names, string(w.Rule)) {
			names = append(names, string(w.Rule))
		}
	}
	return names
}
