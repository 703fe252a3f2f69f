// Package rules holds every rule of the guard, each with its match condition, its rights and its messages.
// It does no I/O, reads no clock and logs nothing, so admission, the webhook configurations and the
// commands all derive from it. A name that ends in CEL is, or returns, an expression.
package rules

import (
	"cmp"
	"slices"
	"strings"

	"github.com/karmada-guard/karmada-guard/pkg/karmada"
	"github.com/karmada-guard/karmada-guard/pkg/policy"
)

// noRule is for a request that no rule covers.
const noRule policy.Rule = "none"

// all is in the order of the webhooks, and of the decisions.
var all = slices.Concat(
	[]*rule{&namespaceDeletion, &anchorDeletion},
	rulesOf(simpleDeletions),
	[]*rule{
		joinSecretDeletion.rule(),
		workDeletion.rule(),
		&heldSpace,
		&heldWorks,
		&heldBindings,
		bindingDeletion.rule(),
		&bindingPlacement,
		&policyPlacement,
		&objectDeletion,
		&keepData,
		&keepDataOnUnjoin,
		&namespaceLabels,
		&notInherited,
		&joinCredentials,
		&unlabelledJoinCredentials,
		&ownObjects,
		accurateExclusions.rule(),
		hncExclusions.rule(),
		copierExclusions.rule(),
		&workExclusions,
		&strippedWorkDeletion,
		&overrideConflicts,
	},
)

// Names lists every rule.
var Names = func() (names []policy.Rule) {
	for _, r := range all {
		names = append(names, r.name)
	}
	return names
}()

// named returns nil for a name that is no rule's, such as that of a copier's decisions.
func named(name policy.Rule) *rule {
	if i := slices.Index(Names, name); i >= 0 {
		return all[i]
	}
	return nil
}

type rule struct {
	name policy.Rule
	// setting is left out by a rule that has no modes.
	setting setting
	// requests returns none if the rule is off. only, unless it is nil, narrows them down.
	requests             func(*policy.Policy) []ResourceRule
	only                 func(*policy.Policy, policy.Request) bool
	mutating, validating *phase
	// rights is nil for a rule that neither looks anything up nor repairs.
	rights func(*policy.Policy) []Right
	// hasSideEffects is set if the guard writes to the cluster before it answers.
	hasSideEffects bool
	// overlaps is set if another rule covers the same requests. When neither acts, the review counts for that one.
	overlaps bool
}

// phase is a rule's part in one step of admission. Each is a webhook of its own, with its own failure policy.
type phase struct {
	// condition is true for every request that decide acts on, and raises no error whatever the object.
	condition func(*policy.Policy) string
	// second, unless it is nil, takes the requests that need the other failure policy.
	second *secondWebhook
	// failClosed is nil for a webhook that never does.
	failClosed func(*policy.Policy) bool
	decide     func(*policy.Policy, policy.Request) policy.Decision
	// skipsUnlocked is set if neither condition is ever true for an unlocked object.
	skipsUnlocked bool
}

func (ph *phase) withSecond(second *secondWebhook) *phase {
	ph.second = second
	return ph
}

// secondWebhook is left out while its condition is false.
type secondWebhook struct {
	// suffix follows the rule's name in the webhook's.
	suffix     string
	condition  func(*policy.Policy) string
	failClosed bool
}

// ResourceRule selects the requests for a resource, and for the listed subresources.
type ResourceRule struct {
	Operations []policy.Operation
	Resource   karmada.Resource
	// AnyVersion is for a resource whose versions the guard does not know.
	AnyVersion   bool
	Subresources []string
	Namespaced   bool
}

var writes, deletes = []policy.Operation{policy.Create, policy.Update}, []policy.Operation{policy.Delete}

func requestsFor(operations []policy.Operation, resources ...karmada.Resource) (requests []ResourceRule) {
	for _, resource := range resources {
		requests = append(requests, ResourceRule{Operations: operations, Resource: resource})
	}
	return requests
}

// when covers the requests while the config meets a test.
func when(enabled func(*policy.Policy) bool, requests ...ResourceRule) func(*policy.Policy) []ResourceRule {
	return func(p *policy.Policy) []ResourceRule {
		if !enabled(p) {
			return nil
		}
		return requests
	}
}

func always(*policy.Policy) bool { return true }

func (r *rule) covers(p *policy.Policy, request policy.Request) bool {
	return (r.only == nil || r.only(p, request)) && slices.ContainsFunc(r.requests(p), func(m ResourceRule) bool {
		isWild := m.Resource == karmada.AnyNamespaced && request.Old != nil && request.Old.Namespace != ""
		return (m.Resource == request.Resource || isWild) && slices.Contains(m.Operations, request.Operation) &&
			(request.Subresource == "" || slices.Contains(m.Subresources, request.Subresource))
	})
}

func mutating(r *rule) *phase   { return r.mutating }
func validating(r *rule) *phase { return r.validating }

// Mutate returns the edits that the request's object needs.
func Mutate(p *policy.Policy, r policy.Request) policy.Decision { return decide(p, r, mutating) }

// Validate judges a request in its final form, after every mutating webhook.
func Validate(p *policy.Policy, r policy.Request) policy.Decision {
	decision := decide(p, r, validating)
	if r.Operation == policy.Delete && !stops(decision) {
		if locked, found := decideIfLocked(p, r); found && stops(locked) {
			decision.Rule, decision.Unlocked = locked.Rule, true
		}
	}
	return decision
}

// decide applies every rule that covers the request, since a review does not say which webhook it is for.
func decide(p *policy.Policy, request policy.Request, phaseOf func(*rule) *phase) policy.Decision {
	result := policy.Decision{Rule: noRule}
	for _, r := range all {
		if phaseOf(r) == nil || request.Terminating() || !r.covers(p, request) {
			continue
		}
		d := phaseOf(r).decide(p, request)
		switch d.Rule = cmp.Or(d.Rule, r.name); {
		case d.Refusal != "":
			return d
		case d.Acts() && result.Acts():
			result = merged(result, d)
		case d.Acts() || result.Rule == noRule && !r.overlaps:
			result = d
		}
	}
	return result
}

// Enabled is true if the rule covers any request.
func Enabled(p *policy.Policy, name policy.Rule) bool {
	r := named(name)
	return r != nil && len(r.requests(p)) > 0
}

// Covers is true if any enabled rule looks at that resource.
func Covers(p *policy.Policy, resource karmada.Resource) bool {
	return slices.ContainsFunc(all, func(r *rule) bool {
		return slices.ContainsFunc(r.requests(p), func(m ResourceRule) bool { return m.Resource == resource })
	})
}

// StripsCopies is true if what the rule removes are excluded keys.
func StripsCopies(name policy.Rule) bool { return strings.HasSuffix(string(name), "-exclusions") }

// ActionOf returns what the rule does to a request that breaks it. It is empty for a rule that has no modes.
func ActionOf(p *policy.Policy, name policy.Rule) policy.Action {
	if StripsCopies(name) {
		return p.Exclusions.Action
	}
	if r := named(name); r != nil && r.setting.action != nil {
		return r.setting.action(p)
	}
	return ""
}
