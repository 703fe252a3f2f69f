package policy

import "slices"

// JoinSecretDeletion refuses to delete a Secret with which Karmada reaches a member.
const JoinSecretDeletion Rule = "join-secret-deletion"

// SecretResource is the core Secret.
var SecretResource = Resource{Name: "secrets"}

var (
	protectJoinSecrets = setting{"protection.joinSecrets", func(p *Policy) Action { return p.Protection.JoinSecrets }}
	byCluster          = ownerKind{"cluster.karmada.io/v1alpha1", "Cluster"}
)

var joinSecretDeletion = rule{
	name:     JoinSecretDeletion,
	setting:  protectJoinSecrets,
	requests: protectJoinSecrets.covers(SecretResource, "v1"),
	// It fails open, since the garbage collector makes the same request in every unjoin.
	validating: whileLocked(fixed(byCluster.owns()), nil, judgeJoinSecretDeletion),
	rights:     clusterLookups,
	verifyRights: func(p *Policy) []Right {
		return append(clusterLookups(p), may(true, SecretResource, "get", "delete")...)
	},
}

func judgeJoinSecretDeletion(p *Policy, r Request) Decision {
	secret := r.Old
	owner, owned := byCluster.ownerOf(secret)
	if !owned {
		return Decision{}
	}
	cluster, err := detailsOf(r.Live).Cluster(owner.Name)
	if err != nil {
		return unchecked(secret, "its Cluster", err)
	}
	if cluster == nil || cluster.Terminating || !owner.is(cluster.UID) || !slices.Contains(cluster.Secrets, Reference{secret.Namespace, secret.Name}) {
		return Decision{}
	}
	switch terminating, err := inTerminatingNamespace(secret, r.Live); {
	case err != nil:
		return unchecked(secret, "its namespace", err)
	case terminating:
		return Decision{}
	}
	return protectJoinSecrets.protect(p, r, risk{
		loss:   "holds the credentials with which Karmada reaches member cluster " + quoted(owner.Name) + ", which is cut off without it",
		wayOut: "to change them, update the Secret; to remove the member, unjoin it; " + onPurpose,
	})
}
