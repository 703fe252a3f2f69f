package integration

import (
	"context"
	"crypto/tls"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
	"k8s.io/client-go/util/cert"

	"github.com/karmada-guard/karmada-guard/test/harness"
)

// mountedKubeconfig is in a folder that is filled as a kubelet fills it.
type mountedKubeconfig struct {
	folder  string
	cluster clientcmdapi.Cluster
	user    clientcmdapi.AuthInfo
}

func (k *mountedKubeconfig) swap(f *fixture) {
	text, err := clientcmd.Write(clientcmdapi.Config{
		Clusters: map[string]*clientcmdapi.Cluster{"a": &k.cluster}, AuthInfos: map[string]*clientcmdapi.AuthInfo{"a": &k.user},
		Contexts: map[string]*clientcmdapi.Context{"a": {Cluster: "a", AuthInfo: "a"}}, CurrentContext: "a",
	})
	require.NoError(f, err)
	require.NoError(f, harness.Project(k.folder, map[string][]byte{"kubeconfig": text}))
}

// rotate returns once the guard has taken the file.
func (k *mountedKubeconfig) rotate(f *fixture) {
	const taken = "using the new kubeconfig"
	before := strings.Count(f.guard.Output(), taken)
	k.swap(f)
	f.eventually(func(c *assert.CollectT) { assert.Greater(c, strings.Count(f.guard.Output(), taken), before) })
}

func (f *fixture) certificateOf(user string) clientcmdapi.AuthInfo {
	access, _, err := f.api.User(user)
	require.NoError(f, err)
	return clientcmdapi.AuthInfo{ClientCertificateData: access.CertData, ClientKeyData: access.KeyData}
}

// grantOnly gives the guard's rights to these users, and takes them from any other.
func (f *fixture) grantOnly(users ...string) {
	var subjects []string
	for _, user := range users {
		subjects = append(subjects, fmt.Sprintf(`{"kind":"User","name":%q}`, user))
	}
	for _, kind := range []string{"clusterrolebinding", "rolebinding"} {
		f.kubectl("", "patch", kind, "karmada-guard", "--namespace=kube-system", "--type=merge", `--patch={"subjects":[`+strings.Join(subjects, ",")+`]}`)
	}
}

func TestARotatedKubeconfigNeedsNoRestart(t *testing.T) {
	f := newFixture(t)
	clusters := f.deliverWhole()
	f.guard = f.replica("")
	require.NoError(t, f.api.Grant(t.Context(), f.guard))
	k := &mountedKubeconfig{
		folder: t.TempDir(), user: f.certificateOf("karmada-guard"),
		cluster: clientcmdapi.Cluster{Server: f.api.Config.Host, CertificateAuthorityData: f.api.Config.CAData},
	}
	k.swap(f)
	f.guard.Kubeconfig = filepath.Join(k.folder, "kubeconfig")
	require.NoError(t, f.guard.Start(t.Context()))
	require.NoError(t, f.api.AwaitConfig(t.Context(), f.guard.ConfigFile))
	f.awaitAttention()

	// Each of these reviews needs three lookups.
	ctx, stop := context.WithCancel(t.Context())
	var reviewing sync.WaitGroup
	reviewing.Go(func() {
		wait.UntilWithContext(ctx, func(context.Context) {
			assert.ErrorContains(t, f.tryDelete(boundWork, likeKubectl), `delivers ConfigMap "shop/web"`)
		}, 50*time.Millisecond)
	})
	stopReviews := sync.OnceFunc(func() {
		stop()
		reviewing.Wait()
	})
	defer stopReviews()
	// The leader must see the Cluster, write the registration and label the namespace.
	leaderWorks := func(f *fixture, name string) {
		f.create(name, nil)
		clusters.Add(name, name, "")
		f.awaitLabels(name, managed(name, "cluster"))
		clusters.Remove(name)
	}

	f.step("a certificate", func(f *fixture) {
		f.grantOnly("karmada-guard", "second")
		k.user = f.certificateOf("second")
		k.rotate(f)
		f.grantOnly("second")
		leaderWorks(f, "with-a-certificate")
		chain, err := cert.ParseCertsPEM(k.user.ClientCertificateData)
		require.NoError(f, err)
		f.awaitMetrics(fmt.Sprintf("client_certificate_expiry_timestamp_seconds %g", float64(chain[0].NotAfter.Unix())))
	})
	for _, account := range []string{"first-token", "second-token"} {
		f.step(account, func(f *fixture) {
			f.kubectl("", "create", "serviceaccount", account)
			f.grantOnly("second", "system:serviceaccount:default:first-token", "system:serviceaccount:default:second-token")
			k.user = clientcmdapi.AuthInfo{Token: strings.TrimSpace(f.kubectl("", "create", "token", account))}
			k.rotate(f)
			f.grantOnly("system:serviceaccount:default:" + account)
			leaderWorks(f, account)
		})
	}
	stranger, err := harness.NewCA()
	require.NoError(t, err)
	f.step("a broken file leaves the old one in use", func(f *fixture) {
		for says, damage := range map[string]func(*mountedKubeconfig){
			"Unauthorized":      func(k *mountedKubeconfig) { k.user.Token = "wrong" },
			"its user may not":  func(k *mountedKubeconfig) { k.user = f.certificateOf("nobody") },
			"unknown authority": func(k *mountedKubeconfig) { k.cluster.CertificateAuthorityData = stranger.PEM },
			"restart the guard": func(k *mountedKubeconfig) { k.cluster.Server = "https://127.0.0.1:1" },
			"load the kubeconf": func(k *mountedKubeconfig) { k.cluster.CertificateAuthority = "missing" },
		} {
			broken := *k
			damage(&broken)
			broken.swap(f)
			f.awaitLog(f.guard, says)
			f.awaitMetrics(`degraded{reason="bad-kubeconfig"} 1`)
			f.awaitAttention("bad-kubeconfig")
			k.swap(f)
			f.awaitMetrics(`degraded{reason="bad-kubeconfig"} 0`)
		}
	})
	f.step("a CA", func(f *fixture) {
		k.cluster.CertificateAuthorityData = slices.Concat(k.cluster.CertificateAuthorityData, stranger.PEM)
		k.rotate(f)
	})
	stopReviews()
	f.awaitMetrics(`lookup_failures_total{rule="work-deletion"} 0`)
	assert.Equal(t, 1, strings.Count(f.guard.Output(), "became the leader"))

	f.step("the server then has a certificate from that CA", func(f *fixture) {
		files, err := stranger.Issue()
		require.NoError(f, err)
		require.NoError(f, os.WriteFile(filepath.Join(f.api.Dir, "apiserver.key"), files["tls.key"], 0o600))
		require.NoError(f, os.WriteFile(filepath.Join(f.api.Dir, "apiserver.crt"), files["tls.crt"], 0o600))
		trusting, err := stranger.TLSConfig()
		require.NoError(f, err)
		f.eventually(func(c *assert.CollectT) {
			connection, err := tls.Dial("tcp", strings.Trim(strings.TrimPrefix(f.api.Config.Host, "https:"), "/"), trusting)
			require.NoError(c, err)
			connection.Close()
		})
		// This makes the guard open new connections. The test's own client keeps the one that it has.
		k.cluster.CertificateAuthorityData = stranger.PEM
		k.rotate(f)
		assert.Contains(f, refusal(f, f.tryDelete(boundWork, likeKubectl)), `delivers ConfigMap "shop/web"`)
	})
}
