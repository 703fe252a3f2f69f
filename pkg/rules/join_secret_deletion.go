package rules

import (
	"slices"

	"github.com/karmada-guard/karmada-guard/pkg/karmada"
	"github.com/karmada-guard/karmada-guard/pkg/message"
	"github.com/karmada-guard/karmada-guard/pkg/policy"
)

// JoinSecretDeletion refuses to delete a Secret with which Karmada reaches a member.
const JoinSecretDeletion policy.Rule = "join-secret-deletion"

var byCluster = ownerKind{karmada.Clusters.APIVersion(), "Cluster"}

var joinSecretDeletion = deletion{
	name:              JoinSecretDeletion,
	setting:           setting{"protection.joinSecrets", func(p *policy.Policy) policy.Action { return p.Protection.JoinSecrets }},
	resources:         []karmada.Resource{karmada.Secrets},
	conditionCEL:      fixed(byCluster.ownsCEL()),
	risk:              riskToJoinSecret,
	controllersDelete: true,
	rights:            clusterLookups,
}

func riskToJoinSecret(_ *policy.Policy, r policy.Request) risk {
	secret := r.Old
	owner, owned := byCluster.ownerOf(secret)
	if !owned {
		return risk{}
	}
	cluster, err := r.Lookups.Cluster(owner.Name)
	if err != nil {
		return notChecked("its Cluster", err)
	}
	if cluster == nil || cluster.Terminating || !owner.Is(cluster.UID) || !slices.Contains(cluster.Secrets, secret.Reference()) {
		return risk{}
	}
	return risk{
		loss: "holds the credentials with which Karmada reaches member cluster " + message.Quote(owner.Name) +
			", which is cut off without it",
		wayOut: "to change them, update the Secret; to remove the member, unjoin it; " + onPurpose,
	}
}
