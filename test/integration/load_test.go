package integration

import (
	"crypto/tls"
	"fmt"
	"net"
	"net/http"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/karmada-guard/karmada-guard/test/harness"
)

func (f *fixture) caller(ca *harness.CA) *harness.Caller {
	caller, err := harness.NewCaller(ca)
	require.NoError(f, err)
	return caller
}

func (f *fixture) workReview(size int) []byte {
	review, err := harness.WorkReview(size, false)
	require.NoError(f, err)
	return review
}

func TestShutdownKeepsServingAndClosesConnections(t *testing.T) {
	f := newFixture(t)
	g := f.replica("")
	g.Args = append(g.Args, "--shutdown-delay=1m")
	f.launch(g)
	config, err := g.CA.TLSConfig()
	require.NoError(t, err)
	client := &http.Client{Transport: &http.Transport{TLSClientConfig: config}}
	closes := func() bool {
		response, err := client.Post(g.URL()+"/mutate", "application/json", strings.NewReader(string(f.workReview(0))))
		require.NoError(t, err)
		defer response.Body.Close()
		require.Equal(t, http.StatusOK, response.StatusCode)
		return response.Close
	}
	assert.False(t, closes())

	g.Signal(syscall.SIGTERM)
	f.eventually(func(c *assert.CollectT) {
		assert.ErrorContains(c, harness.Probe(t.Context(), "http://"+g.ProbeAddress+"/readyz"), "503")
	})
	assert.True(t, closes())

	f.awaitLog(g, "no longer the leader")
	assert.Equal(t, 0, f.cli("unregister", "--wait=20s").code)
	_, err = f.api.Registration(t.Context())
	assert.ErrorContains(t, err, "not found", "a terminating replica must not register again")
	assert.True(t, g.Running())
}

func TestClientCertificates(t *testing.T) {
	f := newFixture(t)
	g := f.replica("")
	g.Args = append(g.Args, "--client-ca-file="+filepath.Join(g.CertDir, "ca.crt"))
	f.launch(g)
	review := f.workReview(0)
	_, err := f.caller(g.CA).Mutate(g.WebhookAddress, review)
	assert.NoError(t, err)

	stranger, err := harness.NewCA()
	require.NoError(t, err)
	foreign, err := stranger.TLSConfig()
	require.NoError(t, err)
	for _, certificates := range [][]tls.Certificate{nil, foreign.Certificates} {
		_, err := harness.NewCallerWith(&tls.Config{InsecureSkipVerify: true, Certificates: certificates}).Mutate(g.WebhookAddress, review)
		assert.Error(t, err)
	}
	_, err = f.api.CreateNamespace(t.Context(), "karmada-system", nil)
	require.NoError(t, err)
	f.assertFailsClosed(f.remove("karmada-system"))

	// This replaces the client CA too, since it is the same file.
	require.NoError(t, g.SetCertificate(stranger))
	f.eventually(func(c *assert.CollectT) {
		_, err := harness.NewCallerWith(&tls.Config{InsecureSkipVerify: true, Certificates: foreign.Certificates}).Mutate(g.WebhookAddress, review)
		assert.NoError(c, err)
	})
}

func TestAnErrorFollowsTheFailurePolicy(t *testing.T) {
	f := newFixture(t)
	f.create(space, nil)
	f.start("")
	// The guard cannot answer for this Work, and says so as it does after a panic.
	unanswerable := fmt.Sprintf(`{"apiVersion":"work.karmada.io/v1alpha1","kind":"Work","metadata":{"name":"w"},"spec":{"workload":{"manifests":[%s{}]}}}`, strings.Repeat("{},", 50_000))
	create := func() error {
		_, err := f.api.Kubectl(t.Context(), unanswerable, "create", "--namespace", space, "--dry-run=server", "--validate=false", "-f", "-")
		return err
	}
	assert.ErrorContains(t, create(), `failed calling webhook "work-exclusions.karmada-guard.io"`)
	f.reconfigure("exclusions: {failurePolicy: Ignore}")
	assert.NoError(t, create())
	f.awaitMetrics(`review_errors_total{code="400"} 3`)
}

func TestConnectionsThatSendNothingKeepNobodyOut(t *testing.T) {
	f := newFixture(t)
	f.start("")
	f.create("karmada-system", nil)
	for range 450 {
		connection, err := net.Dial("tcp", f.guard.WebhookAddress)
		require.NoError(t, err)
		defer connection.Close()
	}
	_, err := f.caller(f.guard.CA).Mutate(f.guard.WebhookAddress, f.workReview(0))
	assert.NoError(t, err)
	assert.Contains(t, refusal(t, f.tryRemove("karmada-system")), "holds Karmada's control plane")
}
