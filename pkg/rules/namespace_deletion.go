package rules

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/karmada-guard/karmada-guard/pkg/karmada"
	"github.com/karmada-guard/karmada-guard/pkg/match"
	"github.com/karmada-guard/karmada-guard/pkg/message"
	"github.com/karmada-guard/karmada-guard/pkg/policy"
)

// NamespaceDeletion refuses to delete a namespace that Karmada depends on, that the config protects, or that holds listed objects.
const NamespaceDeletion policy.Rule = "namespace-deletion"

var protectNamespaces = setting{"namespaces.deletion", func(p *policy.Policy) policy.Action { return p.Namespaces.Deletion }}

var namespaceDeletion = rule{
	name:     NamespaceDeletion,
	setting:  protectNamespaces,
	requests: when(always, ResourceRule{Operations: deletes, Resource: karmada.Namespaces}),
	validating: &phase{
		condition: isLockedNamespaceCEL, second: whileOmitted(mayBeOmittedAncestorCEL), failClosed: protectNamespaces.denies,
		decide: func(p *policy.Policy, r policy.Request) policy.Decision { return judgeDeletion(p, r.Old, r) },
	},
	rights: deletionLookups,
}

func deletionLookups(p *policy.Policy) []Right {
	if p.OnControlPlane() {
		return append(May(karmada.Namespaces, "get", "list"), May(karmada.Clusters, "get")...)
	}
	return append(May(karmada.Namespaces, "get", "list"), memberLookups()...)
}

func isLockedNamespaceCEL(p *policy.Policy) string {
	// The label covers a sub-namespace that is too new to be listed.
	inherits := match.All(match.Bool(p.HasTrees()), match.HasKey("labels", policy.RoleLabel), parentCEL(p, "oldObject")+` != ""`)
	isProtected := match.Any(`role != ""`, inherits, mayBeOmittedCEL(p), protectsCEL(p), mayHoldListedObjectsCEL(p))
	return withRoleCEL("oldObject", roleCEL(p, p.Discovered.Inherited),
		match.Any(match.All(isProtected, unlockValueCEL+" != name"), match.In("name", p.Discovered.Cascading)))
}

// mayBeOmittedAncestorCEL includes a labelled namespace that is unlocked, since those below it may not be.
func mayBeOmittedAncestorCEL(p *policy.Policy) string {
	return match.Any(match.Bool(p.Discovered.Omitted.Ancestors),
		match.All(match.Bool(p.HasTrees()), mayBeOmittedCEL(p), unlockValueCEL+" == oldObject.metadata.name"))
}

// judgeDeletion judges the namespace, and then each one that would go with it.
func judgeDeletion(p *policy.Policy, namespace *policy.Object, r policy.Request) policy.Decision {
	if decision := judgeNamespace(p, "", namespace, r); decision.Acts() {
		return decision
	}
	below, err := descendants(p, namespace.Name, r.Lookups)
	if err != nil {
		return cannotTell(p, namespace, "the namespaces below it", err)
	}
	lead := fmt.Sprintf("deleting namespace %s deletes its sub-namespaces, and ", message.Quote(namespace.Name))
	for _, descendant := range below {
		if decision := judgeNamespace(p, lead, descendant, r); decision.Acts() {
			return decision
		}
	}
	return policy.Decision{}
}

