package rules_test

import (
	"testing"

	"github.com/karmada-guard/karmada-guard/pkg/karmada"
	"github.com/karmada-guard/karmada-guard/pkg/policy"
	"github.com/karmada-guard/karmada-guard/pkg/rules"
)

func withTokyo(tokyo karmada.Cluster, namespaces ...*policy.Object) policy.State {
	return policy.State{Clusters: map[string]*karmada.Cluster{"tokyo": &tokyo}, Namespaces: byName(namespaces...)}
}

func TestJoinSecretDeletion(t *testing.T) {
	const owned = "{kind: Secret, metadata: {namespace: creds, name: tokyo, ownerReferences: [{apiVersion: cluster.karmada.io/v1alpha1, kind: Cluster, name: tokyo, uid: first}]}}"
	const unchecked = `Secret "creds/tokyo" was not checked, since the guard could not read its Cluster: timed out`
	secrets := []karmada.Reference{{Namespace: "creds", Name: "tokyo"}}
	lookups := karmada.Cluster{UID: "first", Secrets: secrets}
	validation.run(t, rules.JoinSecretDeletion, karmada.Secrets, map[string]ruleCase{
		"in use": {
			old: owned, shape: byKubectl, lookups: withTokyo(lookups),
			refusal: `Secret "creds/tokyo" holds the credentials with which Karmada reaches member cluster "tokyo", which is cut off without it; ` +
				"to change them, update the Secret; to remove the member, unjoin it" + onPurpose +
				"kubectl annotate secrets --namespace creds tokyo karmada-guard.io/allow-deletion=tokyo --field-manager=unlock",
		},
		"ordinary":                   {old: "{metadata: {namespace: creds, name: tokyo}}", lookups: withTokyo(lookups), noCall: true},
		"of another kind of Cluster": {old: "{metadata: {name: tokyo, ownerReferences: [{apiVersion: cluster.x-k8s.io/v1beta1, kind: Cluster, name: tokyo}]}}", noCall: true},
		"after the unjoin":           {old: owned, shape: byGarbageCollector, webhook: byController},
		"during the unjoin":          {old: owned, shape: byKubectl, lookups: withTokyo(karmada.Cluster{UID: "first", Secrets: secrets, Terminating: true})},
		"of an earlier join":         {old: owned, shape: byKubectl, lookups: withTokyo(karmada.Cluster{UID: "second", Secrets: secrets})},
		"no longer referred to":      {old: owned, shape: byKubectl, lookups: withTokyo(karmada.Cluster{UID: "first"})},
		"in a terminating namespace": {old: owned, shape: byKubectl, lookups: withTokyo(lookups, &policy.Object{Name: "creds", Terminating: true})},
		"whose Cluster cannot be read": {
			old: owned, shape: byKubectl, lookups: unreachable{}, refusal: unchecked + "; try again",
		},
		"the garbage collector does not wait for that": {
			old: owned, shape: byGarbageCollector, webhook: byController, lookups: unreachable{}, warnings: []string{unchecked},
		},
	})
}
