package policy_test

import (
	"testing"

	"github.com/karmada-guard/karmada-guard/pkg/policy"
)

func TestCRDDeletion(t *testing.T) {
	crd := func(name, metadata string) string {
		return "{kind: CustomResourceDefinition, metadata: {name: " + name + ", " + metadata + "}}"
	}
	const loss = `CustomResourceDefinition "remedies.remedy.karmada.io" is Karmada's, and deleting it deletes every object of that kind`
	remedies := crd("remedies.remedy.karmada.io", "")
	validation.run(t, policy.CRDDeletion, policy.CRDResource, map[string]ruleCase{
		"of Works": {
			old: crd(policy.WorkCRD, ""),
			refusal: `CustomResourceDefinition "works.work.karmada.io" is Karmada's, and deleting it deletes every object of that kind, ` +
				"which removes every propagated object and namespace from every member; to upgrade it, apply the new version over it" + onPurpose +
				"kubectl annotate customresourcedefinitions.apiextensions.k8s.io works.work.karmada.io karmada-guard.io/allow-deletion=works.work.karmada.io",
		},
		"under namespaces.deletion: Warn": {config: "namespaces: {deletion: Warn}", old: remedies, warnings: []string{loss + "; protection.crds: Deny would refuse this"}},
		"under Allow":                     {config: "protection: {crds: Allow}", old: remedies, noCall: true},
		"on the host":                     {config: "site: Cluster", old: remedies, noCall: true},
		"unlocked":                        {old: crd(policy.WorkCRD, "annotations: {karmada-guard.io/allow-deletion: works.work.karmada.io}"), noCall: true},
		"of another group":                {old: crd("works.notkarmada.io", ""), noCall: true},
		"of a group that only holds it":   {old: crd("works.work.karmada.io.example.com", ""), noCall: true},
	})
}
