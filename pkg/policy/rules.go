package policy

import (
	"cmp"
	"slices"
	"strings"
)

// Rule names the part of the policy that decided. It is also the name of the rule's webhook.
type Rule string

// noRule is for a request that no rule covers.
const noRule Rule = "none"

// rules is in the order of the webhooks, and of the decisions.
var rules = []*rule{
	&namespaceDeletion,
	&anchorDeletion,
	&crdDeletion,
	&clusterAPIDeletion,
	&joinSecretDeletion,
	&workDeletion,
	&heldSpace,
	&heldWorks,
	&heldBindings,
	&bindingDeletion,
	&bindingPlacement,
	&policyPlacement,
	&objectDeletion,
	&namespaceLabels,
	&notInherited,
	&joinCredentials,
	&unlabelledCredentials,
	accurate.rule(),
	hnc.rule(),
	&copierExclusions,
	&workExclusions,
	&overrideConflicts,
}

// Rules lists every rule.
var Rules = func() (names []Rule) {
	for _, r := range rules {
		names = append(names, r.name)
	}
	return names
}()

type rule struct {
	name Rule
	// setting is left out by a rule that has no modes.
	setting setting
	// requests returns none if the rule is off. only, unless it is nil, narrows them down.
	requests             func(*Policy) []Match
	only                 func(*Policy, Request) bool
	mutating, validating *phase
	// rights are for serve, and verifyRights for the rule's probe. Either may be nil.
	rights, verifyRights func(*Policy) []Right
	// overlaps is set if another rule covers the same requests. When neither acts, the review counts for that one.
	overlaps bool
}

// phase is a rule's part in one step of admission. Each is a webhook of its own, with its own failure policy.
type phase struct {
	// condition is true for every request that decide acts on, and raises no error whatever the object.
	condition func(*Policy) string
	// second, unless it is nil, takes the requests that need the other failure policy.
	second *secondWebhook
	// failClosed is nil for a webhook that never does.
	failClosed func(*Policy) bool
	decide     func(*Policy, Request) Decision
}

// secondWebhook is left out while its condition is false.
type secondWebhook struct {
	// suffix follows the rule's name in the webhook's.
	suffix     string
	condition  func(*Policy) string
	failClosed bool
}

// Match selects the requests for a resource, and for the listed subresources.
type Match struct {
	Operations   []Operation
	Resource     Resource
	Version      string
	Subresources []string
	Namespaced   bool
}

var writes, deletes = []Operation{Create, Update}, []Operation{Delete}

// when covers the requests while the config meets a test.
func when(enabled func(*Policy) bool, requests ...Match) func(*Policy) []Match {
	return func(p *Policy) []Match {
		if !enabled(p) {
			return nil
		}
		return requests
	}
}

func always(*Policy) bool           { return true }
func onControlPlane(p *Policy) bool { return p.Site == ControlPlane }

func (r *rule) covers(p *Policy, request Request) bool {
	return (r.only == nil || r.only(p, request)) && slices.ContainsFunc(r.requests(p), func(m Match) bool {
		return m.Resource == request.Resource && slices.Contains(m.Operations, request.Operation) &&
			(request.Subresource == "" || slices.Contains(m.Subresources, request.Subresource))
	})
}

func mutating(r *rule) *phase   { return r.mutating }
func validating(r *rule) *phase { return r.validating }

// Mutate returns the edits that the request's object needs.
func (p *Policy) Mutate(r Request) Decision { return p.decide(r, mutating) }

// Validate judges a request in its final form, after every mutating webhook.
func (p *Policy) Validate(r Request) Decision { return p.decide(r, validating) }

// decide applies every rule that covers the request, since a review does not say which webhook it is for.
func (p *Policy) decide(request Request, phaseOf func(*rule) *phase) Decision {
	result := Decision{Rule: noRule}
	for _, r := range rules {
		if phaseOf(r) == nil || request.terminating() || !r.covers(p, request) {
			continue
		}
		d := phaseOf(r).decide(p, request)
		switch d.Rule = cmp.Or(d.Rule, r.name); {
		case d.Refusal != "":
			return d
		case d.acts() && result.acts():
			result = d.after(result)
		case d.acts() || result.Rule == noRule && !r.overlaps:
			result = d
		}
	}
	return result
}

// Enables is true if the rule covers any request.
func (p *Policy) Enables(name Rule) bool {
	return slices.ContainsFunc(rules, func(r *rule) bool { return r.name == name && len(r.requests(p)) > 0 })
}

// StripsCopies is true if what the rule removes are excluded keys.
func (name Rule) StripsCopies() bool { return strings.HasSuffix(string(name), "-exclusions") }

// ActionOf returns what the rule does to a request that breaks it. It is empty for a rule that has no modes.
func (p *Policy) ActionOf(name Rule) Action {
	if name.StripsCopies() {
		return p.Exclusions.Action
	}
	for _, r := range rules {
		if r.name == name && r.setting.action != nil {
			return r.setting.action(p)
		}
	}
	return ""
}
