package integration

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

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
	f.step("by default, a conflict draws a warning", func(f *fixture) {
		require.NoError(f, f.tryPatch(prod, dropName))
		assert.Regexp(f, "selects by the excluded label.*select by name", f.api.Warnings.Take())
		assert.Regexp(f, `override-conflicts +ok .* drew a warning`, f.cli("verify").out)
	})
	f.reconfigure("exclusions: {conflicts: Deny}")
	f.step("under Deny it is refused", func(f *fixture) {
		assert.Contains(f, refusal(f, f.tryPatch(prod, dropName)), "select by name")
		assert.Regexp(f, `override-conflicts +ok .* was refused`, f.cli("verify").out)
	})
	f.step("it does not wait for a dead guard, and can be edited afterwards", func(f *fixture) {
		require.NoError(f, f.guard.Stop())
		require.NoError(f, f.mergePatch(prod, dropName, metav1.PatchOptions{}))
		require.NoError(f, f.guard.Start(f.Context()))
		assert.NoError(f, f.tryPatch(prod, `{"metadata":{"labels":{"team":"shop"}}}`))
		assert.NotEmpty(f, f.api.Warnings.Take())
	})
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
