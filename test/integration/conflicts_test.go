package integration

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/karmada-guard/karmada-guard/pkg/karmada"
	"github.com/karmada-guard/karmada-guard/test/harness"
)

func TestTheAuthorOfAConflictHearsOfIt(t *testing.T) {
	f := newFixture(t)
	f.start("")
	f.awaitOverride(argoKeys...)
	harmless := strings.ReplaceAll(selectsByInstance, "kind: ConfigMap,", "kind: ConfigMap, name: web,")
	prod := target{harness.OverridePolicies, "default", "prod"}
	const dropName = `{"spec":{"resourceSelectors":[{"labelSelector":{"matchLabels":{"argocd.argoproj.io/instance":"shop"}}}]}}`

	f.step("a harmless policy makes no call", func(f *fixture) {
		f.withoutOverrideWrites(func() { f.withoutCalls(func() { f.kubectl(harmless, "apply", "-f", "-") }) })
	})
	isRefused := func(c *assert.CollectT) {
		assert.ErrorContains(c, f.tryPatch(prod, dropName), `denied request: this policy needs the excluded label "argocd.argoproj.io/instance"`)
	}
	f.step("by default, the API server refuses a conflict", func(f *fixture) {
		f.withoutCalls(func() { f.eventually(isRefused) })
		assert.Regexp(f, `override-conflicts +ok .* was refused`, f.cli("verify").out)
	})
	f.step("the guard puts its admission policy back, and never rewrites it at rest", func(f *fixture) {
		const both = "validatingadmissionpolicy,validatingadmissionpolicybinding"
		f.kubectl("", "delete", both, "karmada-guard")
		generations := func() string {
			return f.kubectl("", "get", both, "karmada-guard", "--ignore-not-found", "--output=jsonpath={.items[*].metadata.generation}")
		}
		f.eventually(func(c *assert.CollectT) { assert.Equal(c, "1 1", generations()) })
		written := strings.Count(f.guard.Output(), "changed a policy")
		f.reconfigure("namespaces: {install: [demo]}")
		f.eventually(isRefused)
		assert.Equal(f, "1 1", generations())
		assert.LessOrEqual(f, strings.Count(f.guard.Output(), "changed a policy"), written+1, "the last write may have been logged late")
	})
	f.step("under Warn, it draws a warning", func(f *fixture) {
		f.reconfigure("exclusions: {conflicts: Warn}")
		assert.Regexp(f, `override-conflicts +ok .* drew a warning`, f.cli("verify").out)
		f.kubectl(strings.Replace(selectsByInstance, "name: prod", "name: early", 1), "create", "-f", "-")
		require.NoError(f, f.tryPatch(prod, dropName))
		assert.Regexp(f, "needs the excluded label.*select by name", f.api.Warnings.Take())
	})
	f.reconfigure("")
	f.step("one that conflicts already stays editable", func(f *fixture) {
		f.eventually(isRefused)
		assert.NoError(f, f.tryPatch(target{harness.OverridePolicies, "default", "early"}, `{"spec":{"overrideRules":[]}}`))
	})
	f.step("the refusal outlasts the guard, a pause and an uninstall, but not a purge", func(f *fixture) {
		require.NoError(f, f.guard.Stop())
		require.Zero(f, f.cli("pause", "--yes").code)
		require.Zero(f, f.cli("unregister").code)
		f.eventually(isRefused)
		require.Zero(f, f.cli("unregister", "--purge").code)
		f.eventually(func(c *assert.CollectT) { assert.NoError(c, f.tryPatch(prod, dropName)) })
	})
}

func TestAMissingAdmissionPolicyIsReported(t *testing.T) {
	f := newFixture(t)
	f.deliverWhole()
	f.startWithout("validatingadmissionpolicies", "validatingadmissionpolicybindings")
	f.awaitOverride(argoKeys...)
	report := f.awaitAttention("missing-rights", "override-policy")
	assert.Contains(t, report.Attention[1].Detail, "ValidatingAdmissionPolicy karmada-guard or its binding is missing")
	assert.Regexp(t, `override-conflicts +failed`, f.cli("verify").out)

	f.paste(report.Attention[:1])
	f.awaitAttention()
	assert.Regexp(t, `override-conflicts +ok`, f.cli("verify").out)
}

func TestTheSecondOverridePolicyFollowsTheFirst(t *testing.T) {
	f := newFixture(t)
	f.deliverWhole()
	f.startWithout("karmada-guard-namespaces")
	version := func(name string) string { return f.kubectl("", "get", name, "-o=jsonpath={.metadata.resourceVersion}") }

	f.step("without the right to the second, the first works and status names the second", func(f *fixture) {
		_, err := f.api.AwaitOverridePolicy(f.Context())
		require.NoError(f, err)
		f.awaitLabels(space, managed(space, "execution", karmada.SystemLabel, "true"))
		report := f.awaitAttention("missing-rights", "override-policy")
		assert.Contains(f, report.Attention[1].Detail, "karmada-guard-namespaces is missing")
		assert.Zero(f, f.cli("verify").code)
	})
	f.step("with that right it selects Namespaces, and names no key", func(f *fixture) {
		require.NoError(f, f.api.Grant(f.Context(), f.guard))
		f.awaitOverride(argoKeys...)
		assert.JSONEq(f, `{"resourceSelectors":[{"apiVersion":"v1","kind":"Namespace"}]}`, f.kubectl("", "get", secondPolicy, "-o=jsonpath={.spec}"))
	})
	for name, change := range map[string]func(f *fixture){
		"a new key":          func(f *fixture) { f.reconfigure("exclusions: {labels: [ci.example.com/run]}") },
		"someone's deletion": func(f *fixture) { f.kubectl("", "delete", ownPolicy) },
	} {
		f.step("it is written again after "+name, func(f *fixture) {
			before := version(secondPolicy)
			change(f)
			f.eventually(func(c *assert.CollectT) { assert.NotEqual(c, before, version(secondPolicy)) })
		})
	}
}
