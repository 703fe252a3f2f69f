package policy_test

import (
	"testing"

	"github.com/karmada-guard/karmada-guard/pkg/policy"
)

func TestUnlabelledCredentials(t *testing.T) {
	secret := func(namespace, name string) string {
		return work("{kind: Secret, metadata: {namespace: " + namespace + ", name: " + name + ", labels: {karmada.io/managed: 'true'}}}")
	}
	live := withTokyo(policy.Member{Secrets: []policy.Reference{{Namespace: "creds", Name: "tokyo"}}})
	live.Discovered.Cluster = []string{"creds", "karmada-cluster"}
	validation.run(t, policy.UnlabelledCredentials, policy.WorkResource, map[string]ruleCase{
		"that a Cluster refers to": {object: secret("creds", "tokyo"), live: live, refusal: credentialsRefusal},
		"beside it":                {object: secret("creds", "registry"), live: live},
		"elsewhere":                {object: secret("shop", "tokyo"), live: live, noCall: true},
		"from the reserved name":   {object: secret("karmada-cluster", "tokyo"), live: live, noCall: true},
		"unchanged":                {object: secret("creds", "tokyo"), old: secret("creds", "tokyo"), live: live, noCall: true},
		"when no Cluster can be read": {
			config: "namespaces: {cluster: [cred*]}", object: secret("creds", "tokyo"), live: unreachable{},
			warnings: []string{`Secret "creds/tokyo" was not checked, since the guard could not read whether a Cluster refers to it: timed out`},
		},
	})
}
