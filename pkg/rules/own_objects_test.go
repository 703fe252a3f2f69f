package rules_test

import (
	"testing"

	"github.com/karmada-guard/karmada-guard/pkg/karmada"
	"github.com/karmada-guard/karmada-guard/pkg/rules"
)

func TestOwnObjects(t *testing.T) {
	delivering := func(kind, name string) string {
		return work("{apiVersion: admissionregistration.k8s.io/v1, kind: " + kind + ", metadata: {name: " + name + "}}")
	}
	const harm = ` "karmada-guard" is the guard's own, and on a member it would refuse writes that it cannot judge, or replace that of the member's own guard; `
	webhooks := delivering("ValidatingWebhookConfiguration", "karmada-guard")
	cases := map[string]ruleCase{
		"someone else's":    {object: delivering("ValidatingWebhookConfiguration", "cert-manager"), noCall: true},
		"another kind":      {object: work("{apiVersion: v1, kind: ConfigMap, metadata: {name: karmada-guard}}"), noCall: true},
		"delivered already": {old: webhooks, object: webhooks, noCall: true},
		"added to a Work":   {old: work(clean), object: webhooks, refusal: "ValidatingWebhookConfiguration" + harm + "narrow the propagation policy that selects it"},
		"in a trial": {
			config: trial, object: webhooks, warnings: []string{"ValidatingWebhookConfiguration" + harm + "namespaces.deletion: Deny would refuse this"},
		},
	}
	for _, kind := range []string{"MutatingWebhookConfiguration", "ValidatingWebhookConfiguration", "ValidatingAdmissionPolicy", "ValidatingAdmissionPolicyBinding"} {
		cases[kind] = ruleCase{object: delivering(kind, "karmada-guard"), refusal: kind + harm + "narrow the propagation policy that selects it"}
	}
	validation.run(t, rules.OwnObjects, karmada.Works, cases)
}
