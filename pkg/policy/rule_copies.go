package policy

import (
	"fmt"
	"slices"

	"github.com/karmada-guard/karmada-guard/pkg/internal/cel"
)

// rule keeps the excluded keys off the copies of a copier that is built in.
func (c *Copier) rule() *rule {
	return &rule{
		name:         c.Rule,
		requests:     c.writes,
		only:         func(p *Policy, r Request) bool { return c.wrote(p, r) && c.IsCopy(r.Object) },
		mutating:     stripping(c.holdsExcludedKey, c.strip),
		validating:   &phase{condition: c.holdsExcludedKey, decide: c.judge, failClosed: exclusionsFailClosed},
		rights:       c.lookups,
		verifyRights: c.impersonation,
	}
}

func (c *Copier) writes(p *Policy) (requests []Match) {
	for _, resource := range c.settings(p).Resources {
		if c.settings(p).Enabled {
			requests = append(requests, Match{Operations: writes, Resource: resource, Version: "*", Namespaced: true})
		}
	}
	return requests
}

func (c *Copier) lookups(*Policy) []Right {
	return append(may(c.stall != nil, NamespaceResource, "get", "list", "watch"), may(c.stall != nil, c.tree.anchor, "list")...)
}

func (c *Copier) impersonation(p *Policy) []Right { return impersonation(c.settings(p).User) }

func (c *Copier) wrote(p *Policy, r Request) bool {
	return r.User == c.settings(p).User && r.Operation != Delete
}

func (c *Copier) wroteExpression(p *Policy) string {
	return `request.userInfo.?username.orValue("") == ` + cel.Quote(c.settings(p).User)
}

func (c *Copier) holdsExcludedKey(p *Policy) string {
	return cel.All(c.wroteExpression(p), hasKey(c.Marker), holdsKey(p.Exclusions.Exclude, "object", "1", keptKeys{cel.True, p.Exclusions.Keep}))
}

// ExcludedOnCopy returns a removal for each excluded key of a copy, whatever its copier needs.
func (p *Policy) ExcludedOnCopy(copied *Object) []Edit {
	if copied.Terminating {
		return nil
	}
	return p.Exclusions.appendRemovals(nil, copied, Itself)
}

func (c *Copier) removals(p *Policy, r Request) (safe, stalling []Edit, err error) {
	if c.stall != nil {
		return c.stall.split(p, r.Object, r.Operation == Update, r.Live)
	}
	return p.ExcludedOnCopy(r.Object), nil, nil
}

func (c *Copier) strip(p *Policy, r Request) Decision {
	// After an error, validation decides what becomes of the rest.
	safe, _, _ := c.removals(p, r)
	return edited(r.Object, safe)
}

func (c *Copier) judge(p *Policy, r Request) Decision {
	safe, stalling, err := c.removals(p, r)
	if err != nil && exclusionsFailClosed(p) {
		return Decision{Refusal: fmt.Sprintf("%s has excluded keys, and the guard could not list the namespaces below it: %v; try again", r.Object, err)}
	}
	decision := p.Exclusions.judge(r.Object, safe, r.stored)
	decision.Warnings = append(decision.Warnings, listed(stalling, func(e Edit) string { return c.stall.explain(r.Object, e) })...)
	decision.Cause = causesOf(slices.Concat(safe, stalling))
	return decision
}
