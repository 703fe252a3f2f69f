//go:build upgrade

package integration

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	admissionv1 "k8s.io/api/admissionregistration/v1"
	"sigs.k8s.io/yaml"

	"github.com/karmada-guard/karmada-guard/test/harness"
)

// recordedSettings has each line of the config with the first release that knew it.
// protection.placement is left out, so that the recordings show what its default was.
var recordedSettings = []struct{ since, line string }{
	{"0.1.0", "namespaces:"},
	{"0.1.0", "  install: [platform*]"},
	{"0.1.0", "  cluster: [fleet-creds]"},
	{"0.1.0", "  ignore: [platform-scratch]"},
	{"0.1.0", "  propagate: [platform-docs]"},
	{"0.1.0", "  labels: {example.com/owner: sre}"},
	{"0.2.0", "  protect: [sho*]"},
	{"0.1.0", "exclusions:"},
	{"0.1.0", "  presets: [argocd, flux]"},
	{"0.1.0", "  labels: [ci/*]"},
	{"0.1.0", "  annotations: [example.com/build]"},
	{"0.1.0", "  keep: {labels: [ci/team]}"},
	{"0.1.0", "  fixExisting: true"},
	{"0.3.0", "  conflicts: Deny"},
	{"0.2.0", "protection:"},
	{"0.2.0", "  members: Deny"},
	{"0.2.0", "  clusterAPI: Warn"},
	{"0.3.0", "  bindings: Warn"},
	{"0.3.0", "  objects: [{resources: [configmaps], namespaces: [shop], names: [ledger-*]}]"},
}

func (r release) settingsToRecord() string {
	var text strings.Builder
	for _, setting := range recordedSettings {
		if r.atLeast(setting.since) {
			text.WriteString(setting.line + "\n")
		}
	}
	return text.String()
}

func forEachRelease(t *testing.T, test func(t *testing.T, r release, binary string)) {
	folders := strings.Fields(os.Getenv("KARMADA_GUARD_RELEASES"))
	require.NotEmpty(t, folders, "'make upgrade-test' builds the releases")
	for _, folder := range folders {
		name, binary := filepath.Base(folder), filepath.Join(harness.Root(), folder, "bin", "karmada-guard")
		t.Run(name, func(t *testing.T) { test(t, release(name), binary) })
	}
}

// TestRecordReleases writes what TestStateStoredByReleases reads. It leaves an existing folder alone.
func TestRecordReleases(t *testing.T) {
	forEachRelease(t, func(t *testing.T, r release, binary string) {
		if _, err := os.Stat(r.file("")); os.IsNotExist(err) {
			// Nothing is written until all is known, so a failure leaves no half of a folder.
			files := record(newFixture(t), r, binary)
			require.NoError(t, os.MkdirAll(r.file(""), 0o755))
			for name, text := range files {
				require.NoError(t, os.WriteFile(r.file(name), []byte(text), 0o644))
			}
		}
		_, err := harness.Output(exec.CommandContext(t.Context(), binary, "check", "--config", r.file("config.yaml")))
		assert.NoError(t, err, "the release must accept the config that is recorded for it")
	})
}

// awaitLeading uses only what every release logs and exports.
func (f *fixture) awaitLeading(g *harness.Guard, withOverridePolicy bool) {
	f.Helper()
	f.guard = g
	f.awaitLog(g, "became the leader")
	f.awaitMetrics("registration_in_sync 1")
	if withOverridePolicy {
		f.awaitOverrideState("current")
	}
	require.NoError(f, f.api.SyncAdmission(f.Context()))
}

// deleteClusters has a running release hold both members of releaseFleet.
func (f *fixture) deleteClusters(r release, clusters *harness.ClusterAPI) {
	for _, member := range []string{"member1", "edge"} {
		clusters.Terminate(member)
		if r.recordsHolds() {
			f.eventually(func(c *assert.CollectT) {
				assert.Contains(c, f.get("karmada-es-"+member).Annotations, heldClusterKey)
			})
			// From here on, only the record has the Cluster's settings.
			clusters.Remove(member)
		}
	}
	f.eventually(func(c *assert.CollectT) { f.assertHeld(c) })
}

func record(f *fixture, r release, binary string) (files keys) {
	clusters := f.releaseFleet()
	g := f.replica(r.settingsToRecord())
	g.Binary = binary
	require.NoError(f, g.Start(f.Context()))
	f.awaitLeading(g, r.hasOverridePolicy())
	f.eventually(func(c *assert.CollectT) { assert.Contains(c, f.get("demo").Labels, "karmada-guard.io/role") })
	f.kubectl("", "annotate", "namespace", "platform-old", "karmada-guard.io/allow-deletion=platform-old")
	require.NoError(f, f.tryRemove("platform-old"))
	refusal(f, f.tryRemove("platform"))
	if r.holdsMembers() {
		f.deleteClusters(r, clusters)
	}
	f.awaitNoWrites()

	namespaces := f.stored("namespaces")
	namespaces.Items = slices.DeleteFunc(namespaces.Items, func(namespace storedObject) bool {
		return namespace.Metadata.Name == "default" || strings.HasPrefix(namespace.Metadata.Name, "kube-")
	})
	for i := range namespaces.Items {
		namespaces.Items[i].Spec = nil
	}
	files = keys{
		"config.yaml":     readFile(f, g.ConfigFile),
		"namespaces.yaml": asYAML(f, namespaces),
		"clusters.yaml":   asYAML(f, f.stored("clusters.cluster.karmada.io")),
		"webhooks.yaml":   asYAML(f, f.portableWebhooks()),
	}
	if r.hasOverridePolicy() {
		files["override-policies.yaml"] = asYAML(f, f.stored("clusteroverridepolicies"))
	}
	if r.pauses() {
		pause := exec.CommandContext(f.Context(), binary, "pause", "--yes", "--kubeconfig", g.Kubeconfig)
		_, err := harness.Output(pause)
		require.NoError(f, err)
		f.awaitPaused()
		f.awaitNoWrites()
		files["webhooks-paused.yaml"] = asYAML(f, f.portableWebhooks())
	}
	return files
}

// portableWebhooks leaves out the address and the CA, which mean nothing after this run.
func (f *fixture) portableWebhooks() storedList {
	list := f.stored(bothConfigurations)
	for _, configuration := range list.Items {
		for _, webhook := range configuration.Webhooks {
			var client admissionv1.WebhookClientConfig
			require.NoError(f, json.Unmarshal(webhook["clientConfig"], &client))
			url := strings.Replace(*client.URL, f.guard.URL(), recordedURL, 1)
			portable, err := json.Marshal(admissionv1.WebhookClientConfig{URL: &url})
			require.NoError(f, err)
			webhook["clientConfig"] = portable
		}
	}
	return list
}

func asYAML(t require.TestingT, list storedList) string {
	text, err := yaml.Marshal(list)
	require.NoError(t, err)
	return "# Recorded by TestRecordReleases. Do not edit.\n" + string(text)
}
