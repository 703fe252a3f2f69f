//go:build e2e

package e2e

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/karmada-guard/karmada-guard/test/harness"
)

// helmSteps returns the two scripts of the guide for Helm, for the app's namespace.
func (f *fleet) helmSteps(a app) (repair, uninstall string) {
	guide, err := os.ReadFile(filepath.Join(harness.Root(), "docs/guides/helm.md"))
	require.NoError(f, err)
	text := strings.ReplaceAll(string(guide), "shop-prod", string(a))
	scripts := regexp.MustCompile("(?s)```sh\n(.*?)```").FindAllStringSubmatch(text, 2)
	require.Len(f, scripts, 2)
	return scripts[0][1], scripts[1][1]
}

func helmRelease(f *fleet) {
	m, a := f.first, app(ownPrefix+"helm-prod")
	f.guarded(`protection: {objects: [{resources: ["*"], namespaces: ["*-helm-prod"]}]}`)
	f.ensureNamespace(string(a))
	_, manifests, _ := strings.Cut(expand(appManifests, map[string]string{"NAMESPACE": string(a), "CLUSTERS": "[" + m.name + "]"}), "---\n")
	upgrade := func(f *fleet) {
		f.must(manifests, "helm", "upgrade", "--install", "web", "test/e2e/testdata/chart", "--namespace", string(a), "--set-file", "manifests=/dev/stdin")
	}
	awaitRevision := func(f *fleet, revision string) {
		f.eventually(func(c *assert.CollectT) {
			assert.Equal(c, revision, f.live(c, m.apiServer, a.deployment()).Annotations["example.com/revision"])
		})
	}
	repair, uninstall := f.helmSteps(a)
	upgrade(f)
	policies := []object{
		{"policy.karmada.io/v1alpha1", "PropagationPolicy", string(a), "web"},
		{"policy.karmada.io/v1alpha1", "OverridePolicy", string(a), "web"},
	}
	copies, templates := f.uids(m.apiServer, a.all()...), f.uids(f.karmada, append(a.all(), policies...)...)
	assertWhole := func(f *fleet) {
		f.settle(func() {
			f.assertKept(f.karmada, templates)
			f.assertKept(m.apiServer, copies)
		})
	}

	f.step("15 upgrades and a rollback", func(f *fleet) {
		for range 15 {
			upgrade(f)
		}
		awaitRevision(f, "16")
		f.must("", "helm", "rollback", "web", "--namespace", string(a))
		awaitRevision(f, "15")
		assert.Len(f, strings.Fields(f.kubectl("get", "secrets", "--namespace", string(a), "--selector=owner=helm", "--output=name")), 10)
	})
	f.step("kubectl replace --force", func(f *fleet) {
		assert.Contains(f, f.try(manifests, "kubectl", "replace", "--force", "-f", "-").errOut, "is protected by protection.objects[0]")
		assertWhole(f)
	})
	f.step("helm uninstall", func(f *fleet) {
		assert.NotZero(f, f.try("", "helm", "uninstall", "web", "--namespace", string(a)).code)
		assertWhole(f)
		f.must("", "bash", "-euo", "pipefail", "-c", repair)
		upgrade(f)
		awaitRevision(f, "19")
		f.awaitStatus()
	})
	f.step("on purpose", func(f *fleet) {
		f.must("", "bash", "-euo", "pipefail", "-c", uninstall)
		f.awaitGone(f.karmada, append(a.contents(), policies...)...)
		f.awaitGone(m.apiServer, a.contents()...)
		f.awaitEvent(`delete Deployment "`+string(a)+`/web"`, "--field-selector=reason=DeletionUnlocked")
		f.kubectl("delete", "namespace", string(a), "--wait=false")
	})
}

func listedContents(f *fleet) {
	const crd = "receipts.e2e.example.com"
	f.apply(`{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: ` + crd + `},
  spec: {group: e2e.example.com, scope: Namespaced, names: {plural: receipts, kind: Receipt},
    versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object}}}]}}`)
	f.kubectl("wait", "--for=condition=Established", "crd/"+crd)
	f.guarded("protection: {objects: [{resources: [persistentvolumeclaims, " + crd + "]}]}")
	m, a := f.first, f.deploy("listed", f.first)
	kept := f.record(a, m)
	f.kubectl("delete", "crd", crd, "--dry-run=server")
	f.apply("{apiVersion: e2e.example.com/v1, kind: Receipt, metadata: {namespace: " + string(a) + ", name: one}}")

	assert.Contains(f, f.refused("delete", "namespace", string(a)), `PersistentVolumeClaim "`+string(a)+`/data", Receipt "`)
	assert.Contains(f, f.refused("delete", "crd", crd), `protects: Receipt "`+string(a)+`/one"`)
	f.ensureNamespace(ownPrefix + "empty")
	f.kubectl("delete", "namespace", ownPrefix+"empty", "--wait=false")
	f.assertKept(m.apiServer, kept)

	f.force("delete", "namespace", string(a))
	f.awaitGone(f.karmada, a.namespace())
	f.awaitGone(m.apiServer, a.all()...)
	f.kubectl("delete", "crd", crd)
}