// judgeNamespace finds one namespace's role, and what that role puts at risk. A namespace with no role is judged by what it holds.
func judgeNamespace(p *policy.Policy, lead string, namespace *policy.Object, r policy.Request) policy.Decision {
	if namespace.Terminating || namespace.Unlocked() {
		return policy.Decision{}
	}
	resolved, err := p.ResolveRole(namespace, r.Lookups)
	found := unknown("may be one that Karmada depends on", "the discovered namespaces", err)
	if err == nil {
		// A sub-namespace is protected for as long as the namespace that it takes its role from.
		found = riskOfRole(p, resolved.Role, cmp.Or(resolved.Ancestor, namespace.Name), r.Lookups)
	}
	if cause, protected := p.Protects(namespace); protected && err == nil && resolved.Role == "" {
		found, resolved.Cause = riskOfProtected(p, namespace), cause
	}
	if found == (risk{}) && resolved.Role == "" {
		found, resolved.Cause = riskToNamespaceContents(p, namespace, r)
	}
	if found == (risk{}) {
		return policy.Decision{}
	}
	if resolved.Ancestor != "" && err == nil {
		found.loss = fmt.Sprintf("is a sub-namespace of %s, which %s", message.Quote(resolved.Ancestor), found.loss)
		found.wayOut = fmt.Sprintf("to delete %s on purpose, first run", message.Quote(namespace.Name))
	}
	decision := protectNamespaces.refuseOrWarn(p, fmt.Sprintf("%snamespace %s %s", lead, message.Quote(namespace.Name), found.loss),
		howToDelete(p, karmada.Namespaces, namespace, found))
	decision.Cause = resolved.Cause
	return decision
}

func riskOfProtected(p *policy.Policy, namespace *policy.Object) risk {
	pattern, _ := p.Namespaces.Protect.Find(namespace.Name)
	loss := "is protected by " + message.Quote(pattern.Text) + " in " + pattern.Source + ", and deleting it deletes all that is in it"
	if p.OnControlPlane() {
		loss += ", on every member too, with the objects that exist only there"
	}
	return risk{loss: loss, wayOut: onPurpose}
}

func riskOfRole(p *policy.Policy, role policy.Role, name string, lookups policy.Lookups) risk {
	switch {
	case role == policy.InstallRole && p.OnControlPlane():
		return risk{loss: "holds Karmada's control plane, which stops without it", wayOut: onPurpose}
	case role == policy.InstallRole:
		return riskToHost
	case role == policy.ClusterRole && p.OnControlPlane():
		return risk{loss: "is where Karmada keeps the credentials for its members", wayOut: onPurpose}
	case role == policy.ClusterRole:
		return riskToClusterNamespace(name, lookups)
	case role == policy.ExecutionRole:
		return riskToLiveCluster(strings.TrimPrefix(name, karmada.ExecutionPrefix), lookups)
	}
	return risk{}
}

// riskToLiveCluster goes by state, since Karmada deletes an execution space with the administrator's own certificate.
func riskToLiveCluster(name string, lookups policy.Lookups) risk {
	switch isLive, err := lookups.ClusterIsLive(name); {
	case err != nil:
		return unknown("may hold every workload of member cluster "+message.Quote(name), "that Cluster", err)
	case isLive:
		return risk{loss: "holds every workload of member cluster " + message.Quote(name), wayOut: "unjoin the cluster instead, or run"}
	}
	return risk{}
}

func unknown(loss, what string, err error) risk {
	return risk{loss: fmt.Sprintf("%s, and the guard could not read %s: %v", loss, what, err), wayOut: "try again, or run"}
}

func cannotTell(p *policy.Policy, object *policy.Object, what string, err error) policy.Decision {
	return protectNamespaces.refuseOrWarn(p, fmt.Sprintf("deleting %s may delete a namespace that Karmada depends on, and the guard could not read %s: %v", object, what, err), "try again")
}

// descendants returns the namespaces that would be deleted along with this one, nearest first.
func descendants(p *policy.Policy, name string, lookups policy.Lookups) ([]*policy.Object, error) {
	children := map[string][]*policy.Object{}
	for c := range p.TreeControllers {
		// Otherwise deleting a leaf would list every sub-namespace of Accurate's.
		if found, known := lookups.HasChildren(c.Tree.Parent.Name, name); known && !found {
			continue
		}
		candidates, err := lookups.Labelled(c.Tree.LabelBelow(name), "")
		if err != nil {
			return nil, err
		}
		for _, candidate := range candidates {
			children[p.Parent(candidate)] = append(children[p.Parent(candidate)], candidate)
		}
	}
	found := []*policy.Object{{Name: name}}
	for i := 0; i < len(found); i++ {
		below := children[found[i].Name]
		delete(children, found[i].Name)
		slices.SortFunc(below, func(a, b *policy.Object) int { return cmp.Compare(a.Name, b.Name) })
		found = append(found, below...)
	}
	return found[1:], nil
}
