package rules_test

import (
	"testing"

	"github.com/karmada-guard/karmada-guard/pkg/karmada"
	"github.com/karmada-guard/karmada-guard/pkg/policy"
	"github.com/karmada-guard/karmada-guard/pkg/rules"
)

func TestAnchorDeletion(t *testing.T) {
	const anchor = "{kind: SubNamespace, metadata: {namespace: root, name: karmada-system}}"
	const loss = `namespace "karmada-system" is where Karmada is installed and its pods run`
	below := func(parent string) policy.State {
		return policy.State{Namespaces: byName(subNamespace("karmada-system", parent), subNamespace("shop", parent))}
	}
	validation.run(t, rules.AnchorDeletion, karmada.SubNamespaces, map[string]ruleCase{
		"of a managed namespace": {
			config: withAccurate, old: anchor, lookups: below("root"),
			refusal: `deleting SubNamespace "root/karmada-system" deletes its namespace: ` + loss + onPurpose + unlockNamespace("karmada-system"),
		},
		"of HNC, under Warn": {
			config: withHNC + "namespaces: {deletion: Warn}", resource: karmada.Anchors, old: anchor,
			lookups:  policy.State{Namespaces: byName(&policy.Object{Name: "karmada-system", Annotations: keys{rules.HNCParent: "root"}})},
			warnings: []string{loss + "; namespaces.deletion: Deny would refuse this"},
		},
		"of an ordinary namespace": {config: withAccurate, old: "{metadata: {namespace: root, name: shop}}", lookups: below("root"), noCall: true},
		"of a protected namespace": {
			config: withAccurate + "namespaces: {protect: [shop], deletion: Warn}", old: "{metadata: {namespace: root, name: shop}}", lookups: below("root"),
			warnings: []string{`namespace "shop" is protected by "shop" in namespaces.protect[0], and deleting it deletes all that is in it; namespaces.deletion: Deny would refuse this`},
		},
		"in a terminating namespace": {
			config: withAccurate, old: anchor,
			lookups: policy.State{Namespaces: byName(subNamespace("karmada-system", "root"), &policy.Object{Name: "root", Terminating: true})},
		},
		"that lost its name":       {config: withAccurate, old: anchor, lookups: below("another")},
		"with no namespace":        {config: withAccurate, old: anchor},
		"of a controller left off": {config: withHNC, old: anchor, lookups: below("root"), noCall: true},
		"whose namespace cannot be read": {
			config: withAccurate, old: anchor, lookups: unreachable{},
			refusal: `deleting SubNamespace "root/karmada-system" may delete a namespace that Karmada depends on, and the guard could not read its namespace: timed out; try again`,
		},
	})
}
