package rules

import (
	"fmt"
	"strings"

	"github.com/karmada-guard/karmada-guard/pkg/karmada"
	"github.com/karmada-guard/karmada-guard/pkg/message"
	"github.com/karmada-guard/karmada-guard/pkg/policy"
)

var (
	// accountsLeftByUnjoin are still there when unjoin and unregister delete the namespace.
	accountsLeftByUnjoin = []string{"karmada-impersonator", "karmada-agent-sa"}
	// karmadactl init labels its namespace as a join does, and puts these in it. deinit deletes them first.
	installedDeployments = []string{"karmada-apiserver", "karmada-controller-manager"}

	riskToHost = risk{loss: "is where Karmada is installed and its pods run", wayOut: onPurpose}
)

func memberLookups() []Right {
	rights := append(May(karmada.ServiceAccounts, "list"), May(karmada.ClusterRoleBindings, "get")...)
	for _, name := range installedDeployments {
		rights = append(rights, MayNamed(karmada.Deployments, name, "get")...)
	}
	return rights
}

// riskToClusterNamespace is for a host or a member. It relies on unjoin and unregister deleting the member's account first.
func riskToClusterNamespace(namespace string, lookups policy.Lookups) risk {
	const mayBeJoined = "may hold the account with which Karmada reaches this cluster"
	labelled, err := lookups.SystemAccounts(namespace)
	if err != nil {
		return unknown(mayBeJoined, "its ServiceAccounts", err)
	}
	if accounts := without(labelled, accountsLeftByUnjoin); len(accounts) > 0 {
		return riskToJoin(accounts[0])
	}

	for _, name := range installedDeployments {
		switch exists, err := lookups.Exists(karmada.Deployments, karmada.Reference{Namespace: namespace, Name: name}); {
		case err != nil:
			return unknown("may be where Karmada is installed", "its Deployments", err)
		case exists:
			return riskToHost
		}
	}

	// A join by Karmada 1.10 or older left no label.
	accounts, err := lookups.ServiceAccounts(namespace)
	if err != nil {
		return unknown(mayBeJoined, "its ServiceAccounts", err)
	}
	for _, account := range without(accounts, accountsLeftByUnjoin) {
		if !strings.HasPrefix(account, "karmada-") {
			continue
		}
		binding := karmada.Reference{Name: "karmada-controller-manager:" + account}
		switch exists, err := lookups.Exists(karmada.ClusterRoleBindings, binding); {
		case err != nil:
			return unknown(mayBeJoined, "that account's ClusterRoleBinding", err)
		case exists:
			return riskToJoin(account)
		}
	}
	return risk{}
}

// riskToJoin names two ways out. Deleting the Cluster leaves the account, and then an unjoin fails. A member cannot tell which is the case.
func riskToJoin(account string) risk {
	return risk{
		loss:   fmt.Sprintf("holds ServiceAccount %s, with which Karmada reaches this cluster", message.Quote(account)),
		wayOut: "while Karmada has its Cluster, an unjoin removes both; if that is already deleted, run",
	}
}
