package chart

import (
	"cmp"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"

	"github.com/karmada-guard/karmada-guard/test/harness"
)

func (r release) uninstall(t *testing.T) {
	r.fleet.helm(t, "", "uninstall", r.name)
	assert.Empty(t, kubectl(t, r.fleet.host, "get", "--all-namespaces", "--output=name", "--selector=app.kubernetes.io/instance="+r.name,
		"deployments,jobs,pods,services,configmaps,serviceaccounts,poddisruptionbudgets,certificates,issuers,roles,rolebindings,clusterroles,clusterrolebindings"))
	secrets, err := r.fleet.host.CoreV1().Secrets(namespace).List(t.Context(), metav1.ListOptions{})
	require.NoError(t, err)
	for _, secret := range secrets.Items {
		// What has an owner is left to the garbage collector, which does not run here.
		if len(secret.OwnerReferences) == 0 {
			assert.NotContains(t, secret.Name, r.name)
		}
	}
}

func (r release) assertUnregistered(t *testing.T) {
	assert.Empty(t, kubectl(t, r.guarded, "get", "mutatingwebhookconfiguration,validatingwebhookconfiguration,lease", "karmada-guard",
		"--namespace=kube-system", "--ignore-not-found"))
}

// setKubeconfig changes what the hooks find in the Secret. A running guard does not take one that is broken.
func (f *fleet) setKubeconfig(t *testing.T, key string, edit func(*clientcmdapi.Cluster)) {
	access, err := clientcmd.LoadFromFile(f.controlPlane.Kubeconfig)
	require.NoError(t, err)
	for _, cluster := range access.Clusters {
		edit(cluster)
	}
	text, err := clientcmd.Write(*access)
	require.NoError(t, err)
	_, err = f.host.CoreV1().Secrets(namespace).Update(t.Context(),
		&corev1.Secret{ObjectMeta: metav1.ObjectMeta{Name: "karmada-kubeconfig"}, Data: map[string][]byte{key: text}}, metav1.UpdateOptions{})
	require.NoError(t, err)
}

func unchanged(*clientcmdapi.Cluster) {}

// lastHook returns the output of the hook that ran last.
func (f *fleet) lastHook() string {
	f.node.mu.Lock()
	defer f.node.mu.Unlock()
	return f.node.lastOneOff.Output()
}

func startGuardedFleet(t *testing.T) *fleet {
	t.Parallel()
	f := startFleet(t)
	_, err := f.controlPlane.CreateNamespace(t.Context(), namespace, nil)
	require.NoError(t, err)
	return f
}

func serving(t *testing.T, handler http.HandlerFunc) func(*clientcmdapi.Cluster) {
	server := httptest.NewTLSServer(handler)
	t.Cleanup(server.Close)
	t.Cleanup(server.CloseClientConnections)
	return func(c *clientcmdapi.Cluster) {
		c.Server, c.CertificateAuthorityData, c.InsecureSkipTLSVerify = server.URL, nil, true
	}
}

func TestUninstallFailsWhileKarmadaIsOnlyUnreachable(t *testing.T) {
	f := startGuardedFleet(t)
	r := release{"karmada-guard", onKarmada + "uninstall: {timeoutSeconds: 5}", f.controlPlane, f}
	r.install(t)
	stranger, err := harness.NewCA()
	require.NoError(t, err)
	pods := r.pods()
	for _, fault := range []struct {
		cause, key string
		edit       func(*clientcmdapi.Cluster)
	}{
		{"deadline exceeded", "kubeconfig", serving(t, func(_ http.ResponseWriter, r *http.Request) {
			_, _ = io.Copy(io.Discard, r.Body)
			<-r.Context().Done()
		})},
		{"unable to handle the request", "kubeconfig", serving(t, func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusServiceUnavailable) })},
		{"certificate signed by unknown authority", "kubeconfig", func(c *clientcmdapi.Cluster) { c.CertificateAuthorityData = stranger.PEM }},
		{"no such file", "renamed", unchanged},
	} {
		f.setKubeconfig(t, fault.key, fault.edit)
		_, err := helm(t, "", "uninstall", r.name, "--kubeconfig", f.host.Kubeconfig)
		require.ErrorContains(t, err, "karmada-guard-pre-delete", fault.cause)
		assert.Contains(t, f.lastHook(), fault.cause)
		assert.Contains(t, f.lastHook(), "Nothing was changed.")
		assert.Contains(t, f.helm(t, "", "list"), r.name)
		assert.Equal(t, pods, r.pods())
		r.refusesDeletion(t, t)
	}
	f.setKubeconfig(t, "kubeconfig", unchanged)
	// As the docs say to, for whoever gives the uninstall up.
	f.helm(t, "", "rollback", r.name, "1")
	assert.Contains(t, f.helm(t, "", "status", r.name), "STATUS: deployed")
	r.uninstall(t)
	r.assertUnregistered(t)
}

