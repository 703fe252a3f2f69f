package rules

import (
	"fmt"

	"github.com/karmada-guard/karmada-guard/pkg/karmada"
	"github.com/karmada-guard/karmada-guard/pkg/policy"
)

// setting is the config entry that turns a rule on.
type setting struct {
	path   string
	action func(*policy.Policy) policy.Action
}

func (s setting) denies(p *policy.Policy) bool { return s.action(p) == policy.Deny }

// isOn is for the settings that need a control plane.
func (s setting) isOn(p *policy.Policy) bool {
	return p.OnControlPlane() && (s.denies(p) || s.action(p) == policy.Warn)
}

// deletionsOf has a rule look at the deletions of these resources, while the setting is on.
func (s setting) deletionsOf(resources ...karmada.Resource) func(*policy.Policy) []ResourceRule {
	return when(s.isOn, requestsFor(deletes, resources...)...)
}

func (s setting) refuseOrWarn(p *policy.Policy, problem, wayOut string) policy.Decision {
	if s.action(p) == policy.Warn {
		return policy.Decision{Warnings: []string{problem + "; " + s.path + ": Deny would refuse this"}}
	}
	return policy.Decision{Refusal: problem + "; " + wayOut}
}

// protect answers a deletion that has a risk.
func (s setting) protect(p *policy.Policy, r policy.Request, found risk) policy.Decision {
	decision := s.refuseOrWarn(p, fmt.Sprintf("%s %s", r.Old, found.loss), howToDelete(p, r.Resource, r.Old, found))
	decision.Cause = s.path
	return decision
}

// howToDelete gives the command a line of its own, since it is a person with kubectl who reads it.
func howToDelete(p *policy.Policy, resource karmada.Resource, o *policy.Object, found risk) string {
	return pruneAdvice(p, o) + found.wayOut + ":\n" + UnlockCommand(resource, o)
}

// risk is a reason not to delete an object. The zero value is none.
type risk struct {
	// loss follows the object's name, and wayOut leads up to the unlock command.
	loss, wayOut string
	// unchecked is set if the loss is only a lookup that failed.
	unchecked bool
}

const onPurpose = "to delete it on purpose, first run"

// NotChecked is in each message about a lookup that failed.
const NotChecked = "was not checked, since the guard could not read"

func couldNotRead(what string, err error) string {
	return fmt.Sprintf("%s %s: %v", NotChecked, what, err)
}

// notChecked is the risk of an object about which a lookup failed.
func notChecked(what string, err error) risk {
	return risk{loss: couldNotRead(what, err), unchecked: true}
}

// uncheckedDeletion answers as the API server would with the guard down.
func (s setting) uncheckedDeletion(p *policy.Policy, r policy.Request, found risk) policy.Decision {
	problem := fmt.Sprintf("%s %s", r.Old, found.loss)
	if s.denies(p) && mustWait(r) {
		return policy.Decision{Refusal: problem + "; try again"}
	}
	return policy.Decision{Warnings: []string{problem}}
}

// unchecked lets a request pass as it would with the guard down, but says so.
func unchecked(object *policy.Object, what string, err error) policy.Decision {
	return policy.Decision{Warnings: []string{fmt.Sprintf("%s %s", object, couldNotRead(what, err))}}
}

func inTerminatingNamespace(o *policy.Object, lookups policy.Lookups) (bool, error) {
	if o.Namespace == "" {
		return false, nil
	}
	namespace, err := lookups.Namespace(o.Namespace)
	return namespace != nil && namespace.Terminating, err
}
