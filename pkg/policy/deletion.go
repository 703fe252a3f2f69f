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

func (p *Policy) judgeDeletion(namespace *Object, live Live) Decision {
	h := p.hazardOf(namespace, live)
	if h == (hazard{}) {
		return Decision{}
	}
	_, cause := p.Role(namespace)
	problem := fmt.Sprintf("namespace %s %s", quoted(namespace.Name), h.loss)
	if p.Namespaces.Deletion == Warn {
		return Decision{Cause: cause, Warnings: []string{problem + "; namespaces.deletion: Deny would refuse this"}}
	}
	unlock := fmt.Sprintf("kubectl annotate namespace %s %s",
		shellWord(namespace.Name), shellWord(UnlockAnnotation+"="+namespace.Name))
	if _, copied := namespace.Annotations[UnlockAnnotation]; copied {
		unlock += " --overwrite"
	}
	return Decision{Cause: cause, Refusal: fmt.Sprintf("%s; %s: %s", problem, h.wayOut, unlock)}
}

func (p *Policy) hazardOf(namespace *Object, live Live) hazard {
	if namespace.Annotations[UnlockAnnotation] == namespace.Name {
		return hazard{}
	}
	switch role, _, err := p.liveRole(namespace, live); {
	case err != nil:
		return unknown("may be one that Karmada depends on", "the discovered namespaces", err)
	case role == InstallRole && p.Site == ControlPlane:
		return hazard{"holds Karmada's control plane, which stops without it", onPurpose}
	case role == InstallRole:
		return hazard{"is where Karmada is installed, and deleting it deletes that installation", onPurpose}
	case role == ClusterRole && p.Site == ControlPlane:
		return hazard{"is where Karmada keeps the credentials for its members", onPurpose}
	case role == ClusterRole:
		return joinedMember(namespace.Name, live)
	case role == ExecutionRole:
		return liveCluster(strings.TrimPrefix(namespace.Name, ExecutionPrefix), live)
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
