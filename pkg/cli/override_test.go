package cli

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

const inOutage = "while the guard is down, an object with such a key is not delivered, and cannot be moved\n"

func TestCheckNotesWhatDependsOnTheGuard(t *testing.T) {
	for config, want := range map[string]string{
		"": "",
		"exclusions: {action: Warn, labels: ['ci/*']}":                        "",
		"exclusions: {action: Deny, presets: []}":                             "",
		"site: Cluster\nhnc: {enabled: true}\nexclusions: {labels: ['ci/*']}": "",
		"exclusions: {overridePolicy: false}":                                 "note: exclusions.overridePolicy is false, so only the guard removes excluded keys; " + inOutage,
		"exclusions: {labels: [a, 'ci/*'], failurePolicy: Ignore}": "note: Karmada removes exact keys only, so only the guard removes what matches ci/* (exclusions.labels[1]); " +
			"while the guard is down, such a key reaches the members\n",
		"exclusions: {action: Deny}": denyNote,
	} {
		inFolder(t, map[string]string{"config.yaml": header + config})
		got := run(t, "", "check", "--config", "config.yaml")
		assert.Equal(t, result{out: got.out, errOut: want}, got, config)
	}
}

const denyNote = "note: exclusions.action is Deny, so a workload with an excluded key cannot be moved; " +
	"if it got the key in an edit that was refused, a move leaves it on neither member until someone removes the key; prefer Strip\n"

func TestCheckJudgesOverridePolicies(t *testing.T) {
	inFolder(t, map[string]string{"config.yaml": header + "exclusions: {conflicts: Warn}", "deny.yaml": header})
	policyWith := func(spec string) string {
		return "{apiVersion: policy.karmada.io/v1alpha1, kind: OverridePolicy, metadata: {namespace: shop, name: prod}, spec: {" + spec + "}}"
	}
	const instance = "{argocd.argoproj.io/instance: shop}"
	selecting := policyWith("resourceSelectors: [{labelSelector: {matchLabels: " + instance + "}}]")
	for manifest, want := range map[string]string{
		selecting: `warned .* selects by the excluded label "argocd.argoproj.io/instance".*select by name`,
		policyWith("overriders: {plaintext: [{operator: add, path: /spec/selector, value: " + instance + "}]}"): "unchanged",
		policyWith("overriders: {labelsOverrider: [{operator: remove, value: " + instance + "}]}"):              "noted .* so it can be deleted",
		policyWith("overriders: {labelsOverrider: [{operator: add, value: " + instance + "}]}"):                 "noted .* never reaches a member",
	} {
		got := run(t, manifest, "check", "--config", "config.yaml", "-")
		assert.Equal(t, result{out: got.out}, got)
		assert.Regexp(t, "^FILE.*\n- +OverridePolicy shop/prod +"+want+".*\n$", got.out)
	}
	assert.Equal(t, 1, run(t, selecting, "check", "--config", "deny.yaml", "-").code)
	printed := run(t, "", "print", "override-policy", "--config", "config.yaml").out
	assert.Regexp(t, "karmada-guard +unchanged.*\n.*karmada-guard-namespaces +unchanged", run(t, printed, "check", "--config", "deny.yaml", "-").out)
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
	assert.Regexp(t, "(?s)kind: ValidatingAdmissionPolicy\n.*kind: ValidatingAdmissionPolicyBinding\n.*kind: ClusterOverridePolicy\n", got.out)
	assert.NotContains(t, got.out, "kept")
	assert.Regexp(t, "^note: .*puts its keys back.*karmada-guard unregister --purge\n$", got.errOut)
	assert.Equal(t, result{errOut: "note: this config has no override policy, since site is Cluster\n"}, run(t, "", "print", "override-policy", "--config", "host.yaml"))
}
