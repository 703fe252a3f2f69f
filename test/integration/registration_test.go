package integration

import (
	"fmt"
	"net"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/karmada-guard/karmada-guard/pkg/config"
	"github.com/karmada-guard/karmada-guard/pkg/registration"
	"github.com/karmada-guard/karmada-guard/test/harness"
)

func (f *fixture) registration() registration.Registration {
	f.Helper()
	r, err := f.api.Registration(f.Context())
	require.NoError(f, err)
	return r
}

// assertSettled watches for longer than any of the guard's loops sleeps.
func (f *fixture) assertSettled() {
	f.Helper()
	before := f.registration()
	time.Sleep(5 * time.Second)
	assert.Equal(f, before, f.registration())
}

func TestRegistrationIsPutBack(t *testing.T) {
	f := newFixture(t)
	f.start("")
	want := f.registration()
	f.assertSettled()
	const mutating, validating = "mutatingwebhookconfiguration/karmada-guard", "validatingwebhookconfiguration/karmada-guard"

	for name, damage := range map[string][]string{
		"deleted":       {"delete", "--wait=false", mutating, validating},
		"emptied":       {"patch", mutating, "--type=merge", `-p={"webhooks":[]}`},
		"made lenient":  {"patch", validating, "--type=json", `-p=[{"op":"replace","path":"/webhooks/1/failurePolicy","value":"Ignore"}]`},
		"bundle broken": {"patch", validating, "--type=json", `-p=[{"op":"replace","path":"/webhooks/0/clientConfig/caBundle","value":"AAAA"}]`},
		"webhook added": {"patch", mutating, "--type=json", `-p=[{"op":"copy","from":"/webhooks/0","path":"/webhooks/0"},{"op":"replace","path":"/webhooks/0/name","value":"a.b.c"}]`},
	} {
		f.step(name, func(f *fixture) {
			f.kubectl("", damage...)
			f.eventually(func(c *assert.CollectT) {
				got, err := f.api.Registration(f.Context())
				require.NoError(c, err)
				assert.Equal(c, want.Mutating.Webhooks, got.Mutating.Webhooks)
				assert.Equal(c, want.Validating.Webhooks, got.Validating.Webhooks)
			})
		})
	}
	f.step("someone else's label stays", func(f *fixture) {
		f.kubectl("", "label", mutating, "team=sre")
		f.reconfigure("exclusions: {presets: [flux]}")
		assert.Equal(f, "sre", f.registration().Mutating.Labels["team"])
	})
}

func TestAnotherWriterOfTheRegistration(t *testing.T) {
	f := newFixture(t)
	f.create("demo", keys{"tier": "platform"})
	f.start("namespaces: {install: [demo]}")
	const validating = "validatingwebhookconfiguration/karmada-guard"
	own := f.registration().Validating.Webhooks[0].NamespaceSelector
	patch := func(f *fixture, path, value string) {
		f.kubectl("", "patch", validating, "--field-manager=platform", "--type=json", `-p=[{"op":"add","path":"/webhooks/0/namespaceSelector/matchExpressions`+path+`","value":`+value+`}]`)
	}
	putBack := func(f *fixture) {
		f.eventually(func(c *assert.CollectT) {
			assert.Equal(c, own, f.registration().Validating.Webhooks[0].NamespaceSelector)
		})
	}

	f.step("what would exempt a managed namespace is undone", func(f *fixture) {
		for _, edit := range [][2]string{
			{"/0/values/-", `"demo"`}, {"/0/values/-", `"karmada-es-future"`}, {"/-", `{"key":"tier","operator":"DoesNotExist"}`},
			{"/-", `{"key":"opt-in","operator":"Exists"}`}, {"/-", `{"key":"karmada-guard.io/role","operator":"NotIn","values":["cluster"]}`},
		} {
			patch(f, edit[0], edit[1])
			putBack(f)
		}
		f.awaitLog(f.guard, `msg="put back the registration" fieldManager=platform nextRepairAfter=4s`)
		f.awaitMetrics(`degraded{reason="contested-registration"} 0`)
	})
	f.step("a fight shows, and does not hold up a new config", func(f *fixture) {
		patch(f, "/0/values/-", `"demo"`)
		f.awaitMetrics(`degraded{reason="contested-registration"} 1`)
		f.reconfigure("namespaces: {install: [demo, other]}")
		putBack(f)
	})
	f.step("nor the repair of a deletion", func(f *fixture) {
		f.kubectl("", "delete", "--wait=false", "validatingwebhookconfiguration", "karmada-guard")
		f.awaitLog(f.guard, `msg="put back the registration" fieldManager=unknown nextRepairAfter=250ms`)
	})
	f.step("a platform's own namespaces stay exempt", func(f *fixture) {
		patch(f, "/0/values/-", `"gke-managed-system"`)
		patch(f, "/-", `{"key":"kubernetes.azure.com/managedby","operator":"NotIn","values":["aks"]}`)
		edited := f.registration().Validating.Webhooks[0].NamespaceSelector
		f.reconfigure("namespaces: {install: [demo]}")
		f.assertSettled()
		assert.Equal(f, edited, f.registration().Validating.Webhooks[0].NamespaceSelector)
		f.awaitMetrics("registration_in_sync 1")
	})
	f.step("until the config protects one of them", func(f *fixture) {
		f.reconfigure("namespaces: {protect: [gke-*]}")
		putBack(f)
	})
}

