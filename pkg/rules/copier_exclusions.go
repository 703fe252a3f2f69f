package rules

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/karmada-guard/karmada-guard/pkg/karmada"
	"github.com/karmada-guard/karmada-guard/pkg/match"
	"github.com/karmada-guard/karmada-guard/pkg/message"
	"github.com/karmada-guard/karmada-guard/pkg/policy"
)

// CopierExclusions keeps the excluded keys off the copies of the config's own copiers. They share a
// webhook, since the API server converts the object for each one, but each decision counts for its copier.
const CopierExclusions policy.Rule = "copier-exclusions"

var copierExclusions = copierRule{name: CopierExclusions}

// copierRule keeps the excluded keys off the copies of some of the copiers.
type copierRule struct {
	name policy.Rule
	// The rest is for a copier that stops working if it finds certain keys removed.
	// splitRemovable sets those aside, explainKept warns of one, and rights are for their lookups.
	splitRemovable func(r policy.Request, excluded []policy.Edit) (removable, kept []policy.Edit, err error)
	explainKept    func(copied *policy.Object, e policy.Edit) string
	rights         func(*policy.Policy) []Right
}

func (cr copierRule) rule() *rule {
	return &rule{
		name:       cr.name,
		requests:   cr.requests,
		only:       func(p *policy.Policy, r policy.Request) bool { return len(cr.writers(p, r)) > 0 },
		mutating:   stripping(cr.holdsExcludedKeyCEL, cr.strip),
		validating: &phase{condition: cr.holdsExcludedKeyCEL, decide: cr.judge, failClosed: exclusionsFailClosed},
		rights:     cr.rights,
	}
}

// RuleOf returns the rule whose webhooks a copier's writes reach. The controller of a tree has its own.
func RuleOf(c *policy.Copier) policy.Rule {
	if c.Tree != nil {
		return c.Rule
	}
	return CopierExclusions
}

func (cr copierRule) copiers(p *policy.Policy) (covered []*policy.Copier) {
	for _, c := range p.Copiers {
		if RuleOf(c) == cr.name {
			covered = append(covered, c)
		}
	}
	return covered
}

func (cr copierRule) requests(p *policy.Policy) (requests []ResourceRule) {
	for _, c := range cr.copiers(p) {
		for _, resource := range c.Resources {
			requests = append(requests, ResourceRule{Operations: writes, Resource: resource, AnyVersion: true, Namespaced: c.Tree != nil})
		}
	}
	return distinct(requests, func(m ResourceRule) karmada.Resource { return m.Resource })
}

// maxUser is more than any ServiceAccount's name takes. It keeps the patterns within the cost limit.
const maxUser = 400

func isUser(users match.Patterns, user string) bool {
	return utf8.RuneCountInString(user) <= maxUser && users.Matches(user)
}

// isUserAndCEL is isUser, and then a test in which the variable user is bound.
func isUserAndCEL(users match.Patterns, test string) string {
	return match.Let("user", `request.userInfo.?username.orValue("")`,
		match.All(fmt.Sprintf("size(user) <= %d", maxUser), users.CEL("user").Expression, test))
}

// writers returns the copiers for which the request is a copy. There is seldom more than one.
func (cr copierRule) writers(p *policy.Policy, r policy.Request) []*policy.Copier {
	return slices.DeleteFunc(cr.copiers(p), func(c *policy.Copier) bool {
		isItsWrite := r.Object != nil && isUser(c.Users, r.User) && slices.Contains(c.Resources, r.Resource)
		return !isItsWrite || !c.IsCopy(r.Object) && !mayShare(c, r.Object)
	})
}

func mayShare(c *policy.Copier, o *policy.Object) bool {
	return c.SharedMarker.Name != "" && o.Has(c.SharedMarker.Field, c.SharedMarker.Name)
}

// addsAnyKeyCEL is true unless the stored object has every label and annotation of the new one.
func addsAnyKeyCEL() string {
	terms := []string{"oldObject == null"}
	for _, field := range policy.Fields {
		keys := ".metadata.?" + string(field) + ".orValue({})"
		terms = append(terms, match.Let("keys", "object"+keys, "size(keys) > 1000 || keys.exists(key, !(key in oldObject"+keys+"))"))
	}
	return match.Any(terms...)
}

// writesCopyCEL is one copier's part of writers, in CEL.
func writesCopyCEL(c *policy.Copier) string {
	resources := make([]string, len(c.Resources))
	for i, resource := range c.Resources {
		resources[i] = resource.Name + "." + resource.Group
	}
	return match.All(c.Users.CEL("user").Expression, match.In(`request.resource.resource + "." + request.resource.group`, resources),
		match.Any(match.All(hasKeyCEL(c.Marker), match.Not(hasKeyCEL(c.Unless))), match.All(hasKeyCEL(c.SharedMarker), addsAnyKeyCEL())))
}

func (cr copierRule) holdsExcludedKeyCEL(p *policy.Policy) string {
	var users []match.Pattern
	var tests []string
	kept := []keptKeys{{match.True, p.Exclusions.Keep}}
	for i, c := range cr.copiers(p) {
		users, tests = append(users, c.Users.List()...), append(tests, writesCopyCEL(c))
		kept = append(kept, keptKeys{fmt.Sprintf("writers[%d]", i), c.Keep})
	}
	// The users come first, all at once, so that anyone else's write costs one test.
	// They may take half the cost limit, so the object counts twice.
	holds := match.All("true in writers", holdsKeyCEL(p.Exclusions.Exclude, "object", "2", kept...))
	return isUserAndCEL(match.NewPatterns(users...), match.Let("writers", "["+strings.Join(tests, ", ")+"]", holds))
}

// excludedOnCopy is the excluded keys of a copy that its writers can do without, and those that have to stay.
type excludedOnCopy struct {
	removable, kept []policy.Edit
	// countsAs is the rule of the first writer.
	countsAs policy.Rule
}

func (cr copierRule) excluded(p *policy.Policy, r policy.Request) (found excludedOnCopy, err error) {
	found.removable = p.ExcludedOnCopy(r.Object)
	for _, c := range slices.Backward(cr.writers(p, r)) {
		stays := func(e policy.Edit) bool {
			return c.Keep.For(e.Field).Matches(e.Key) || !c.IsCopy(r.Object) && r.WasStored(e)
		}
		found.removable, found.countsAs = slices.DeleteFunc(found.removable, stays), c.Rule
	}
	if cr.splitRemovable != nil {
		found.removable, found.kept, err = cr.splitRemovable(r, found.removable)
	}
	return found, err
}

func (cr copierRule) strip(p *policy.Policy, r policy.Request) policy.Decision {
	// After an error, validation decides what becomes of the rest.
	found, _ := cr.excluded(p, r)
	decision := edited(r.Object, found.removable)
	decision.Rule = found.countsAs
	return decision
}

func (cr copierRule) judge(p *policy.Policy, r policy.Request) policy.Decision {
	found, err := cr.excluded(p, r)
	if err != nil && exclusionsFailClosed(p) {
		return policy.Decision{Refusal: fmt.Sprintf(
			"%s has excluded keys, and the guard could not list the namespaces below it: %v; try again", r.Object, err)}
	}
	decision := judgeExcluded(&p.Exclusions, r.Object, found.removable, r.WasStored)
	explained := message.List(found.kept, func(e policy.Edit) string { return cr.explainKept(r.Object, e) })
	decision.Warnings = append(decision.Warnings, explained...)
	decision.Rule, decision.Cause = found.countsAs, causesOf(slices.Concat(found.removable, found.kept))
	return decision
}
