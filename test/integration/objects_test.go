package integration

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/karmada-guard/karmada-guard/pkg/policy"
)

func TestListedObjects(t *testing.T) {
	const config = `site: Cluster
protection:
  objects:
    - {resources: [customresourcedefinitions.apiextensions.k8s.io], names: ["*.cybozu.com"]}
    - {resources: [configmaps], namespaces: ["*-prod"]}
`
	f := newFixture(t)
	f.create("shop-prod", nil)
	f.add(`{apiVersion: v1, kind: ConfigMap, metadata: {namespace: shop-prod, name: own}}
---
{apiVersion: v1, kind: ConfigMap, metadata: {namespace: shop-prod, name: copy, labels: {karmada.io/managed: "true"}}}
---
{apiVersion: v1, kind: ConfigMap, metadata: {namespace: default, name: other}}`)
	crd, own := target{workCRD.resource, "", "subnamespaces.accurate.cybozu.com"}, target{configMaps, "shop-prod", "own"}
	f.start(config)

	f.step("what is listed is refused, and nothing else makes a call", func(f *fixture) {
		assert.Contains(f, refusal(f, f.tryDelete(crd, likeKubectl)), "protection.objects[0]")
		assert.Contains(f, refusal(f, f.tryDelete(own, likeKubectl)), "protection.objects[1]")
		f.withoutCalls(func() {
			for _, o := range []target{workCRD, {configMaps, "shop-prod", "copy"}, {configMaps, "default", "other"}} {
				assert.NoError(f, f.tryDelete(o, likeKubectl))
			}
		})
	})
	f.step("verify tries each entry, with the printed rights", func(f *fixture) {
		f.kubectl(f.cli("print", "rbac", "--verify", "--config", f.guard.ConfigFile).out, "apply", "-f", "-")
		result := f.cli("verify", "--config", f.guard.ConfigFile, "--kubeconfig", f.guard.Kubeconfig, "--wait=10s")
		assert.Equal(f, 0, result.code, result.errOut)
		assert.Regexp(f, `object-deletion +ok .*cybozu.*\nobject-deletion +ok .*shop-prod/own`, result.out)
	})
	f.step("an unlock that is left in place is reported", func(f *fixture) {
		f.runAsTold(refusal(f, f.tryDelete(own, likeKubectl)))
		assert.NoError(f, f.tryDelete(own, likeKubectl))
		f.paste(f.awaitAttention("unlocked own").Attention)
		f.awaitAttention()
	})
	f.step("an entry that can match nothing is a finding", func(f *fixture) {
		f.reconfigure(config + "    - {resources: [statefulsets, nodes], namespaces: [shop]}")
		report := f.awaitAttention("objects-setup", "objects-setup")
		assert.Contains(f, report.Attention[0].Detail, `protection.objects[2]: the API server has no resource "statefulsets"`)
		assert.Contains(f, report.Attention[1].Detail, `"nodes" is in no namespace`)
		assert.Equal(f, 1, f.cli("verify").code)
	})
	emptying := func() error {
		return f.api.CoreV1().ConfigMaps("shop-prod").DeleteCollection(f.Context(), metav1.DeleteOptions{DryRun: dryRun}, metav1.ListOptions{})
	}
	f.step("with the guard down, only the namespace controller does not wait", func(f *fixture) {
		require.NoError(f, f.guard.Stop())
		f.assertFailsClosed(f.tryDelete(crd, likeKubectl))
		f.assertFailsClosed(f.tryDelete(own, likeKubectl))
		assert.NoError(f, emptying())
		require.NoError(f, f.guard.Start(f.Context()))
	})
	f.step("a terminating namespace is emptied", func(f *fixture) {
		assert.Contains(f, refusal(f, emptying()), policy.UnlockAnnotation)
		require.NoError(f, f.remove("shop-prod"))
		assert.NoError(f, emptying())
	})
}
