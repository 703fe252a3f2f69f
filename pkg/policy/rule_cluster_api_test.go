package policy_test

import (
	"testing"

	"github.com/karmada-guard/karmada-guard/pkg/policy"
)

func TestClusterAPIDeletion(t *testing.T) {
	const karmadas = "{kind: APIService, metadata: {name: v1alpha1.cluster.karmada.io}, spec: "
	validation.run(t, policy.ClusterAPIDeletion, policy.APIServiceResource, map[string]ruleCase{
		"Karmada's": {
			old: karmadas + "{service: {name: aggregated}}}",
			refusal: `APIService "v1alpha1.cluster.karmada.io" serves Karmada's Clusters, and without it Karmada neither schedules nor delivers anything; ` +
				"to change it, apply the new version over it" + onPurpose +
				"kubectl annotate apiservices.apiregistration.k8s.io v1alpha1.cluster.karmada.io karmada-guard.io/allow-deletion=v1alpha1.cluster.karmada.io",
		},
		"that of a CRD": {old: karmadas + "{}}", noCall: true},
		"another":       {old: "{metadata: {name: v1beta1.metrics.k8s.io}, spec: {service: {name: metrics}}}", noCall: true},
	})
}
