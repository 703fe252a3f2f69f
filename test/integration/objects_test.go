package integration

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/karmada-guard/karmada-guard/pkg/karmada"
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
		f.runAsTold(refusal(f, f.remove("shop-prod")))
		require.NoError(f, f.remove("shop-prod"))
		assert.NoError(f, emptying())
	})
}

func TestProtectingAnApplication(t *testing.T) {
	f := newFixture(t)
	f.deliverWhole()
	f.create("empty", nil)
	f.add(`{apiVersion: v1, kind: Service, metadata: {namespace: shop, name: web, labels: {env: prod}}, spec: {ports: [{port: 80}]}}
---
{apiVersion: hnc.x-k8s.io/v1alpha2, kind: HierarchyConfiguration, metadata: {namespace: shop, name: hierarchy, labels: {env: prod}}}
---
{apiVersion: v1, kind: Secret, metadata: {namespace: empty, name: sh.helm.release.v1.web.v1, labels: {env: prod}}}
---
{apiVersion: v1, kind: ConfigMap, metadata: {namespace: empty, name: scratch, labels: {env: prod, scratch: ""}}}`)
	f.start(`protection: {objects: [{resources: ["*"], selector: "env=prod,!scratch"}]}`)
	f.awaitAttention()
	service := target{karmada.Services.GVR(), "shop", "web"}
	crd := target{workCRD.resource, "", karmada.Hierarchies.String()}

	f.step("only the deletion of what is selected makes a call", func(f *fixture) {
		assert.Contains(f, refusal(f, f.tryDelete(service, likeKubectl)), `Service "shop/web" is protected by protection.objects[0]`)
		f.withoutCalls(func() {
			f.kubectl("", "annotate", "service", "web", "--namespace=shop", "edited=yes")
			assert.NoError(f, f.tryDelete(target{configMaps, "empty", "scratch"}, likeKubectl))
			assert.NoError(f, f.tryDelete(target{secrets, "empty", "sh.helm.release.v1.web.v1"}, likeKubectl))
			assert.NoError(f, f.tryDelete(boundWork, likeKarmada))
		})
	})
	f.step("a namespace or a CRD cannot take it along", func(f *fixture) {
		assert.Contains(f, refusal(f, f.tryRemove("shop")), `protects: HierarchyConfiguration "shop/hierarchy", Service "shop/web"; `)
		assert.Contains(f, refusal(f, f.tryDelete(crd, likeKubectl)), `protects: HierarchyConfiguration "shop/hierarchy"; `)
		assert.NoError(f, f.tryRemove("empty"))
		assert.NoError(f, f.tryDelete(target{workCRD.resource, "", karmada.Anchors.String()}, likeKubectl))
	})
	f.step("status and verify show it", func(f *fixture) {
		assert.Regexp(f, `\* labelled env=prod,!scratch +2 objects: 1 HierarchyConfiguration, 1 Service\n`, f.cli("status").out)
		assert.Regexp(f, `object-deletion +ok .*shop/web`, f.cli("verify").out)
		f.unlock("shop", "shop")
		f.paste(f.awaitAttention("unlocked shop").Attention)
	})
	f.step("without the right to list, it refuses and says why", func(f *fixture) {
		defer f.revoke("*", "list")()
		assert.Regexp(f, "may take protected objects with it, and the guard could not read them: .* is forbidden", refusal(f, f.tryRemove("empty")))
	})
	f.step("taking the label off ends it", func(f *fixture) {
		f.kubectl("", "label", "service", "web", "--namespace=shop", "env-")
		assert.NoError(f, f.tryDelete(service, likeKubectl))
	})
	f.step("with the guard down, an unlock still works", func(f *fixture) {
		require.NoError(f, f.guard.Stop())
		f.assertFailsClosed(f.tryRemove("shop"))
		f.assertFailsClosed(f.tryDelete(crd, likeKubectl))
		assert.NoError(f, f.tryDelete(boundWork, likeKarmada))
		f.unlock("shop", "shop")
		assert.NoError(f, f.tryRemove("shop"))
	})
}

func TestAnUnlockLeavesARecord(t *testing.T) {
	f := newFixture(t)
	f.deliverWhole()
	f.create("ordinary", nil)
	f.start("namespaces: {protect: [shop]}")
	awaitRecord := func(f *fixture, rule, object string) {
		f.awaitMetrics(`decisions_total{outcome="unlocked",rule="` + rule + `"} 1`)
		f.eventually(func(c *assert.CollectT) {
			assert.Contains(c, f.kubectl("", "get", "events", "--all-namespaces", "--field-selector=reason=DeletionUnlocked"),
				`An unlock let "admin" delete `+object+", which the rule "+rule+" protects")
		})
	}

	f.step("an unlock that was not needed", func(f *fixture) {
		f.unlock("ordinary", "ordinary")
		require.NoError(f, f.remove("ordinary"))
	})
	f.step("that of an execution space", func(f *fixture) {
		f.unlock(space, space)
		f.kubectl("", "delete", "work", "web", "--namespace", space)
		awaitRecord(f, "work-deletion", `Work "`+space+`/web"`)
	})
	f.step("that of the object", func(f *fixture) {
		f.runAsTold(refusal(f, f.remove("shop")))
		assert.NotRegexp(f, `manager: kubectl`, f.kubectl("", "get", "namespace", "shop", "--show-managed-fields", "--output=yaml"), "Flux would remove it")
		require.NoError(f, f.remove("shop"))
		awaitRecord(f, "namespace-deletion", `Namespace "shop"`)
		f.awaitLog(f.guard, `msg="an unlock let a deletion through" rule=namespace-deletion kind=Namespace namespace="" name=shop user=admin`)
	})
	assert.Equal(t, 2, strings.Count(f.guard.Output(), "an unlock let a deletion through"))
}
