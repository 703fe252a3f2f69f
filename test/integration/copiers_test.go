package integration

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/rest"
)

const copiedFrom, pullFrom = "example.com/copied-from", "example.com/pull-from"

func syncer(account, resources string) string {
	return fmt.Sprintf("site: Cluster\ncopiers:\n- {name: syncer, users: ['system:serviceaccount:*:%s'], resources: [%s], marker: {annotation: %s}, unless: {annotation: %s}}\n",
		account, resources, copiedFrom, pullFrom)
}

// account makes a ServiceAccount that may do anything, and returns its access.
func (f *fixture) account(namespace, name string) *rest.Config {
	f.create(namespace, nil)
	f.addAccount(namespace, name, nil)
	user := "system:serviceaccount:" + namespace + ":" + name
	f.kubectl("", "create", "clusterrolebinding", name+"."+namespace, "--clusterrole=cluster-admin", "--user="+user)
	access, _, err := f.api.User(user)
	require.NoError(f, err)
	return access
}

func trackedObject(resource schema.GroupVersionResource, kind string, annotations ...string) *unstructured.Unstructured {
	object, all := &unstructured.Unstructured{}, keys{trackingID: "x"}
	for _, key := range annotations {
		all[key] = "platform"
	}
	object.SetGroupVersionKind(resource.GroupVersion().WithKind(kind))
	object.SetName("shared")
	object.SetAnnotations(all)
	return object
}

func TestACopierFromConfigAlone(t *testing.T) {
	f := newFixture(t)
	client := dynamic.NewForConfigOrDie(f.account("tools", "syncer"))
	f.create("shop", nil)
	older, err := client.Resource(secrets).Namespace("shop").Create(t.Context(), trackedObject(secrets, "Secret", copiedFrom), metav1.CreateOptions{})
	require.NoError(t, err)
	config := syncer("syncer", "secrets, widgets.example.com")
	for i := range 19 {
		config += fmt.Sprintf("- {name: other-%d, users: ['system:serviceaccount:*:other-%[1]d'], resources: [secrets], marker: {annotation: %s}}\n", i, copiedFrom)
	}
	f.start(config)
	copied := trackedObject(secrets, "Secret", copiedFrom)

	f.step("only its own copies reach the guard", func(f *fixture) {
		f.withoutCalls(func() {
			assert.True(f, f.keepsKeys(f.api.Dynamic, secrets, "tools", copied), "a forged marker")
			assert.True(f, f.keepsKeys(client, secrets, "tools", trackedObject(secrets, "Secret")), "a source")
			assert.True(f, f.keepsKeys(client, secrets, "tools", trackedObject(secrets, "Secret", copiedFrom, pullFrom)), "an object that it only fills")
			assert.True(f, f.keepsKeys(client, configMaps, "tools", trackedObject(configMaps, "ConfigMap", copiedFrom)), "not configured")
		})
		assert.False(f, f.keepsKeys(client, secrets, "tools", copied))
		assert.False(f, f.keepsKeys(client, widgets, "tools", trackedObject(widgets, "Widget", copiedFrom)))
		f.awaitMetrics(`decisions_total{outcome="refused",rule="syncer-exclusions"} 0`)
	})
	config = syncer("syncer", "secrets, widgets.example.com")
	f.reconfigure(config)
	f.step("audit finds an older copy, until it is written again", func(f *fixture) {
		_, findings := f.audit(f.guard.ConfigFile)
		assert.Equal(f, []string{"excluded-keys shared"}, summarise(findings))
		_, err := client.Resource(secrets).Namespace("shop").Update(f.Context(), older, metav1.UpdateOptions{})
		require.NoError(f, err)
		_, findings = f.audit(f.guard.ConfigFile)
		assert.Empty(f, findings)
		f.awaitMetrics(`keys_stripped_total{field="annotations"} 1`)
	})
	f.step("verify passes with the printed rights, and check agrees", func(f *fixture) {
		f.kubectl(f.cli("print", "rbac", "--verify", "--config", f.guard.ConfigFile).out, "apply", "-f", "-")
		assert.Regexp(f, "syncer-exclusions +ok .* was corrected", f.cli("verify", "--config", f.guard.ConfigFile, "--kubeconfig", f.guard.Kubeconfig).out)
		source := filepath.Join(f.TempDir(), "source.yaml")
		require.NoError(f, os.WriteFile(source, []byte("{apiVersion: v1, kind: Secret, metadata: {name: s, labels: {"+instance+": a}}}"), 0o600))
		assert.Regexp(f, "stripped .*if syncer propagates it", f.cli("check", "--config", f.guard.ConfigFile, source).out)
	})
	f.step("a wrong setup is named by verify and audit", func(f *fixture) {
		for wrong, want := range (keys{
			syncer("syncer", "secrets, widgetz.example.com"): `no resource "widgetz.example.com"`,
			syncer("sinker", "secrets"):                      `Secret "shop/shared" is a copy, but no ServiceAccount is system:serviceaccount:*:sinker`,
		}) {
			file := f.replica(wrong).ConfigFile
			for _, command := range []string{"verify", "audit"} {
				result := f.cli(command, "--config", file)
				assert.Equal(f, 1, result.code, result.errOut)
				assert.Contains(f, result.out, want)
			}
		}
		f.addAccount("tools", "powerless", nil)
		assert.Contains(f, f.cli("verify", "--config", f.replica(syncer("powerless", "secrets")).ConfigFile).errOut, "set copiers[0].users to the account that syncer runs as")
	})
	f.step("Deny, Warn and an outage", func(f *fixture) {
		f.reconfigure(config + "exclusions: {action: Warn}")
		assert.True(f, f.keepsKeys(client, secrets, "tools", copied))
		assert.Contains(f, strings.Join(f.api.Warnings.Take(), ""), "has the excluded annotation")
		f.reconfigure(config + "exclusions: {action: Deny}")
		_, err := f.try(client, secrets, "tools", copied)
		assert.Contains(f, refusal(f, err), "has the excluded annotation")

		f.guard.Kill()
		_, err = f.try(client, secrets, "tools", copied)
		f.assertFailsClosed(err)
		assert.True(f, f.keepsKeys(f.api.Dynamic, secrets, "tools", copied))
	})
}

func TestIdleExclusionsDrawAWarning(t *testing.T) {
	f := newFixture(t)
	f.start("site: Cluster\nexclusions: {presets: [flux]}")
	f.awaitLog(f.guard, "exclusions do nothing")
	result := f.cli("check", "--config", f.guard.ConfigFile)
	assert.Equal(t, 0, result.code)
	assert.Contains(t, result.errOut, "warning: exclusions do nothing")
}
