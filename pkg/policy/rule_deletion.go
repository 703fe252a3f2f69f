package policy

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/karmada-guard/karmada-guard/pkg/internal/cel"
)

// NamespaceDeletion refuses to delete a namespace that Karmada depends on, or that the config protects.
const NamespaceDeletion Rule = "namespace-deletion"

var protectNamespaces = setting{"namespaces.deletion", func(p *Policy) Action { return p.Namespaces.Deletion }}

var namespaceDeletion = rule{
	name:     NamespaceDeletion,
	setting:  protectNamespaces,
	requests: when(always, Match{Operations: deletes, Resource: NamespaceResource, Version: "v1"}),
	validating: &phase{
		condition: isLocked, second: whileOmitted(mayBeOmittedAncestor), failClosed: protectNamespaces.denies,
		decide: func(p *Policy, r Request) Decision { return p.judgeDeletion(r.Old, r.Live) },
	},
	rights:       deletionLookups,
	verifyRights: func(p *Policy) []Right { return append(deletionLookups(p), may(true, NamespaceResource, "delete")...) },
}

func deletionLookups(p *Policy) []Right {
	if p.Site == ControlPlane {
		return append(may(true, NamespaceResource, "get", "list"), may(true, clusters, "get")...)
	}
	return append(may(true, NamespaceResource, "get", "list"), memberLookups()...)
}

func isLocked(p *Policy) string {
	// The label covers a sub-namespace that is too new to be listed.
	inherits := cel.All(cel.Bool(p.HasTrees()), cel.HasKey("labels", RoleLabel), p.parentExpression("oldObject")+` != ""`)
	return withRole("oldObject", p.roleExpression(p.Discovered.Inherited),
		cel.Any(cel.All(cel.Any(`role != ""`, inherits, p.labelStandsIn(), p.protectedExpression()), unlockValue+" != name"), cel.In("name", p.Discovered.Cascading)))
}

// mayBeOmittedAncestor includes a labelled namespace that is unlocked, since those below it may not be.
func mayBeOmittedAncestor(p *Policy) string {
	return cel.Any(cel.Bool(p.Discovered.Omitted.Ancestors),
		cel.All(cel.Bool(p.HasTrees()), p.labelStandsIn(), unlockValue+" == oldObject.metadata.name"))
}

// Protects returns the entry of namespaces.protect that covers the namespace. A role wins over it.
func (p *Policy) Protects(namespace *Object) (cause string, found bool) {
	pattern, found := p.Namespaces.Protect.find(namespace.Name)
	// Karmada must be able to take its copy off a member.
	isCopy := p.Site != ControlPlane && namespace.Labels[CopyLabel] == "true"
	return pattern.Source, found && !isCopy && !p.ignores(namespace.Name)
}

// Guards is true if the namespace is managed or protected, or if one below it is.
func (p *Policy) Guards(namespace *Object) bool {
	role, _ := p.Role(namespace)
	_, protected := p.Protects(namespace)
	return role != "" || protected || has(p.Discovered.Cascading, namespace.Name)
}

// protectedExpression is Protects in CEL, for the variables name and labels.
func (p *Policy) protectedExpression() string {
	n := &p.Namespaces
	return cel.All(n.Protect.match("name").Expression, cel.Not(cel.All(cel.Bool(p.Site != ControlPlane), cel.HasValue("labels", CopyLabel, "true"))),
		cel.Not(NeverManaged.match("name").Expression), cel.Not(n.Ignore.match("name").Expression))
}

// judgeDeletion judges the namespace, and then each one that would go with it.
func (p *Policy) judgeDeletion(namespace *Object, live Live) Decision {
	// A warning without a cause is about a lookup, and leaves the rest to be judged.
	result := p.judgeNamespace("", namespace, live)
	if result.Refusal != "" || result.Cause != "" {
		return result
	}
	below, err := p.descendants(namespace.Name, live)
	if err != nil {
		return p.cannotTell(namespace, "the namespaces below it", err)
	}
	lead := fmt.Sprintf("deleting namespace %s deletes its sub-namespaces, and ", quoted(namespace.Name))
	for _, descendant := range below {
		if decision := p.judgeNamespace(lead, descendant, live); decision.Refusal != "" || decision.Cause != "" {
			return decision
		} else if decision.acts() {
			result = decision
		}
	}
	return result
}

