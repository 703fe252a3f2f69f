package cli

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

const inOutage = "while it is down, an object with such a key is not delivered, and one that is moved runs on neither member\n"

func TestCheckNotesWhatDependsOnTheGuard(t *testing.T) {
	for config, want := range map[string]string{
		"": "",
		"exclusions: {action: Warn, labels: ['ci/*']}":                        "",
		"exclusions: {action: Deny, presets: []}":                             "",
		"site: Cluster\nhnc: {enabled: true}\nexclusions: {labels: ['ci/*']}": "",
		"exclusions: {overridePolicy: false}":                                 "note: exclusions.overridePolicy is false, so only the guard removes excluded keys; " + inOutage,
		"exclusions: {labels: [a, 'ci/*'], failurePolicy: Ignore}": "note: Karmada removes exact keys only, so only the guard removes what matches ci/* (exclusions.labels[1]); " +
			"while it is down, such a key reaches the members\n",
		"exclusions: {action: Deny}": denyNote,
	} {
		inFolder(t, map[string]string{"config.yaml": header + config})
		got := run(t, "", "check", "--config", "config.yaml")
		assert.Equal(t, result{out: got.out, errOut: want}, got, config)
	}
}

const denyNote = "note: exclusions.action is Deny, and Karmada deletes a workload's old Work before it creates the new one: " +
	"if it moves one that has an excluded key, that runs on neither member until someone removes the key or keeps it; prefer Strip\n"

func TestCheckNotesAnOverridePolicyThatMentionsAKey(t *testing.T) {
	inFolder(t, map[string]string{"config.yaml": header})
	const other = `{apiVersion: policy.karmada.io/v1alpha1, kind: OverridePolicy, metadata: {namespace: shop, name: prod},
  spec: {resourceSelectors: [{labelSelector: {matchLabels: {argocd.argoproj.io/instance: shop}}}]}}`
	got := run(t, other, "check", "--config", "config.yaml", "-")
	assert.Equal(t, result{out: got.out}, got)
	assert.Contains(t, got.out, `OverridePolicy shop/prod   noted     exclusions.presets[0] (argocd)   mentions the label "argocd.argoproj.io/instance", so only the guard removes it; `+inOutage)
	printed := run(t, "", "print", "override-policy", "--config", "config.yaml").out
	assert.Contains(t, run(t, printed, "check", "--config", "config.yaml", "-").out, "unchanged")
}

func TestPrintOverridePolicy(t *testing.T) {
	inFolder(t, map[string]string{
		"config.yaml": header + "exclusions: {presets: [], annotations: [b, a, b, kept], keep: {annotations: [kept]}}",
		"host.yaml":   header + "site: Cluster",
	})
	got := run(t, "", "print", "override-policy", "--config", "config.yaml")
	assert.Contains(t, got.out, `
spec:
  overrideRules:
  - overriders:
      annotationsOverrider:
      - operator: remove
        value:
          a: ""
          b: ""
`)
	assert.NotContains(t, got.out, "kept")
	assert.Regexp(t, "^note: .*stops matching.*fails.*kubectl delete clusteroverridepolicy karmada-guard\n$", got.errOut)
	assert.Equal(t, result{errOut: "note: this config has no override policy, since site is Cluster\n"}, run(t, "", "print", "override-policy", "--config", "host.yaml"))
}
