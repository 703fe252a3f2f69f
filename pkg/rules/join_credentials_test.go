package rules_test

import (
	"testing"

	"github.com/karmada-guard/karmada-guard/pkg/karmada"
	"github.com/karmada-guard/karmada-guard/pkg/policy"
	"github.com/karmada-guard/karmada-guard/pkg/rules"
)

const credentialsRefusal = `Secret "creds/tokyo" holds the credentials of a member cluster, which must stay on the control plane; ` +
	"narrow the propagation policy that selects it, or start karmada-controller-manager with --skipped-propagating-namespaces='kube-.*,creds'"

func TestJoinCredentials(t *testing.T) {
	const secret = "{kind: Secret, metadata: {namespace: creds, name: tokyo, labels: {karmada.io/system: 'true'}}, data: "
	const listed = "namespaces: {cluster: [creds]}"
	delivery := work(secret + "{token: a}}")
	validation.run(t, rules.JoinCredentials, karmada.Works, map[string]ruleCase{
		"an ordinary Secret":         {object: work("{kind: Secret, metadata: {namespace: shop, name: tokyo}}"), noCall: true},
		"from an ordinary namespace": {object: delivery},
		"from a listed namespace":    {config: listed, object: delivery, refusal: credentialsRefusal},
		"from one made by a join": {
			object: delivery, refusal: credentialsRefusal,
			lookups: policy.State{Namespaces: byName(&policy.Object{Name: "creds", Labels: keys{karmada.SystemLabel: "true"}})},
		},
		"unchanged":        {config: listed, object: delivery, old: delivery, noCall: true},
		"with a new token": {config: listed, object: work(secret + "{token: b}}"), old: delivery, refusal: credentialsRefusal},
		"from a namespace that cannot be read": {
			object: delivery, lookups: unreachable{},
			refusal: `Secret "creds/tokyo" may hold join credentials, and the guard could not look that up: timed out; try again`,
		},
	})
}

func TestUnlabelledCredentials(t *testing.T) {
	secret := func(namespace, name string) string {
		return work("{kind: Secret, metadata: {namespace: " + namespace + ", name: " + name + ", labels: {karmada.io/managed: 'true'}}}")
	}
	lookups := withTokyo(karmada.Cluster{Secrets: []karmada.Reference{{Namespace: "creds", Name: "tokyo"}}})
	lookups.Discovered.Cluster = []string{"creds", "karmada-cluster"}
	validation.run(t, rules.UnlabelledCredentials, karmada.Works, map[string]ruleCase{
		"that a Cluster refers to": {object: secret("creds", "tokyo"), lookups: lookups, refusal: credentialsRefusal},
		"beside it":                {object: secret("creds", "registry"), lookups: lookups},
		"elsewhere":                {object: secret("shop", "tokyo"), lookups: lookups, noCall: true},
		"from the reserved name":   {object: secret("karmada-cluster", "tokyo"), lookups: lookups, noCall: true},
		"unchanged":                {object: secret("creds", "tokyo"), old: secret("creds", "tokyo"), lookups: lookups, noCall: true},
		"when no Cluster can be read": {
			config: "namespaces: {cluster: [cred*]}", object: secret("creds", "tokyo"), lookups: unreachable{},
			refusal: `Secret "creds/tokyo" may hold join credentials, and the guard could not look that up: timed out; try again`,
		},
		"with a token, it waits for the guard": {
			object: work("{kind: Secret, metadata: {namespace: creds, name: tokyo}, data: {token: a}}"), webhook: "-token",
			lookups: lookups, refusal: credentialsRefusal,
		},
		"without one, it does not": {object: secret("creds", "registry"), lookups: lookups, webhook: "-token", noCall: true},
		"nor does a token from elsewhere": {
			object: work("{kind: Secret, metadata: {namespace: shop, name: tokyo}, data: {token: a}}"), lookups: lookups, webhook: "-token", noCall: true,
		},
	})
}
