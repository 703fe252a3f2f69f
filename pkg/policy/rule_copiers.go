package policy

import (
	"fmt"
	"slices"
	"strings"

	"github.com/karmada-guard/karmada-guard/pkg/internal/cel"
)

// CopierExclusions keeps the excluded keys off the copies of the config's own copiers. They share a
// webhook, since the API server converts the object for each one, but each decision counts for its copier.
const CopierExclusions Rule = "copier-exclusions"

var copierExclusions = rule{
	name:       CopierExclusions,
	requests:   copiersWrite,
	only:       func(p *Policy, r Request) bool { return len(p.writers(r)) > 0 },
	mutating:   stripping(copyHoldsExcludedKey, stripCopy),
	validating: &phase{condition: copyHoldsExcludedKey, decide: judgeCopy, failClosed: exclusionsFailClosed},
	verifyRights: func(p *Policy) (rights []Right) {
		for _, c := range p.Copiers {
			for _, user := range c.Users.List() {
				rights = append(rights, impersonation(user.Text)...)
			}
		}
		return rights
	},
}

// maxUser is more than any ServiceAccount's name takes. It keeps the patterns within the cost limit.
const maxUser = 400

func copiersWrite(p *Policy) (requests []Match) {
	for _, c := range p.Copiers {
		for _, resource := range c.Resources {
			if !slices.ContainsFunc(requests, func(m Match) bool { return m.Resource == resource }) {
				requests = append(requests, Match{Operations: writes, Resource: resource, Version: "*"})
			}
		}
	}
	return requests
}

// writers returns the copiers for which the request is a copy. There is seldom more than one.
func (p *Policy) writers(r Request) (found []*Copier) {
	for _, c := range p.Copiers {
		isItsWrite := r.Object != nil && len([]rune(r.User)) <= maxUser && c.Users.Matches(r.User) && slices.Contains(c.Resources, r.Resource)
		if isItsWrite && (c.IsCopy(r.Object) || c.mayShare(r.Object)) {
			found = append(found, c)
		}
	}
	return found
}

func (c *Copier) mayShare(o *Object) bool {
	return c.SharedMarker.Name != "" && o.Has(c.SharedMarker.Field, c.SharedMarker.Name)
}

// addsAnyKey is true, in CEL, unless the stored object has every label and annotation of the new one.
func addsAnyKey() string {
	terms := []string{"oldObject == null"}
	for _, field := range Fields {
		keys := ".metadata.?" + string(field) + ".orValue({})"
		terms = append(terms, cel.Let("keys", "object"+keys, "size(keys) > 1000 || keys.exists(key, !(key in oldObject"+keys+"))"))
	}
	return cel.Any(terms...)
}

// writesCopy is one copier's part of writers, in CEL.
func (c *Copier) writesCopy() string {
	resources := make([]string, len(c.Resources))
	for i, resource := range c.Resources {
		resources[i] = resource.Name + "." + resource.Group
	}
	return cel.All(c.Users.match("user").Expression, cel.In(`request.resource.resource + "." + request.resource.group`, resources),
		cel.Any(cel.All(hasKey(c.Marker), cel.Not(hasKey(c.Unless))), cel.All(hasKey(c.SharedMarker), addsAnyKey())))
}

func hasKey(key Key) string {
	keys := "object.metadata." + string(key.Field)
	return cel.All(cel.Bool(key.Name != ""), cel.IsMap(keys), cel.HasKey(keys, key.Name))
}

func copyHoldsExcludedKey(p *Policy) string {
	var users []Pattern
	var tests []string
	kept := []keptKeys{{cel.True, p.Exclusions.Keep}}
	for i, c := range p.Copiers {
		users, tests = append(users, c.Users.List()...), append(tests, c.writesCopy())
		kept = append(kept, keptKeys{fmt.Sprintf("writers[%d]", i), c.Keep})
	}
	// The users come first, all at once, so that anyone else's write costs one test.
	// They may take half the cost limit, so the object counts twice.
	return cel.Let("user", `request.userInfo.?username.orValue("")`, cel.All(fmt.Sprintf("size(user) <= %d", maxUser), NewPatterns(users...).match("user").Expression,
		cel.Let("writers", "["+strings.Join(tests, ", ")+"]", cel.All("true in writers", holdsKey(p.Exclusions.Exclude, "object", "2", kept...)))))
}

func (p *Policy) excludedForWriters(r Request) (removals []Edit, rule Rule) {
	removals = p.ExcludedOnCopy(r.Object)
	for _, c := range slices.Backward(p.writers(r)) {
		stays := func(e Edit) bool { return c.Keep.For(e.Field).Matches(e.Key) || !c.IsCopy(r.Object) && r.stored(e) }
		removals, rule = slices.DeleteFunc(removals, stays), c.Rule
	}
	return removals, rule
}

func stripCopy(p *Policy, r Request) Decision {
	removals, rule := p.excludedForWriters(r)
	decision := edited(r.Object, removals)
	decision.Rule = rule
	return decision
}

func judgeCopy(p *Policy, r Request) Decision {
	removals, rule := p.excludedForWriters(r)
	decision := p.Exclusions.judge(r.Object, removals, r.stored)
	decision.Rule = rule
	return decision
}
