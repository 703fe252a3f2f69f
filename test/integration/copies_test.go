package integration

import (
	"fmt"
	"regexp"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/dynamic"

	"github.com/karmada-guard/karmada-guard/pkg/policy"
	"github.com/karmada-guard/karmada-guard/pkg/rules"
)

var (
	configMaps = schema.GroupVersionResource{Version: "v1", Resource: "configmaps"}
	secrets    = schema.GroupVersionResource{Version: "v1", Resource: "secrets"}
	widgets    = schema.GroupVersionResource{Group: "example.com", Version: "v1beta1", Resource: "widgets"}
)

func tracked(object *unstructured.Unstructured) bool {
	return object.GetLabels()[instance] != "" || object.GetAnnotations()[trackingID] != ""
}

// try reports whether the object would be stored with a tracking key.
func (f *fixture) try(client dynamic.Interface, resource schema.GroupVersionResource, namespace string, object *unstructured.Unstructured) (bool, error) {
	stored, err := client.Resource(resource).Namespace(namespace).Create(f.Context(), object, metav1.CreateOptions{DryRun: dryRun})
	return err == nil && tracked(stored), err
}

func (f *fixture) keepsKeys(client dynamic.Interface, resource schema.GroupVersionResource, namespace string, object *unstructured.Unstructured) bool {
	f.Helper()
	kept, err := f.try(client, resource, namespace, object)
	require.NoError(f, err)
	return kept
}

func TestControllersCopies(t *testing.T) {
	forEachController(t, func(f *fixture, c *controller) {
		c.spawn(f, "root", "child", nil)
		copied := c.copyOf(configMaps, "ConfigMap", "create")
		older, err := c.dynamic.Resource(widgets).Namespace("root").Create(f.Context(), c.copyOf(widgets, "Widget", "create"), metav1.CreateOptions{})
		require.NoError(f, err)
		config := "site: Cluster\n" + c.name + ": {enabled: true, resources: [configmaps, widgets.example.com]}\n"
		f.start(config)

		f.step("only the controller's own writes of configured resources reach the guard", func(f *fixture) {
			before := f.calls()
			source := copied.DeepCopy()
			source.SetLabels(keys{instance: "team"})
			source.SetAnnotations(nil)
			assert.True(f, f.keepsKeys(f.api.Dynamic, configMaps, "child", copied), "a forged marker")
			assert.True(f, f.keepsKeys(f.api.Dynamic, configMaps, "root", source), "a source")
			assert.True(f, f.keepsKeys(c.dynamic, configMaps, "root", source), "no marker")
			assert.True(f, f.keepsKeys(c.dynamic, secrets, "child", c.copyOf(secrets, "Secret", "create")), "not configured")
			assert.Equal(f, before, f.calls())

			assert.False(f, f.keepsKeys(c.dynamic, configMaps, "child", copied))
			assert.False(f, f.keepsKeys(c.dynamic, widgets, "child", c.copyOf(widgets, "Widget", "create")))
			assert.Equal(f, before+2, f.calls())
		})
		f.step("audit says how to repair an older copy", func(f *fixture) {
			_, findings := f.audit(f.guard.ConfigFile, "--fix")
			require.Equal(f, []string{"excluded-keys settings"}, summarise(findings))
			assert.Equal(f, "Widget", findings[0].Kind)
			assert.Contains(f, findings[0].Remedy, keys{accurate: "with kubectl", hnc: "edit the source object"}[c.name])
		})
		f.step("Deny and Warn", func(f *fixture) {
			f.reconfigure(config + "exclusions: {action: Deny}")
			_, err := f.try(c.dynamic, configMaps, "child", copied)
			assert.Contains(f, refusal(f, err), `ConfigMap "child/settings" has the excluded label`)
			older, err = c.dynamic.Resource(widgets).Namespace("root").Update(f.Context(), older, metav1.UpdateOptions{})
			require.NoError(f, err)
			assert.Len(f, f.api.Warnings.Take(), 2)

			f.reconfigure(config + "exclusions: {action: Warn}")
			assert.True(f, f.keepsKeys(c.dynamic, configMaps, "child", copied))
			assert.Len(f, f.api.Warnings.Take(), 2)
		})
		f.step("the controller's next write cleans a copy, and a repeat changes nothing", func(f *fixture) {
			f.reconfigure(config)
			var versions []*unstructured.Unstructured
			for range 2 {
				again := c.copyOf(widgets, "Widget", "create")
				again.SetResourceVersion(older.GetResourceVersion())
				older, err = c.dynamic.Resource(widgets).Namespace("root").Update(f.Context(), again, metav1.UpdateOptions{})
				require.NoError(f, err)
				versions = append(versions, older.DeepCopy())
			}
			assert.False(f, tracked(older))
			// For a custom resource, Kubernetes 1.30 stores a write that changes only the time in managedFields.
			if f.api.IsOldest() {
				for _, version := range versions {
					entries := version.GetManagedFields()
					entries[0].Time = nil
					version.SetManagedFields(entries)
					version.SetResourceVersion("")
				}
			}
			assert.Equal(f, versions[0], versions[1])
		})
		f.step("while the guard is down", func(f *fixture) {
			require.NoError(f, f.guard.Stop())
			_, err := f.try(c.dynamic, configMaps, "child", copied)
			f.assertFailsClosed(err)
			assert.True(f, f.keepsKeys(f.api.Dynamic, configMaps, "child", copied))
		})
	})
}

