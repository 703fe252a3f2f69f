package integration

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/karmada-guard/karmada-guard/pkg/karmada"
	"github.com/karmada-guard/karmada-guard/pkg/policy"
)

func (f *fixture) addAccount(namespace, name string, labels keys) {
	account := &corev1.ServiceAccount{ObjectMeta: metav1.ObjectMeta{Name: name, Labels: labels}}
	_, err := f.api.CoreV1().ServiceAccounts(namespace).Create(f.Context(), account, metav1.CreateOptions{})
	require.NoError(f, err)
}

func (f *fixture) removeAccount(namespace, name string) {
	require.NoError(f, f.api.CoreV1().ServiceAccounts(namespace).Delete(f.Context(), name, metav1.DeleteOptions{}))
}

func TestHostAndMemberLifeCycle(t *testing.T) {
	f := newFixture(t)
	f.create("platform", nil)
	f.start("site: Cluster\nnamespaces: {install: [platform, listed-copy]}")

	for _, clusterNamespace := range []string{"karmada-cluster", "fleet-creds"} {
		f.step("join, accident, unjoin and join again through "+clusterNamespace, func(f *fixture) {
			for _, lingering := range []string{"karmada-impersonator", "karmada-agent-sa"} {
				assert.Equal(f, managed(clusterNamespace, "cluster", karmada.SystemLabel, "true"), f.create(clusterNamespace, system).Labels)
				f.addAccount(clusterNamespace, "default", nil)
				f.addAccount(clusterNamespace, "karmada-tokyo", system)
				f.addAccount(clusterNamespace, lingering, system)
				assert.Equal(f, `namespace "`+clusterNamespace+`" holds ServiceAccount "karmada-tokyo", with which Karmada reaches this cluster; `+
					"while Karmada has its Cluster, an unjoin removes both; if that is already deleted, run:\nkubectl annotate namespace "+clusterNamespace+" karmada-guard.io/allow-deletion="+clusterNamespace+" --field-manager=unlock",
					refusal(f, f.remove(clusterNamespace)))

				f.removeAccount(clusterNamespace, "karmada-tokyo")
				require.NoError(f, f.remove(clusterNamespace))
				f.removeAccount(clusterNamespace, "default")
				f.removeAccount(clusterNamespace, lingering)
				f.finish(clusterNamespace)
			}
		})
	}
	f.step("the install namespace is protected, even as a host joined to itself unjoins", func(f *fixture) {
		f.awaitLabels("platform", managed("platform", "install"))
		f.create("karmada-system", system)
		f.addAccount("karmada-system", "karmada-impersonator", system)
		for _, name := range []string{"platform", "karmada-system"} {
			assert.Contains(f, refusal(f, f.remove(name)), "is where Karmada is installed")
		}
		f.unlock("karmada-system", "karmada-system")
		assert.NoError(f, f.remove("karmada-system"))
	})
	f.step("Karmada deletes its own copies, unless the config names them", func(f *fixture) {
		for _, name := range []string{"demo", "listed-copy"} {
			f.create(name, managed(name, "install", karmada.CopyLabel, "true", karmada.SystemLabel, "true"))
		}
		assert.NoError(f, f.remove("demo"))
		assert.Contains(f, refusal(f, f.remove("listed-copy")), "is where Karmada is installed")
	})
	f.step("execution spaces and Works mean nothing here", func(f *fixture) {
		assert.NotContains(f, f.create(space, system).Labels, policy.RoleLabel)
		assert.Contains(f, f.createWork("tracked", keys{instance: "shop"}, nil).Manifest().GetLabels(), instance)
	})
	assert.NotContains(t, f.guard.Output(), "forbidden", "print rbac must grant all that the guard uses")

	f.step("while the guard is down, writes pass and are labelled later", func(f *fixture) {
		require.NoError(f, f.guard.Stop())
		f.create("karmada-cluster", nil)
		_, err := f.patch("platform", `{"labels":null}`)
		require.NoError(f, err)
		f.assertFailsClosed(f.remove("platform"))

		require.NoError(f, f.guard.Start(f.Context()))
		f.awaitLabels("karmada-cluster", managed("karmada-cluster", "cluster"))
		f.awaitLabels("platform", managed("platform", "install"))
	})
}