func TestTheLargestConfigIsPublished(t *testing.T) {
	f := newFixture(t)
	list := func(format string, count int) string {
		entries := make([]string, count)
		for i := range entries {
			entries[i] = fmt.Sprintf(format, i)
		}
		return "[" + strings.Join(entries, ", ") + "]"
	}
	copiers := "copiers:\n"
	for i := range 20 {
		key := strings.Repeat("k", 60) + "." + strings.Repeat("k", 60) + "/" + strings.Repeat("k", 60)
		copiers += fmt.Sprintf("- {name: c%d, users: %s, resources: [secrets], marker: {label: %s}, unless: {annotation: %[3]s}}\n", i, list("u%023d", 24), key)
	}
	f.start("namespaces: {install: " + list("n%023d", 500) + "}\nexclusions: {presets: [], labels: " + list("k%023d", 2000) + "}\nnotInherited: {labels: " + list("k%023d", 500) + "}\n" +
		"accurate: {enabled: true, resources: " + list("r%049d.example.com", 99) + "}\nhnc: {enabled: true, resources: " + list("r%049d.example.com", 99) + "}\n" + copiers)
	annotations := f.registration().Mutating.Annotations
	published, err := config.FromSettings(annotations[registration.ConfigAnnotation])
	require.NoError(t, err)
	assert.Equal(t, annotations[registration.HashAnnotation], published.Hash)
	assert.Greater(t, len(published.Settings), 110_000)
}

func TestUnregister(t *testing.T) {
	f := newFixture(t)
	f.start("exclusions: {overridePolicy: false}")
	f.create("karmada-system", nil)
	const deleted = "ValidatingWebhookConfiguration \"karmada-guard\" deleted\nMutatingWebhookConfiguration \"karmada-guard\" deleted\n"

	early := f.cli("unregister")
	assert.Equal(t, 0, early.code)
	assert.Contains(t, early.errOut, "still holds the Lease and will register again")
	require.NoError(t, f.api.AwaitConfig(t.Context(), f.guard.ConfigFile))

	require.NoError(t, f.guard.Stop())
	assert.Equal(t, outcome{out: deleted}, f.cli("unregister", "--kubeconfig", f.guard.Kubeconfig))
	assert.Equal(t, outcome{out: "the guard was not registered\n"}, f.cli("unregister"))
	assert.Empty(t, f.kubectl("", "get", "lease", "-n", "kube-system", "karmada-guard", "--ignore-not-found"))
	require.NoError(t, f.api.SyncAdmission(t.Context()))
	assert.NoError(t, f.remove("karmada-system"))
}

func TestRegistrationByService(t *testing.T) {
	f := newFixture(t)
	g := f.replica("")
	_, port, err := net.SplitHostPort(g.WebhookAddress)
	require.NoError(t, err)
	f.kubectl("", "create", "service", "externalname", "guard", "--external-name=localhost")
	require.NoError(t, g.SetCertificate(g.CA, "guard.default.svc"))
	g.Args = []string{"--service=default/guard:" + port}
	f.launch(g)
	assert.Equal(t, managed("karmada-system", "install"), f.create("karmada-system", nil).Labels)
}

func TestPrintedRegistration(t *testing.T) {
	f := newFixture(t)
	f.create("demo", nil)
	g := f.replica("namespaces: {install: [demo]}")
	g.Args = []string{"--register=false"}
	require.NoError(t, f.api.Grant(t.Context(), g))
	require.NoError(t, g.Start(t.Context()))
	f.awaitLog(g, "became the leader")
	_, err := f.api.Registration(t.Context())
	require.ErrorContains(t, err, "not found")

	printed := f.cli("print", "registration", "--config", g.ConfigFile, "--url", g.URL(), "--ca-file", filepath.Join(g.CertDir, "ca.crt"))
	f.kubectl(printed.out, "create", "-f", "-")
	require.NoError(t, f.api.SyncAdmission(t.Context()))
	f.awaitLabels("demo", managed("demo", "install"))
	assert.Contains(t, refusal(t, f.remove("demo")), "holds Karmada's control plane")

	// It is exactly what serve would write.
	applied := f.registration()
	require.NoError(t, g.Stop())
	g.Args = []string{"--url=" + g.URL()}
	f.launch(g)
	// The printed hash is all that launch waits for, and the leader has annotations to add.
	f.awaitLog(g, "wrote the registration")
	f.assertSettled()
	assert.Equal(t, applied.Mutating.Generation, f.registration().Mutating.Generation)
	assert.Equal(t, applied.Validating.Generation, f.registration().Validating.Generation)
}

func TestPrintedRightsAreNarrow(t *testing.T) {
	f := newFixture(t)
	f.start("")
	for _, request := range []string{
		"get secrets", "list serviceaccounts", "delete namespaces", "create namespaces", "delete works.work.karmada.io",
		"create validatingadmissionpolicies", "update validatingadmissionpolicybindings/other",
		"create mutatingwebhookconfigurations", "update validatingwebhookconfigurations/other", "update leases/other -n kube-system",
		"create clusteroverridepolicies", "update clusteroverridepolicies/other", "update overridepolicies/karmada-guard",
	} {
		answer, _ := f.api.Kubectl(t.Context(), "", append([]string{"auth", "can-i", "--as=karmada-guard"}, strings.Fields(request)...)...)
		assert.Equal(t, "no\n", answer, request)
	}
}

func TestDevelopmentCertificates(t *testing.T) {
	f := newFixture(t)
	g := f.replica("")
	g.CertDir = t.TempDir()
	_, err := harness.Output(exec.CommandContext(t.Context(), filepath.Join(harness.Root(), "certs", "dev.sh"), g.CertDir))
	require.NoError(t, err)
	f.launch(g)
	assert.Equal(t, managed("karmada-system", "install"), f.create("karmada-system", nil).Labels)
}
