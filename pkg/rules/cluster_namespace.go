package rules

import (
	"fmt"
	"slices"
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
	joined := func(account string) risk {
		// Deleting the Cluster leaves the account, and then an unjoin fails. A member cannot tell which is the case.
		return risk{
			loss:   fmt.Sprintf("holds ServiceAccount %s, with which Karmada reaches this cluster", message.Quote(account)),
			wayOut: "while Karmada has its Cluster, an unjoin removes both; if that is already deleted, run",
		}
	}
	labelled, err := lookups.SystemAccounts(namespace)
	if err != nil {
		return unknown("may hold the account with which Karmada reaches this cluster", "its ServiceAccounts", err)
	}
	for _, account := range labelled {
		if !slices.Contains(accountsLeftByUnjoin, account) {
			return joined(account)
		}
	}

	// The rights of release 0.1.0 do not cover the rest, and an unjoin must finish with them.
	var found risk
	exists := func(resource karmada.Resource, namespace, name string) bool {
		exists, err := lookups.Exists(resource, karmada.Reference{Namespace: namespace, Name: name})
		if err != nil {
			found = risk{loss: couldNotRead(resource.Name, err), unchecked: true}
		}
		return exists
	}
	if slices.ContainsFunc(installedDeployments, func(name string) bool { return exists(karmada.Deployments, namespace, name) }) {
		return riskToHost
	}
	accounts, err := lookups.ServiceAccounts(namespace)
	if err != nil {
		return risk{loss: couldNotRead("its ServiceAccounts", err), unchecked: true}
	}
	// A join by Karmada 1.10 or older left no label.
	for _, account := range accounts {
		if strings.HasPrefix(account, "karmada-") && !slices.Contains(accountsLeftByUnjoin, account) &&
			exists(karmada.ClusterRoleBindings, "", "karmada-controller-manager:"+account) {
			return joined(account)
		}
	}
	return found
}