// judgeNamespace finds one namespace's role, and what that role puts at risk.
func (p *Policy) judgeNamespace(lead string, namespace *Object, live Live) Decision {
	if namespace.Terminating || namespace.Unlocked() {
		return Decision{}
	}
	resolved, err := p.resolveRole(namespace, live)
	found := unknown("may be one that Karmada depends on", "the discovered namespaces", err)
	if err == nil {
		// A sub-namespace is protected for as long as the namespace that it takes its role from.
		found = p.riskOfRole(resolved.role, cmp.Or(resolved.ancestor, namespace.Name), live)
	}
	if cause, protected := p.Protects(namespace); protected && err == nil && resolved.role == "" {
		found, resolved.cause = p.riskOfProtected(namespace), cause
	}
	if found == (risk{}) {
		return Decision{}
	}
	if found.unchecked {
		return Decision{Warnings: []string{fmt.Sprintf("namespace %s %s", quoted(namespace.Name), found.loss)}}
	}
	if resolved.ancestor != "" && err == nil {
		found.loss = fmt.Sprintf("is a sub-namespace of %s, which %s", quoted(resolved.ancestor), found.loss)
		found.wayOut = fmt.Sprintf("to delete %s on purpose, first run", quoted(namespace.Name))
	}
	decision := protectNamespaces.refuseOrWarn(p, fmt.Sprintf("%snamespace %s %s", lead, quoted(namespace.Name), found.loss),
		p.howToDelete(NamespaceResource, namespace, found))
	decision.Cause = resolved.cause
	return decision
}

func (p *Policy) riskOfProtected(namespace *Object) risk {
	pattern, _ := p.Namespaces.Protect.find(namespace.Name)
	loss := "is protected by " + quoted(pattern.Text) + " in " + pattern.Source + ", and deleting it deletes all that is in it"
	if p.Site == ControlPlane {
		loss += ", on every member too, with the objects that exist only there"
	}
	return risk{loss: loss, wayOut: onPurpose}
}

func (p *Policy) riskOfRole(role Role, name string, live Live) risk {
	switch {
	case role == InstallRole && p.Site == ControlPlane:
		return risk{loss: "holds Karmada's control plane, which stops without it", wayOut: onPurpose}
	case role == InstallRole:
		return riskToHost
	case role == ClusterRole && p.Site == ControlPlane:
		return risk{loss: "is where Karmada keeps the credentials for its members", wayOut: onPurpose}
	case role == ClusterRole:
		return riskToClusterNamespace(name, live)
	case role == ExecutionRole:
		return riskToLiveCluster(strings.TrimPrefix(name, ExecutionPrefix), live)
	}
	return risk{}
}

// riskToLiveCluster goes by state, since Karmada deletes an execution space with the administrator's own certificate.
func riskToLiveCluster(name string, live Live) risk {
	switch isLive, err := live.ClusterIsLive(name); {
	case err != nil:
		return unknown("may hold every workload of member cluster "+quoted(name), "that Cluster", err)
	case isLive:
		return risk{loss: "holds every workload of member cluster " + quoted(name), wayOut: "unjoin the cluster instead, or run"}
	}
	return risk{}
}

func unknown(loss, what string, err error) risk {
	return risk{loss: fmt.Sprintf("%s, and the guard could not read %s: %v", loss, what, err), wayOut: "try again, or run"}
}

func (p *Policy) cannotTell(object *Object, what string, err error) Decision {
	return protectNamespaces.refuseOrWarn(p, fmt.Sprintf("deleting %s may delete a namespace that Karmada depends on, and the guard could not read %s: %v", object, what, err), "try again")
}
