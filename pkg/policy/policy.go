// Package policy holds every rule of the guard. It does no I/O, reads no clock
// and logs nothing, so admission, offline checks and the generated match
// conditions can all be derived from it.
package policy

// Policy is a validated configuration. It is never changed once built.
type Policy struct {
	// Hash tells one configuration from another.
	Hash       string
	Namespaces Namespaces
	Exclusions Exclusions
}

// Action says what happens to a request that breaks a rule.
type Action string

// The actions. Strip applies to exclusions only.
const (
	Strip Action = "Strip"
	Deny  Action = "Deny"
	Warn  Action = "Warn"
)

// Mutate returns the edits that the request's object needs.
func (p *Policy) Mutate(r Request) Decision {
	if r.terminating() || r.Operation == Delete {
		return Decision{}
	}
	switch {
	case r.Resource == NamespaceResource:
		return p.labelNamespace(r.Object)
	case r.writesWork():
		return p.stripWork(r.Object)
	}
	return Decision{}
}

// Validate judges a request in its final form, after every mutating webhook.
func (p *Policy) Validate(r Request) Decision {
	if r.terminating() {
		return Decision{}
	}
	switch {
	case r.Resource == NamespaceResource && r.Operation == Delete:
		return p.judgeDeletion(r.Old)
	case r.Resource == NamespaceResource:
		return p.requireLabels(r.Object)
	case r.writesWork():
		return p.judgeWork(r.Object, r.Old)
	}
	return Decision{}
}