func TestAccurateUpdateMode(t *testing.T) {
	f := newFixture(t)
	c := f.controller(accurate)
	f.create("root", nil)
	f.create("template", nil)
	f.create("instance", keys{"accurate.cybozu.com/template": "template"})
	c.spawn(f, "root", "child", nil)
	c.spawn(f, "child", "leaf", nil)
	f.start(enabled(accurate))
	copied, inChild := c.copyOf(configMaps, "ConfigMap", "update"), c.dynamic.Resource(configMaps).Namespace("child")
	apply := func(f *fixture, object *unstructured.Unstructured) *unstructured.Unstructured {
		stored, err := inChild.Apply(f.Context(), "settings", object, metav1.ApplyOptions{FieldManager: policy.AccurateManager, Force: true})
		require.NoError(f, err)
		return stored
	}

	f.step("is stripped only where nothing lies below", func(f *fixture) {
		assert.False(f, f.keepsKeys(c.dynamic, configMaps, "leaf", copied))
		assert.True(f, f.keepsKeys(c.dynamic, configMaps, "template", copied))
		f.api.Warnings.Take()
		stored, err := inChild.Create(f.Context(), copied, metav1.CreateOptions{FieldManager: policy.AccurateManager})
		require.NoError(f, err)
		assert.True(f, tracked(stored))
		assert.Equal(f, `karmada-guard: ConfigMap "child/settings" keeps the excluded label "argocd.argoproj.io/instance", or Accurate would stop updating the namespaces below; `+
			"add it to Accurate's propagateLabelKeyExcludes, which 'karmada-guard print accurate' writes", f.api.Warnings.Take()[0])
		assert.True(f, tracked(apply(f, copied)))
		f.awaitMetrics(`decisions_total{outcome="warned",rule="accurate-exclusions"} 3`)

		_, findings := f.audit(f.guard.ConfigFile)
		require.Len(f, findings, 1)
		assert.Contains(f, findings[0].Remedy, "karmada-guard print accurate")
		_, findings = f.audit(f.replica(enabled(accurate) + "exclusions: {presets: [], labels: [argocd.argoproj.io/*], keep: {labels: [argocd.argoproj.io/secret-type]}}").ConfigFile)
		require.Len(f, findings, 1)
		assert.Contains(f, findings[0].Remedy, "add argocd.argoproj.io/instance to its propagateLabelKeyExcludes")
	})
	f.step("needs no list of namespaces, yet sees a child that is about to be made", func(f *fixture) {
		lists := regexp.MustCompile(`(?m)^apiserver_request_total\{.*resource="namespaces".*verb="LIST".*\} (\d+)$`)
		before := f.serverCount(lists)
		assert.False(f, f.keepsKeys(c.dynamic, configMaps, "leaf", copied))
		assert.True(f, f.keepsKeys(c.dynamic, configMaps, "root", copied))
		assert.Equal(f, before, f.serverCount(lists))
		for i := range 20 {
			parent := fmt.Sprint("parent-", i)
			f.create(parent, nil)
			c.spawn(f, parent, parent+"-child", nil)
			assert.True(f, f.keepsKeys(c.dynamic, configMaps, parent, copied))
		}
		f.create("new-template", keys{rules.AccurateType: "template"})
		assert.False(f, f.keepsKeys(c.dynamic, configMaps, "new-template", copied))
		assert.Greater(f, f.serverCount(lists), before, "a template's first instance may be too new for the informer")

		defer f.revoke("subnamespaces", "list")()
		assert.False(f, f.keepsKeys(c.dynamic, configMaps, "leaf", copied), "the list of namespaces answers too")
		f.awaitLog(f.guard, "a lookup failed")
	})
	f.step("is admitted under Deny too", func(f *fixture) {
		f.reconfigure(enabled(accurate) + "exclusions: {action: Deny}")
		assert.True(f, f.keepsKeys(c.dynamic, configMaps, "template", copied))
		_, err := f.try(c.dynamic, configMaps, "leaf", copied)
		assert.Contains(f, refusal(f, err), "has the excluded label")
	})
	f.step("loses the leftover keys once Accurate no longer applies them", func(f *fixture) {
		f.reconfigure(enabled(accurate))
		unstructured.RemoveNestedField(copied.Object, "metadata", "labels", instance)
		unstructured.RemoveNestedField(copied.Object, "metadata", "annotations", trackingID)
		assert.False(f, tracked(apply(f, copied)))
		assert.Contains(f, f.api.Warnings.Take()[0], "removed label")
	})
}
