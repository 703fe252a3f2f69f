package policy

import "fmt"

// Protection says what becomes of each kind of accident on a control plane. An empty Action is Allow.
type Protection struct {
	CRDs, ClusterAPI, JoinSecrets, Works, Members Action
	Bindings, Placement                           Action
}

// setting is the config entry that turns a rule on.
type setting struct {
	path   string
	action func(*Policy) Action
}

func (s setting) denies(p *Policy) bool { return s.action(p) == Deny }

// isOn is for the settings that need a control plane.
func (s setting) isOn(p *Policy) bool {
	return onControlPlane(p) && (s.denies(p) || s.action(p) == Warn)
}

// covers has the rule look at the deletions of one resource, on a control plane.
func (s setting) covers(resource Resource, version string) func(*Policy) []Match {
	return when(s.isOn, Match{Operations: deletes, Resource: resource, Version: version})
}

func (s setting) refuseOrWarn(p *Policy, problem, wayOut string) Decision {
	if s.action(p) == Warn {
		return Decision{Warnings: []string{problem + "; " + s.path + ": Deny would refuse this"}}
	}
	return Decision{Refusal: problem + "; " + wayOut}
}

// protect answers a deletion that has a risk.
func (s setting) protect(p *Policy, r Request, found risk) Decision {
	decision := s.refuseOrWarn(p, fmt.Sprintf("%s %s", r.Old, found.loss), p.howToDelete(r.Resource, r.Old, found))
	decision.Cause = s.path
	return decision
}

// howToDelete gives the command a line of its own, since it is a person with kubectl who reads it.
func (p *Policy) howToDelete(resource Resource, o *Object, found risk) string {
	return p.pruneAdvice(o) + found.wayOut + ":\n" + unlockCommand(resource, o)
}

// risk is a reason not to delete an object. The zero value is none.
type risk struct {
	// loss follows the object's name, and wayOut leads up to the unlock command.
	loss, wayOut string
	// unchecked is set if the loss is only a lookup that failed, which must hold up no teardown.
	unchecked bool
}

const onPurpose = "to delete it on purpose, first run"

// NotChecked is in each warning about a lookup that failed.
const NotChecked = "was not checked, since the guard could not read"

func couldNotRead(what string, err error) string {
	return fmt.Sprintf("%s %s: %v", NotChecked, what, err)
}

// unchecked lets a request pass as it would with the guard down, but says so.
func unchecked(object *Object, what string, err error) Decision {
	return Decision{Warnings: []string{fmt.Sprintf("%s %s", object, couldNotRead(what, err))}}
}

func inTerminatingNamespace(o *Object, live Live) (bool, error) {
	if o.Namespace == "" {
		return false, nil
	}
	namespace, err := live.Namespace(o.Namespace)
	return namespace != nil && namespace.Terminating, err
}
