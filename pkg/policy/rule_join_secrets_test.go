package policy_test

import (
	"testing"

	"github.com/karmada-guard/karmada-guard/pkg/policy"
)

func withTokyo(tokyo policy.Member, namespaces ...*policy.Object) policy.State {
	return policy.State{Clusters: map[string]*policy.Member{"tokyo": &tokyo}, Namespaces: byName(namespaces...)}
}

func TestJoinSecretDeletion(t *testing.T) {
	const owned = "{kind: Secret, metadata: {namespace: creds, name: tokyo, ownerReferences: [{apiVersion: cluster.karmada.io/v1alpha1, kind: Cluster, name: tokyo, uid: first}]}}"
	secrets := []policy.Reference{{Namespace: "creds", Name: "tokyo"}}
	live := policy.Member{UID: "first", Secrets: secrets}
	validation.run(t, policy.JoinSecretDeletion, policy.SecretResource, map[string]ruleCase{
		"in use": {
			old: owned, live: withTokyo(live),
			refusal: `Secret "creds/tokyo" holds the credentials with which Karmada reaches member cluster "tokyo", which is cut off without it; ` +
				"to change them, update the Secret; to remove the member, unjoin it" + onPurpose +
				"kubectl annotate secrets --namespace creds tokyo karmada-guard.io/allow-deletion=tokyo",
		},
		"ordinary":                   {old: "{metadata: {namespace: creds, name: tokyo}}", live: withTokyo(live), noCall: true},
		"of another kind of Cluster": {old: "{metadata: {name: tokyo, ownerReferences: [{apiVersion: cluster.x-k8s.io/v1beta1, kind: Cluster, name: tokyo}]}}", noCall: true},
		"after the unjoin":           {old: owned},
		"during the unjoin":          {old: owned, live: withTokyo(policy.Member{UID: "first", Secrets: secrets, Terminating: true})},
		"of an earlier join":         {old: owned, live: withTokyo(policy.Member{UID: "second", Secrets: secrets})},
		"no longer referred to":      {old: owned, live: withTokyo(policy.Member{UID: "first"})},
		"in a terminating namespace": {old: owned, live: withTokyo(live, &policy.Object{Name: "creds", Terminating: true})},
		"whose Cluster cannot be read": {
			old: owned, live: unreachable{}, warnings: []string{`Secret "creds/tokyo" was not checked, since the guard could not read its Cluster: timed out`},
		},
	})
}
