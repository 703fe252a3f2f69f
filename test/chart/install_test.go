package chart

import (
	"crypto/tls"
	"crypto/x509"
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/karmada-guard/karmada-guard/test/harness"
)

// release is one install of the chart, and the API server that it guards.
type release struct {
	name, values string
	guarded      server
	fleet        *fleet
}

func eventually(t *testing.T, condition func(c *assert.CollectT)) {
	t.Helper()
	require.EventuallyWithT(t, condition, 3*harness.Patience, 100*time.Millisecond)
}

func (r release) pods() []*pod {
	return r.fleet.node.readyPods(labels.SelectorFromSet(labels.Set{"app.kubernetes.io/instance": r.name}))
}

// install returns once the guard has written everything that an uninstall may remove.
func (r release) install(t *testing.T) {
	r.fleet.helm(t, r.values, "install", r.name, chart)
	eventually(t, func(c *assert.CollectT) {
		assert.Len(c, r.pods(), 2)
		r.refusesDeletion(t, c)
	})
	if r.guarded == r.fleet.controlPlane {
		// The leader writes it 2 s or more after its election.
		_, err := r.guarded.AwaitOverridePolicy(t.Context())
		require.NoError(t, err)
	}
}

// refusesDeletion needs an answer from the guard: a failed call gives another error.
func (r release) refusesDeletion(t *testing.T, c assert.TestingT) {
	err := r.guarded.CoreV1().Namespaces().Delete(t.Context(), namespace, metav1.DeleteOptions{DryRun: []string{metav1.DryRunAll}})
	assert.ErrorContains(c, err, "kubectl annotate namespace karmada-system")
}

// served returns the certificate of each replica.
func (r release) served(t require.TestingT) []*x509.Certificate {
	var certificates []*x509.Certificate
	for _, p := range r.pods() {
		connection, err := tls.Dial("tcp", p.addresses["webhook"], &tls.Config{InsecureSkipVerify: true})
		require.NoError(t, err)
		certificates = append(certificates, connection.ConnectionState().PeerCertificates[0])
		require.NoError(t, connection.Close())
	}
	return certificates
}

// underTraffic makes calls, each with a new handshake, until done holds and for ten more. None may fail.
func (r release) underTraffic(t *testing.T, done func(c *assert.CollectT)) {
	before, calls := r.guarded.egress.Connections.Load(), 0
	call := func() {
		r.guarded.egress.Disconnect()
		r.refusesDeletion(t, t)
		calls++
	}
	eventually(t, func(c *assert.CollectT) {
		call()
		done(c)
	})
	for range 10 {
		call()
	}
	assert.GreaterOrEqual(t, r.guarded.egress.Connections.Load()-before, int64(calls))
	t.Logf("%d calls", calls)
}

func (r release) rotate(t *testing.T, trigger func(), newCA bool) {
	old := r.served(t)[0]
	trigger()
	r.underTraffic(t, func(c *assert.CollectT) {
		served := r.served(c)
		assert.Len(c, served, 2)
		for _, certificate := range served {
			assert.NotEqual(c, old.SerialNumber, certificate.SerialNumber)
			assert.Equal(c, newCA, string(old.AuthorityKeyId) != string(certificate.AuthorityKeyId))
		}
	})
}

// renew does what 'cmctl renew' does.
func (r release) renew(t *testing.T) {
	kubectl(t, r.fleet.host, "patch", "certificate", r.name, "--namespace", namespace, "--subresource=status", "--type=json",
		`-p=[{"op":"add","path":"/status/conditions/-","value":{"type":"Issuing","status":"True","reason":"ManuallyTriggered"}}]`)
}

func (r release) replaceCA(t *testing.T) {
	secrets := r.fleet.host.CoreV1().Secrets(namespace)
	require.NoError(t, secrets.Delete(t.Context(), r.name+"-ca", metav1.DeleteOptions{}))
	eventually(t, func(c *assert.CollectT) {
		_, err := secrets.Get(t.Context(), r.name+"-ca", metav1.GetOptions{})
		assert.NoError(c, err)
	})
	r.renew(t)
}

