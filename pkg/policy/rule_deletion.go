package policy

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/karmada-guard/karmada-guard/pkg/internal/cel"
)

// UnlockAnnotation permits the deletion of a managed namespace. Its value must
// be the namespace's own name, so that a copy of it unlocks nothing.
const UnlockAnnotation = "karmada-guard.io/allow-deletion"

// NamespaceDeletion refuses to delete a namespace that Karmada depends on.
const NamespaceDeletion Rule = "namespace-deletion"

var namespaceDeletion = rule{
	name:     NamespaceDeletion,
	requests: when(always, Match{Operations: deletes, Resource: NamespaceResource, Version: "v1"}),
	validating: &phase{
		condition: isLocked, failClosed: deniesDeletion,
		decide: func(p *Policy, r Request) Decision { return p.judgeDeletion(r.Old, r.Live) },
	},
	rights:       deletionLookups,
	verifyRights: func(p *Policy) []Right { return append(deletionLookups(p), may(true, NamespaceResource, "delete")...) },
}

func deniesDeletion(p *Policy) bool { return p.Namespaces.Deletion == Deny }

func deletionLookups(p *Policy) []Right {
	return slices.Concat(may(true, NamespaceResource, "get", "list"),
		may(p.Site == ControlPlane, clusters, "get"), may(p.Site != ControlPlane, serviceAccounts, "list"))
}

func isLocked(p *Policy) string {
	unlock := fmt.Sprintf(`oldObject.metadata.?annotations[?%s].orValue("")`, cel.Quote(UnlockAnnotation))
	// The label covers a sub-namespace that is too new to be listed.
	inherits := cel.All(cel.Bool(p.HasTrees()), cel.HasKey("labels", RoleLabel), p.parentExpression("oldObject")+` != ""`)
	return withRole("oldObject", p.roleExpression(p.Discovered.Inherited),
		cel.Any(cel.All(cel.Any(`role != ""`, inherits), unlock+" != name"), cel.In("name", p.Discovered.Cascading)))
}

// judgeDeletion judges the namespace, and then each one that would go with it.
func (p *Policy) judgeDeletion(namespace *Object, live Live) Decision {
	if decision := p.judgeNamespace("", namespace, live); decision.acts() {
		return decision
	}
	below, err := p.descendants(namespace.Name, live)
	if err != nil {
		return p.cannotTell(namespace, "the namespaces below it", err)
	}
	lead := fmt.Sprintf("deleting namespace %s deletes its sub-namespaces, and ", quoted(namespace.Name))
	for _, descendant := range below {
		if decision := p.judgeNamespace(lead, descendant, live); decision.acts() {
			return decision
		}
	}
	return Decision{}
}

// judgeNamespace finds one namespace's role, and what that role puts at risk.
func (p *Policy) judgeNamespace(lead string, namespace *Object, live Live) Decision {
	if namespace.Terminating || namespace.unlocked() {
		return Decision{}
	}
	resolved, err := p.resolveRole(namespace, live)
	found := unknown("may be one that Karmada depends on", "the discovered namespaces", err)
	if err == nil {
		// A sub-namespace is protected for as long as the namespace that it takes its role from.
		found = p.riskOfRole(resolved.role, cmp.Or(resolved.ancestor, namespace.Name), live)
	}
	if found == (risk{}) {
		return Decision{}
	}
	if err == nil && resolved.ancestor != "" {
		found.loss = fmt.Sprintf("is a sub-namespace of %s, which %s", quoted(resolved.ancestor), found.loss)
		found.wayOut = fmt.Sprintf("to delete %s on purpose, first run", quoted(namespace.Name))
	}
	unlock := fmt.Sprintf("kubectl annotate namespace %s %s", shellWord(namespace.Name), shellWord(UnlockAnnotation+"="+namespace.Name))
	if namespace.Has(Annotations, UnlockAnnotation) {
		unlock += " --overwrite"
	}
	decision := p.refuseOrWarn(fmt.Sprintf("%snamespace %s %s", lead, quoted(namespace.Name), found.loss), found.wayOut+": "+unlock)
	_, decision.Cause = p.Role(namespace)
	return decision
}

// risk is a reason not to delete an object. The zero value is none.
type risk struct {
	// loss follows the object's name, and wayOut leads up to the unlock command.
	loss, wayOut string
}

const onPurpose = "to delete it on purpose, first run"

func (p *Policy) riskOfRole(role Role, name string, live Live) risk {
	switch {
	case role == InstallRole && p.Site == ControlPlane:
		return risk{"holds Karmada's control plane, which stops without it", onPurpose}
	case role == InstallRole:
		return risk{"is where Karmada is installed and its pods run", onPurpose}
	case role == ClusterRole && p.Site == ControlPlane:
		return risk{"is where Karmada keeps the credentials for its members", onPurpose}
	case role == ClusterRole:
		return riskToJoinedMember(name, live)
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
		return risk{"holds every workload of member cluster " + quoted(name), "unjoin the cluster instead, or run"}
	}
	return risk{}
}

// accountsLeftByUnjoin are still there when unjoin and unregister delete the namespace.
var accountsLeftByUnjoin = []string{"karmada-impersonator", "karmada-agent-sa"}

// riskToJoinedMember relies on unjoin and unregister deleting the member's account first.
func riskToJoinedMember(namespace string, live Live) risk {
	accounts, err := live.SystemAccounts(namespace)
	if err != nil {
		return unknown("may hold the account with which Karmada reaches this cluster", "its ServiceAccounts", err)
	}
	for _, account := range accounts {
		if !slices.Contains(accountsLeftByUnjoin, account) {
			return risk{
				fmt.Sprintf("holds ServiceAccount %s, with which Karmada reaches this cluster", quoted(account)),
				"unjoin the cluster instead, or run",
			}
		}
	}
	return risk{}
}

func unknown(loss, what string, err error) risk {
	return risk{fmt.Sprintf("%s, and the guard could not read %s: %v", loss, what, err), "try again, or run"}
}

func (p *Policy) cannotTell(object *Object, what string, err error) Decision {
	return p.refuseOrWarn(fmt.Sprintf("deleting %s may delete a namespace that Karmada depends on, and the guard could not read %s: %v", object, what, err), "try again")
}

func (p *Policy) refuseOrWarn(problem, wayOut string) Decision {
	if p.Namespaces.Deletion == Warn {
		return Decision{Warnings: []string{problem + "; namespaces.deletion: Deny would refuse this"}}
	}
	return Decision{Refusal: problem + "; " + wayOut}
}

func (o *Object) unlocked() bool { return o.Annotations[UnlockAnnotation] == o.Name }