func TestAFailedUnregisterSaysHowToFinish(t *testing.T) {
	f := startGuardedFleet(t)
	r := release{"karmada-guard", onKarmada + "uninstall: {timeoutSeconds: 5, purge: true}", f.controlPlane, f}
	r.install(t)
	// This server passes the check, and fails once the pods are gone.
	f.setKubeconfig(t, "kubeconfig", serving(t, func(w http.ResponseWriter, _ *http.Request) {
		w.WriteHeader(map[bool]int{true: http.StatusNotFound, false: http.StatusServiceUnavailable}[len(r.pods()) > 0])
	}))
	_, err := helm(t, "", "uninstall", r.name, "--kubeconfig", f.host.Kubeconfig)
	require.ErrorContains(t, err, "karmada-guard-unregister")
	eventually(t, func(c *assert.CollectT) { assert.False(c, f.node.anyRunning()) })

	commands := strings.Split(strings.TrimSpace(f.lastHook()), "\n  kubectl ")[1:]
	require.Len(t, commands, 4)
	for _, command := range commands {
		assert.Contains(t, kubectl(t, f.controlPlane, strings.Fields(command)...), "deleted", command)
	}
	r.assertUnregistered(t)
}

func TestUninstallAfterKarmada(t *testing.T) {
	f := startGuardedFleet(t)
	kubectl(t, f.host, "create", "--namespace", namespace, "-f", harness.Root()+"/certs/selfsigned-ca.yaml")
	t.Run("uninstall.purge", func(t *testing.T) {
		// With no garbage collector here, a release's name cannot be used twice.
		purging := release{"purging-karmada-guard", onKarmada + "uninstall: {purge: true}", f.controlPlane, f}
		purging.install(t)
		purging.uninstall(t)
		_, err := f.controlPlane.OverridePolicy(t.Context())
		assert.True(t, apierrors.IsNotFound(err), "the override policy should be gone: %v", err)
	})
	// This one also has an issuer of the user's, and a URL.
	r := release{"karmada-guard", onKarmada + "uninstall: {timeoutSeconds: 5}\ncertificates: {issuerRef: {name: webhook-ca}}\nwebhook: {url: karmada-guard.karmada-system.svc}", f.controlPlane, f}
	warned := func(t *testing.T, cause string) {
		r.uninstall(t)
		assert.Contains(t, f.lastHook(), cause)
		assert.Contains(t, f.lastHook(), "If that API server comes back, run unregister again.")
	}
	r.install(t)
	require.NoError(t, f.controlPlane.Halt())

	t.Run("uninstall.ignoreUnreachable", func(t *testing.T) {
		f.helm(t, "uninstall: {ignoreUnreachable: true}", "upgrade", r.name, chart, "--reuse-values")
		warned(t, "connection refused")
	})
	t.Run("its name is gone", func(t *testing.T) {
		// No name has a label this long, so the resolver answers without asking any server.
		f.setKubeconfig(t, "kubeconfig", func(c *clientcmdapi.Cluster) { c.Server = "https://" + strings.Repeat("x", 64) + ".invalid" })
		f.helm(t, r.values, "install", r.name, chart)
		warned(t, "no such host")
	})
	t.Run("its Secret is gone", func(t *testing.T) {
		f.helm(t, r.values, "install", r.name, chart)
		kubectl(t, f.host, "delete", "secret", "karmada-kubeconfig", "--namespace", namespace)
		_, err := helm(t, "", "uninstall", r.name, "--kubeconfig", f.host.Kubeconfig)
		require.ErrorContains(t, err, "karmada-guard-pre-delete")
		assert.Contains(t, f.lastHook(), "If Karmada is gone for good, run helm uninstall with --no-hooks.")

		f.helm(t, "", "rollback", r.name, "1")
		f.helm(t, "uninstall: {requireKubeconfig: false}", "upgrade", r.name, chart, "--reuse-values")
		warned(t, "no such file")
	})
	_, err := f.host.CoreV1().Secrets(namespace).Get(t.Context(), "webhook-ca", metav1.GetOptions{})
	assert.NoError(t, err, "the user's CA must stay")
}

