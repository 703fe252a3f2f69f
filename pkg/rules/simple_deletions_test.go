package rules_test

import (
	"testing"

	"github.com/karmada-guard/karmada-guard/pkg/karmada"
)

func TestCRDDeletion(t *testing.T) {
	crd := func(name, metadata string) string {
		return "{kind: CustomResourceDefinition, metadata: {name: " + name + ", " + metadata + "}}"
	}
	const loss = `CustomResourceDefinition "remedies.remedy.karmada.io" is Karmada's, and deleting it deletes every object of that kind`
	remedies := crd("remedies.remedy.karmada.io", "")
	validation.run(t, "crd-deletion", karmada.CRDs, map[string]ruleCase{
		"of Works": {
			old: crd(karmada.WorkCRD, ""),
			refusal: `CustomResourceDefinition "works.work.karmada.io" is Karmada's, and deleting it deletes every object of that kind, ` +
				"which removes every propagated object and namespace from every member; to upgrade it, apply the new version over it" + onPurpose +
				"kubectl annotate customresourcedefinitions.apiextensions.k8s.io works.work.karmada.io karmada-guard.io/allow-deletion=works.work.karmada.io --field-manager=unlock",
		},
		"under namespaces.deletion: Warn": {config: "namespaces: {deletion: Warn}", old: remedies, warnings: []string{loss + "; protection.crds: Deny would refuse this"}},
		"under Allow":                     {config: "protection: {crds: Allow}", old: remedies, noCall: true},
		"on the host":                     {config: "site: Cluster", old: remedies, noCall: true},
		"unlocked":                        {old: crd(karmada.WorkCRD, "annotations: {karmada-guard.io/allow-deletion: works.work.karmada.io}"), noCall: true},
		"of another group":                {old: crd("works.notkarmada.io", ""), noCall: true},
		"of a group that only holds it":   {old: crd("works.work.karmada.io.example.com", ""), noCall: true},
	})
}

func TestClusterAPIDeletion(t *testing.T) {
	const karmadas = "{kind: APIService, metadata: {name: v1alpha1.cluster.karmada.io}, spec: "
	validation.run(t, "cluster-api-deletion", karmada.APIServices, map[string]ruleCase{
		"Karmada's": {
			old: karmadas + "{service: {name: aggregated}}}",
			refusal: `APIService "v1alpha1.cluster.karmada.io" serves Karmada's Clusters, and without it Karmada neither schedules nor delivers anything; ` +
				"to change it, apply the new version over it" + onPurpose +
				"kubectl annotate apiservices.apiregistration.k8s.io v1alpha1.cluster.karmada.io karmada-guard.io/allow-deletion=v1alpha1.cluster.karmada.io --field-manager=unlock",
		},
		"that of a CRD": {old: karmadas + "{}}", noCall: true},
		"another":       {old: "{metadata: {name: v1beta1.metrics.k8s.io}, spec: {service: {name: metrics}}}", noCall: true},
	})
}
