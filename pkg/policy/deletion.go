package policy

import (
	"fmt"
	"slices"
	"strings"
)

// UnlockAnnotation permits the deletion of a managed namespace. Its value must
// be the namespace's own name, so that a copy of it unlocks nothing.
const UnlockAnnotation = "karmada-guard.io/allow-deletion"

// lingeringAccounts are still there when unjoin and unregister delete the namespace.
var lingeringAccounts = []string{"karmada-impersonator", "karmada-agent-sa"}

// hazard is a reason not to delete a namespace. The zero value is none.
type hazard struct {
	// loss follows the namespace's name, and wayOut leads up to the unlock command.
	loss, wayOut string
}

const onPurpose = "to delete it on purpose, first run"

// judgeDeletion also looks at every namespace that would go along with this one.
func (p *Policy) judgeDeletion(namespace *Object, live Live) Decision {
	if h := p.hazardOf(namespace, live); h != (hazard{}) {
		return p.protect("", namespace, h)
	}
	below, err := p.descendants(namespace.Name, live)
	if err != nil {
		return p.cannotTell(namespace, "the namespaces below it", err)
	}
	for _, descendant := range below {
		if h := p.hazardOf(descendant, live); h != (hazard{}) {
			return p.protect(fmt.Sprintf("deleting namespace %s deletes its sub-namespaces, and ", quoted(namespace.Name)), descendant, h)
		}
	}
	return Decision{}
}

// judgeAnchorDeletion takes the name from the object: in a collection delete, the request has none.
func (p *Policy) judgeAnchorDeletion(anchor *Object, live Live) Decision {
	namespace, err := live.Namespace(anchor.Name)
	if err != nil {
		return p.cannotTell(anchor, "its namespace", err)
	}
	// An anchor that lost a conflict for its name deletes nothing.
	if namespace == nil || namespace.Terminating || p.Parent(namespace) != anchor.Namespace {
		return Decision{}
	}
	decision, lead := p.judgeDeletion(namespace, live), fmt.Sprintf("deleting %s deletes its namespace: ", anchor)
	if decision.Refusal != "" {
		decision.Refusal = lead + decision.Refusal
	}
	return decision
}

func (p *Policy) cannotTell(object *Object, what string, err error) Decision {
	return p.refuseOrWarn(fmt.Sprintf("deleting %s may delete a namespace that Karmada depends on, and the guard could not read %s: %v", object, what, err), "try again")
}

func (p *Policy) protect(lead string, namespace *Object, h hazard) Decision {
	unlock := fmt.Sprintf("kubectl annotate namespace %s %s", shellWord(namespace.Name), shellWord(UnlockAnnotation+"="+namespace.Name))
	if namespace.Has(Annotations, UnlockAnnotation) {
		unlock += " --overwrite"
	}
	decision := p.refuseOrWarn(fmt.Sprintf("%snamespace %s %s", lead, quoted(namespace.Name), h.loss), h.wayOut+": "+unlock)
	_, decision.Cause = p.Role(namespace)
	return decision
}

func (p *Policy) refuseOrWarn(problem, wayOut string) Decision {
	if p.Namespaces.Deletion == Warn {
		return Decision{Warnings: []string{problem + "; namespaces.deletion: Deny would refuse this"}}
	}
	return Decision{Refusal: problem + "; " + wayOut}
}

func (p *Policy) hazardOf(namespace *Object, live Live) hazard {
	if namespace.Terminating || namespace.Annotations[UnlockAnnotation] == namespace.Name {
		return hazard{}
	}
	s, err := p.liveRole(namespace, live)
	if err != nil {
		return unknown("may be one that Karmada depends on", "the discovered namespaces", err)
	}
	if s.ancestor == "" {
		return p.hazardOfRole(s.role, namespace.Name, live)
	}
	// A sub-namespace is protected for as long as the namespace that it takes its role from.
	h := p.hazardOfRole(s.role, s.ancestor, live)
	if h != (hazard{}) {
		h.loss = fmt.Sprintf("is a sub-namespace of %s, which %s", quoted(s.ancestor), h.loss)
		h.wayOut = fmt.Sprintf("to delete %s on purpose, first run", quoted(namespace.Name))
	}
	return h
}

func (p *Policy) hazardOfRole(role Role, name string, live Live) hazard {
	switch {
	case role == InstallRole && p.Site == ControlPlane:
		return hazard{"holds Karmada's control plane, which stops without it", onPurpose}
	case role == InstallRole:
		return hazard{"is where Karmada is installed and its pods run", onPurpose}
	case role == ClusterRole && p.Site == ControlPlane:
		return hazard{"is where Karmada keeps the credentials for its members", onPurpose}
	case role == ClusterRole:
		return joinedMember(name, live)
	case role == ExecutionRole:
		return liveCluster(strings.TrimPrefix(name, ExecutionPrefix), live)
	}
	return hazard{}
}

// liveCluster goes by state, since Karmada deletes an execution space with the administrator's own certificate.
func liveCluster(name string, live Live) hazard {
	switch isLive, err := live.ClusterIsLive(name); {
	case err != nil:
		return unknown("may hold every workload of member cluster "+quoted(name), "that Cluster", err)
	case isLive:
		return hazard{"holds every workload of member cluster " + quoted(name), "unjoin the cluster instead, or run"}
	}
	return hazard{}
}

// joinedMember relies on unjoin and unregister deleting the member's account first.
func joinedMember(namespace string, live Live) hazard {
	accounts, err := live.SystemAccounts(namespace)
	if err != nil {
		return unknown("may hold the account with which Karmada reaches this cluster", "its ServiceAccounts", err)
	}
	for _, account := range accounts {
		if !slices.Contains(lingeringAccounts, account) {
			return hazard{
				fmt.Sprintf("holds ServiceAccount %s, with which Karmada reaches this cluster", quoted(account)),
				"unjoin the cluster instead, or run",
			}
		}
	}
	return hazard{}
}

func unknown(loss, what string, err error) hazard {
	return hazard{fmt.Sprintf("%s, and the guard could not read %s: %v", loss, what, err), "try again, or run"}
}