func TestUninstallFailsIfAReplicaOutlastsIt(t *testing.T) {
	f := startGuardedFleet(t)
	r := release{"karmada-guard", onKarmada + "uninstall: {timeoutSeconds: 5}", f.controlPlane, f}
	r.install(t)
	f.node.isSlow.Store(true)
	_, err := helm(t, "", "uninstall", r.name, "--kubeconfig", f.host.Kubeconfig)
	require.ErrorContains(t, err, "karmada-guard-unregister")
	assert.Contains(t, f.lastHook(), "still holds the Lease and will register again")
}

func TestTheGuideRemovesAReleaseWhoseImageCannotBePulled(t *testing.T) {
	f := startGuardedFleet(t)
	r := release{"karmada-guard", onKarmada, f.controlPlane, f}
	r.install(t)
	f.node.cannotPull.Store(true)
	_, err := helm(t, "", "uninstall", r.name, "--kubeconfig", f.host.Kubeconfig, "--timeout=2s")
	require.Error(t, err)

	binary, err := harness.Binary()
	require.NoError(t, err)
	_, section, _ := strings.Cut(readFile(t, harness.Root(), "docs/guides/upgrade.md"), "### Without Helm's hooks")
	for _, script := range regexp.MustCompile("(?s)```sh\n(.*?)```").FindAllStringSubmatch(section, 2) {
		cmd := exec.CommandContext(t.Context(), "bash", "-euc", strings.ReplaceAll(script[1], "karmada.config", f.controlPlane.Kubeconfig))
		cmd.Env = append(cmd.Environ(), "KUBECONFIG="+f.host.Kubeconfig, "KUBECACHEDIR="+t.TempDir(),
			"PATH="+strings.Join([]string{filepath.Dir(binary), os.Getenv("KUBEBUILDER_ASSETS"), os.Getenv("PATH")}, ":"))
		output, err := harness.Output(cmd)
		require.NoError(t, err, output)
	}
	r.assertUnregistered(t)
	assert.NotContains(t, kubectl(t, f.host, "get", "deployments,jobs,configmaps", "--namespace", namespace), r.name)
	assert.NotContains(t, kubectl(t, f.host, "get", "secrets", "--namespace", namespace), r.name+"-tls")
}

// No network plugin runs here, so this goes by the manifests.
func TestEachPodHasAWayOutUnderADefaultDenyPolicy(t *testing.T) {
	manifests := render(t, onKarmada+"networkPolicy: {enabled: true}")
	policies := objects[networkingv1.NetworkPolicy](t, manifests, "NetworkPolicy")
	for _, job := range objects[batchv1.Job](t, manifests, "Job") {
		// Helm has deleted the release's own objects before a post-delete hook.
		isLast := job.Annotations["helm.sh/hook"] == "post-delete"
		i := slices.IndexFunc(policies, func(p networkingv1.NetworkPolicy) bool {
			selects := labels.SelectorFromSet(p.Spec.PodSelector.MatchLabels).Matches(labels.Set(job.Spec.Template.Labels))
			return selects && (p.Annotations["helm.sh/hook"] == "post-delete") == isLast
		})
		require.GreaterOrEqual(t, i, 0, job.Name)
		assert.Less(t, policies[i].Annotations["helm.sh/hook-weight"], job.Annotations["helm.sh/hook-weight"])
		for installer, port := range map[string]int32{"the chart": 5443, "karmadactl init": 32443, "the operator, with a NodePort": 31234} {
			assert.True(t, slices.ContainsFunc(policies[i].Spec.Egress[0].Ports, func(p networkingv1.NetworkPolicyPort) bool {
				return p.Port.IntVal <= port && port <= *cmp.Or(p.EndPort, &p.Port.IntVal)
			}), installer)
		}
	}
}