func TestInstallUpgradeRotateUninstall(t *testing.T) {
	t.Parallel()
	f := startFleet(t)
	for _, name := range []string{namespace, "karmada-es-tokyo"} {
		_, err := f.controlPlane.CreateNamespace(t.Context(), name, nil)
		require.NoError(t, err)
	}
	// An execution space with no Cluster API is a broken Karmada, on which helm test fails.
	clusters := f.controlPlane.StartClusterAPI()
	require.NoError(t, clusters.Register(t.Context(), namespace))
	clusters.Add("tokyo", "karmada-cluster", "karmada-cluster")
	onPlane := release{"plane-karmada-guard", onKarmada, f.controlPlane, f}
	onHost := release{"host-karmada-guard", onCluster, f.host, f}
	// Both at once, in one namespace.
	releases := []release{onPlane, onHost}
	for _, r := range releases {
		r.install(t)
	}

	t.Run("helm test", func(t *testing.T) {
		for _, r := range releases {
			assert.Contains(t, f.helm(t, "", "test", r.name), "Succeeded")
		}
	})
	t.Run("a failed helm test leaves no rights", func(t *testing.T) {
		old := onHost.pods()
		f.helm(t, "test: {timeoutSeconds: 0}\nreplicaCount: 0", "upgrade", onHost.name, chart, "--reuse-values")
		eventually(t, func(c *assert.CollectT) { assert.False(c, old[0].Running() || old[1].Running()) })
		_, err := helm(t, "", "test", onHost.name, "--kubeconfig", f.host.Kubeconfig)
		assert.ErrorContains(t, err, "verify")
		assert.NotContains(t, kubectl(t, f.host, "get", "clusterrolebindings", "--output=name"), "-verify")
		f.helm(t, "replicaCount: 2", "upgrade", onHost.name, chart, "--reuse-values")
		eventually(t, func(c *assert.CollectT) { assert.Len(c, onHost.pods(), 2) })
		assert.Contains(t, f.helm(t, "test: {timeoutSeconds: 60}", "upgrade", onHost.name, chart, "--reuse-values")+f.helm(t, "", "test", onHost.name), "Succeeded")
	})
	t.Run("a config change needs no restart", func(t *testing.T) {
		before := append(onPlane.pods(), onHost.pods()...)
		f.helm(t, "config: {exclusions: {labels: [team]}}", "upgrade", onPlane.name, chart, "--reuse-values")
		f.helm(t, "config: {namespaces: {install: [platform]}}", "upgrade", onHost.name, chart, "--reuse-values")
		eventually(t, func(c *assert.CollectT) {
			work, err := f.controlPlane.TryWork(t.Context(), harness.NewWork("karmada-es-tokyo", "trial", map[string]string{"team": "a", "app": "b"}, nil))
			require.NoError(c, err)
			assert.Equal(c, map[string]string{"app": "b"}, work.Manifest().GetLabels())
			platform, err := f.host.CoreV1().Namespaces().Create(t.Context(), &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: "platform"}},
				metav1.CreateOptions{DryRun: []string{metav1.DryRunAll}})
			require.NoError(c, err)
			assert.Equal(c, "install", platform.Labels["karmada-guard.io/role"])
		})
		assert.ElementsMatch(t, before, append(onPlane.pods(), onHost.pods()...))
	})
	for _, r := range releases {
		t.Run(r.name+": a renewal", func(t *testing.T) { r.rotate(t, func() { r.renew(t) }, false) })
		t.Run(r.name+": a change of CA", func(t *testing.T) { r.rotate(t, func() { r.replaceCA(t) }, true) })
		t.Run(r.name+": a rollout", func(t *testing.T) {
			old := r.pods()
			f.helm(t, "logging: {format: json}", "upgrade", r.name, chart, "--reuse-values")
			r.underTraffic(t, func(c *assert.CollectT) { assert.False(c, old[0].Running() || old[1].Running()) })
		})
	}
	for _, r := range releases {
		for _, p := range r.pods() {
			assert.NotContains(t, p.Output(), "forbidden")
		}
		r.uninstall(t)
	}
	eventually(t, func(c *assert.CollectT) { assert.False(c, f.node.anyRunning()) })
	_, err := f.controlPlane.OverridePolicy(t.Context())
	assert.NoError(t, err, "without uninstall.purge, the override policy stays")
	for _, r := range releases {
		r.assertUnregistered(t)
		assert.NoError(t, r.guarded.CoreV1().Namespaces().Delete(t.Context(), namespace, metav1.DeleteOptions{}))
	}
}

func TestClientCA(t *testing.T) {
	f := startGuardedFleet(t)
	ca, err := harness.NewCA()
	require.NoError(t, err)
	kubectl(t, f.host, "create", "secret", "generic", "callers", "--namespace", namespace, "--from-literal=root.pem="+string(ca.PEM))
	r := release{"karmada-guard", onKarmada + "webhook: {clientCA: {secretName: callers, key: root.pem}}", f.controlPlane, f}
	f.helm(t, r.values, "install", r.name, chart)
	eventually(t, func(c *assert.CollectT) { assert.NotEmpty(c, r.pods()) })

	known, err := ca.TLSConfig()
	require.NoError(t, err)
	call := func(certificates []tls.Certificate) error {
		client := http.Client{Transport: &http.Transport{TLSClientConfig: &tls.Config{InsecureSkipVerify: true, Certificates: certificates}}}
		response, err := client.Get("https://" + r.pods()[0].addresses["webhook"] + "/validate")
		if err == nil {
			err = response.Body.Close()
		}
		return err
	}
	assert.NoError(t, call(known.Certificates))
	assert.Error(t, call(nil))
}
