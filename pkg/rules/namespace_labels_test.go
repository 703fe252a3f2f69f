package rules_test

import (
	"testing"

	"github.com/karmada-guard/karmada-guard/pkg/karmada"
	"github.com/karmada-guard/karmada-guard/pkg/rules"
)

const (
	withDemo      = "namespaces: {install: [demo]}"
	installLabels = "labels: {app.kubernetes.io/managed-by: Helm, karmada-guard.io/role: install, namespace.karmada.io/skip-auto-propagation: 'true'}"
)

func TestNamespaceLabelsAreSet(t *testing.T) {
	all := func(name, role string) []string {
		on := ` on Namespace "` + name + `"`
		return []string{"set label app.kubernetes.io/managed-by=karmada" + on, "set label karmada-guard.io/role=" + role + on, "set label namespace.karmada.io/skip-auto-propagation=true" + on}
	}
	mutation.run(t, rules.NamespaceLabels, karmada.Namespaces, map[string]ruleCase{
		"ordinary":           {object: namespace("shop", ""), noCall: true},
		"install":            {config: withDemo, object: namespace("demo", ""), warnings: all("demo", "install")},
		"execution":          {config: "namespaces: {install: [karmada-*]}", object: namespace("karmada-es-tokyo", ""), warnings: all("karmada-es-tokyo", "execution")},
		"execution, on host": {config: "site: Cluster", object: namespace("karmada-es-tokyo", ""), noCall: true},
		"labelled by Helm":   {config: withDemo, object: namespace("demo", installLabels), noCall: true},
		"generated name":     {config: "namespaces: {cluster: [creds-*]}", object: "{kind: Namespace, metadata: {generateName: creds-}}", warnings: all("creds-...", "cluster")},
		"to be propagated, with a further label": {
			config: "namespaces: {install: [demo], propagate: [demo], labels: {tier: one}}", object: namespace("demo", installLabels),
			warnings: []string{`removed label "namespace.karmada.io/skip-auto-propagation" from Namespace "demo"`, `set label tier=one on Namespace "demo"`},
		},
		"no longer managed": {object: namespace("demo", installLabels), warnings: []string{`removed label "karmada-guard.io/role" from Namespace "demo"`}},
		"a new sub-namespace": {
			config: withAccurate + "hnc: {enabled: true}", object: namespace("leaf", "annotations: {hnc.x-k8s.io/subnamespace-of: karmada-system}"),
			warnings: all("leaf", "install"),
		},
		"whose parent cannot be read": {config: withAccurate, object: namespace("leaf", "labels: {accurate.cybozu.com/parent: root}"), lookups: unreachable{}},
	})
}

func TestNamespaceLabelsAreRequired(t *testing.T) {
	const wayOut = "; try again, and if this repeats, look for a mutating webhook that undoes the guard's labels"
	validation.run(t, rules.NamespaceLabels, karmada.Namespaces, map[string]ruleCase{
		"labelled":           {config: withDemo, object: namespace("demo", installLabels), noCall: true},
		"on a host":          {config: "site: Cluster\n" + withDemo, object: namespace("demo", ""), noCall: true},
		"an execution space": {object: namespace("karmada-es-tokyo", ""), noCall: true},
		"a reserved name":    {object: namespace("karmada-cluster", ""), noCall: true},
		"unlabelled": {
			config: withDemo, object: namespace("demo", ""),
			refusal: `namespace "demo" is Karmada's install namespace and must have the labels app.kubernetes.io/managed-by=karmada, ` +
				"karmada-guard.io/role=install, namespace.karmada.io/skip-auto-propagation=true" + wayOut,
		},
		"to be propagated": {
			config: "namespaces: {install: [demo], propagate: [demo]}", object: namespace("demo", installLabels),
			refusal: `namespace "demo" is Karmada's install namespace and must have the labels no namespace.karmada.io/skip-auto-propagation` + wayOut,
		},
		"that a peer may have discovered": {
			object: namespace("demo", ""), lookups: unreachable{}, noCall: true,
			refusal: `namespace "demo" may be one that Karmada depends on, and the guard could not read the discovered namespaces: timed out; try again`,
		},
	})
}
