package rules_test

import (
	"strings"
	"testing"

	"github.com/karmada-guard/karmada-guard/pkg/karmada"
	"github.com/karmada-guard/karmada-guard/pkg/rules"
)

func TestConfiguredCopiers(t *testing.T) {
	const (
		copiers = `site: Cluster
copiers:
  - {preset: kyverno}
  - {name: syncer, users: ["system:serviceaccount:*:syncer"], resources: [configmaps], marker: {label: x.io/from}, unless: {annotation: x.io/pull}, keep: {labels: [x.io/id]}}
`
		user = "system:serviceaccount:tools:syncer"
	)
	copied := trackedCopy("x.io/from: root", "", "")
	needed := "{kind: ConfigMap, metadata: {namespace: shop, name: web, labels: {x.io/from: root, x.io/id: one}}}"
	mutation.runFor(t, rules.CopierExclusions, "syncer-exclusions", configMaps, map[string]ruleCase{
		"a copy":                    {config: copiers, user: user, object: copied, warnings: []string{removed}},
		"a source":                  {config: copiers, user: user, object: trackedCopy("", "", ""), noCall: true},
		"one that it only fills":    {config: copiers, user: user, object: trackedCopy("x.io/from: root", "x.io/pull: root", ""), noCall: true},
		"a forged marker":           {config: copiers, user: "alice", object: copied, noCall: true},
		"an implausible user":       {config: copiers, user: "system:serviceaccount:" + strings.Repeat("a", 400) + ":syncer", object: copied, noCall: true},
		"another copier's marker":   {config: copiers, user: user, object: trackedCopy("generate.kyverno.io/source-uid: one", "", ""), noCall: true},
		"another copier's resource": {config: copiers, user: user, object: copied, resource: karmada.Secrets, noCall: true},
		"needed keys, by pattern":   {config: copiers + "exclusions: {labels: [x.io/*]}", user: user, object: needed, noCall: true},
		"needed keys, by name":      {config: copiers + "exclusions: {labels: [x.io/from, x.io/id]}", user: user, object: needed, noCall: true},
		"a key that another needs": {
			config: copiers + "exclusions: {presets: [], labels: [app.kubernetes.io/*]}", user: user, object: trackedCopy("x.io/from: root, app.kubernetes.io/managed-by: Helm", "", ""),
			warnings: []string{`removed label "app.kubernetes.io/managed-by" from ConfigMap "shop/web"`},
		},
	})
	validation.runFor(t, rules.CopierExclusions, "syncer-exclusions", configMaps, map[string]ruleCase{
		"under Deny":             {config: copiers + "exclusions: {action: Deny}", user: user, object: copied, refusal: denied},
		"under Deny, an old key": {config: copiers + "exclusions: {action: Deny}", user: user, object: copied, old: copied, warnings: []string{excluded}},
		"under Warn":             {config: copiers + "exclusions: {action: Warn}", user: user, object: copied, warnings: []string{excluded}},
	})
}

func TestSecretsThatExternalSecretsMayShare(t *testing.T) {
	const (
		preset  = "site: Cluster\ncopiers: [{preset: external-secrets}]"
		user    = "system:serviceaccount:external-secrets:external-secrets"
		managed = "reconcile.external-secrets.io/managed: 'true'"
	)
	withKey := trackedCopy(managed, "", "")
	withoutKey := "{kind: ConfigMap, metadata: {namespace: shop, name: web, labels: {" + managed + "}}}"
	mutation.runFor(t, rules.CopierExclusions, "external-secrets-exclusions", karmada.Secrets, map[string]ruleCase{
		"it makes one with no owner":     {config: preset, user: user, object: withKey, warnings: []string{removed}},
		"it adds the key":                {config: preset, user: user, object: withKey, old: withoutKey, warnings: []string{removed}},
		"it merges into someone else's":  {config: preset, user: user, object: withKey, old: trackedCopy("", "", "")},
		"it refreshes someone else's":    {config: preset, user: user, object: withKey, old: withKey, noCall: true},
		"someone else writes such a one": {config: preset, user: "alice", object: withKey, noCall: true},
	})
}
