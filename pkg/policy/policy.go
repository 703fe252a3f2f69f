// Package policy holds every rule of the guard. It does no I/O, reads no clock
// and logs nothing, so admission, offline checks and the generated match
// conditions can all be derived from it.
package policy

// Policy is a validated configuration, with the names discovered so far. It is never changed once in use.
type Policy struct {
	// Hash tells one configuration from another.
	Hash          string
	Site          Site
	Namespaces    Namespaces
	Exclusions    Exclusions
	Accurate, HNC Propagator
	// NotInherited holds the namespace keys that stay where they are declared.
	NotInherited KeyPatterns
	Discovered   Discovered
}

// Site is the kind of API server that is guarded.
type Site string

const (
	// ControlPlane is karmada-apiserver, which runs no pods.
	ControlPlane Site = "ControlPlane"
	// Cluster is any other: a host or a member.
	Cluster Site = "Cluster"
)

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
		return Decision{Rule: noRule}
	}
	switch {
	case r.Resource == NamespaceResource:
		return p.mutateNamespace(r)
	case p.writesAccurateCopy(r):
		return p.stripAccurateCopy(r).by(AccurateExclusions)
	case p.writesHNCCopy(r):
		return p.stripCopy(r, p.ExcludedOnCopy(r.Object)).by(HNCExclusions)
	case p.Site == ControlPlane && r.writesWork():
		return p.stripWork(r.Object).by(WorkExclusions)
	}
	return Decision{Rule: noRule}
}

// mutateNamespace applies two rules, since a review does not say which webhook it is for.
func (p *Policy) mutateNamespace(r Request) Decision {
	inherited := p.disinherit(r).by(NotInherited)
	if inherited.Refusal != "" {
		return inherited
	}
	decision := p.labelNamespace(r.Object, r.Live).by(NamespaceLabels)
	if len(inherited.Warnings) > 0 {
		decision.Rule = NotInherited
		decision.Edits, decision.Warnings = append(decision.Edits, inherited.Edits...), append(decision.Warnings, inherited.Warnings...)
	}
	return decision
}

// Validate judges a request in its final form, after every mutating webhook.
func (p *Policy) Validate(r Request) Decision {
	if r.terminating() {
		return Decision{Rule: noRule}
	}
	switch {
	case r.Resource == NamespaceResource && r.Operation == Delete:
		return p.judgeDeletion(r.Old, r.Live).by(NamespaceDeletion)
	case r.Resource == NamespaceResource:
		return p.requireLabels(r.Object, r.Live).by(NamespaceLabels)
	case p.deletesAnchor(r):
		return p.judgeAnchorDeletion(r.Old, r.Live).by(AnchorDeletion)
	case p.writesAccurateCopy(r):
		return p.judgeAccurateCopy(r).by(AccurateExclusions)
	case p.writesHNCCopy(r):
		return p.judgeCopy(r, p.ExcludedOnCopy(r.Object)).by(HNCExclusions)
	case p.Site == ControlPlane && r.writesWork():
		if decision := p.judgeCredentials(r); decision.Refusal != "" {
			return decision.by(JoinCredentials)
		}
		return p.judgeWork(r.Object, r.Old).by(WorkExclusions)
	}
	return Decision{Rule: noRule}
}
