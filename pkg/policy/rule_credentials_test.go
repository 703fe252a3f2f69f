package policy_test

import (
	"testing"

	"github.com/karmada-guard/karmada-guard/pkg/policy"
)

const credentialsRefusal = `Secret "creds/tokyo" holds the credentials of a member cluster, which must stay on the control plane; ` +
	"narrow the propagation policy that selects it, or start karmada-controller-manager with --skipped-propagating-namespaces='kube-.*,creds'"

func TestJoinCredentials(t *testing.T) {
	const secret = "{kind: Secret, metadata: {namespace: creds, name: tokyo, labels: {karmada.io/system: 'true'}}, data: "
	const listed = "namespaces: {cluster: [creds]}"
	delivery := work(secret + "{token: a}}")
	validation.run(t, policy.JoinCredentials, policy.WorkResource, map[string]ruleCase{
		"an ordinary Secret":         {object: work("{kind: Secret, metadata: {namespace: shop, name: tokyo}}"), noCall: true},
		"from an ordinary namespace": {object: delivery},
		"from a listed namespace":    {config: listed, object: delivery, refusal: credentialsRefusal},
		"from one made by a join": {
			object: delivery, refusal: credentialsRefusal,
			live: policy.State{Namespaces: byName(&policy.Object{Name: "creds", Labels: keys{policy.SystemLabel: "true"}})},
		},
		"unchanged":        {config: listed, object: delivery, old: delivery, noCall: true},
		"with a new token": {config: listed, object: work(secret + "{token: b}}"), old: delivery, refusal: credentialsRefusal},
		"from a namespace that cannot be read": {
			object: delivery, live: unreachable{},
			refusal: `Secret "creds/tokyo" may hold join credentials, and the guard could not look up its namespace: timed out; try again`,
		},
	})
}
