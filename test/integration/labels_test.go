package integration

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	applycorev1 "k8s.io/client-go/applyconfigurations/core/v1"

	"github.com/karmada-guard/karmada-guard/pkg/karmada"
	"github.com/karmada-guard/karmada-guard/pkg/policy"
)

func TestNamespaceLabels(t *testing.T) {
	f := newFixture(t)
	f.start(`namespaces:
  install: [demo, both, "site-*", "kube-*", "def*"]
  cluster: [both, "*-creds"]
  ignore: [site-scratch]
  propagate: [site-shared]
  labels: {example.com/tier: control}
`)
	const tier = "example.com/tier"
	namespaces := f.api.CoreV1().Namespaces()

	f.step("at creation", func(f *fixture) {
		for name, role := range (keys{
			"karmada-system": "install", "demo": "install", "site-a": "install", "both": "install",
			"karmada-cluster": "cluster", "fleet-creds": "cluster",
		}) {
			assert.Equal(f, managed(name, role, tier, "control"), f.create(name, nil).Labels)
		}
		for _, name := range []string{"shop", "demo-2", "site-scratch"} {
			assert.Equal(f, ordinary(name), f.create(name, nil).Labels)
		}
	})
	f.step("a warning says what changed", func(f *fixture) {
		f.create("site-b", keys{policy.ManagedByLabel: "x", policy.RoleLabel: "install", tier: "control"})
		assert.Equal(f, []string{`karmada-guard: set label namespace.karmada.io/skip-auto-propagation=true on Namespace "site-b"`}, f.api.Warnings.Take())
	})
	f.step("propagate takes the skip label off", func(f *fixture) {
		assert.Equal(f, managed("site-shared", "install", tier, "control", karmada.SkipLabel, absent), f.create("site-shared", keys{karmada.SkipLabel: "true"}).Labels)
	})
	f.step("Kubernetes' own namespaces are never managed", func(f *fixture) {
		for _, name := range []string{"default", "kube-system", "kube-public", "kube-node-lease"} {
			namespace, err := f.patch(name, "{}")
			require.NoError(f, err)
			assert.Equal(f, ordinary(name), namespace.Labels)
		}
		assert.NoError(f, f.tryRemove("kube-node-lease"))
	})
	f.step("a generated name", func(f *fixture) {
		namespace, err := namespaces.Create(f.Context(), &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{GenerateName: "site-"}}, metav1.CreateOptions{})
		require.NoError(f, err)
		assert.Equal(f, managed(namespace.Name, "install", tier, "control"), f.get(namespace.Name).Labels)
	})
	f.step("a dry run", func(f *fixture) {
		namespace, err := namespaces.Create(f.Context(), &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: "site-dry"}}, metav1.CreateOptions{DryRun: dryRun})
		require.NoError(f, err)
		assert.Equal(f, managed("site-dry", "install", tier, "control"), namespace.Labels)
	})
	f.step("through updates and both subresources", func(f *fixture) {
		for _, labels := range []keys{nil, {karmada.SkipLabel: "false", policy.RoleLabel: "cluster", tier: "other"}} {
			for name, update := range map[string]func(*corev1.Namespace) (*corev1.Namespace, error){
				"replace": func(n *corev1.Namespace) (*corev1.Namespace, error) {
					return namespaces.Update(f.Context(), n, metav1.UpdateOptions{})
				},
				"status": func(n *corev1.Namespace) (*corev1.Namespace, error) {
					return namespaces.UpdateStatus(f.Context(), n, metav1.UpdateOptions{})
				},
				"finalize": func(n *corev1.Namespace) (*corev1.Namespace, error) {
					return namespaces.Finalize(f.Context(), n, metav1.UpdateOptions{})
				},
			} {
				namespace := f.get("demo")
				namespace.Labels = labels
				updated, err := update(namespace)
				require.NoError(f, err, name)
				assert.Equal(f, managed("demo", "install", tier, "control"), updated.Labels, name)
			}
		}
	})
	f.step("the role label is output only", func(f *fixture) {
		assert.Equal(f, ordinary("forged"), f.create("forged", keys{policy.RoleLabel: "install"}).Labels)
		assert.NoError(f, f.remove("forged"))
	})
}

func TestExistingNamespaces(t *testing.T) {
	f := newFixture(t)
	f.create("demo", nil)
	f.create("later", nil)
	f.create("leaving", nil)
	require.NoError(t, f.remove("leaving"))
	// Helm 4 applies on the server, and without force.
	helmUpgrade := func(revision int) (*corev1.Namespace, error) {
		namespace := applycorev1.Namespace("charted").WithLabels(keys{policy.ManagedByLabel: "Helm", "revision": fmt.Sprint(revision)})
		return f.api.CoreV1().Namespaces().Apply(t.Context(), namespace, metav1.ApplyOptions{FieldManager: "helm"})
	}
	_, err := helmUpgrade(1)
	require.NoError(t, err)

	f.start("namespaces: {install: [demo, charted, leaving]}")
	f.awaitLabels("demo", managed("demo", "install"))
	f.awaitLabels("charted", managed("charted", "install", policy.ManagedByLabel, "Helm", "revision", "1"))
	assert.Equal(t, ordinary("later"), f.get("later").Labels)
	assert.Equal(t, ordinary("leaving"), f.get("leaving").Labels)

	upgraded, err := helmUpgrade(2)
	require.NoError(t, err)
	assert.Equal(t, managed("charted", "install", policy.ManagedByLabel, "Helm", "revision", "2"), upgraded.Labels)
	require.Len(t, upgraded.ManagedFields, 1)
	assert.Equal(t, "helm", upgraded.ManagedFields[0].Manager)

	f.reconfigure("namespaces: {install: [charted], cluster: [later], propagate: [charted]}")
	f.awaitLabels("later", managed("later", "cluster"))
	f.awaitLabels("demo", managed("demo", absent, policy.RoleLabel, absent))
	f.awaitLabels("charted", managed("charted", "install", policy.ManagedByLabel, "Helm", "revision", "2", karmada.SkipLabel, absent))
	assert.NoError(t, f.remove("demo"))
}
