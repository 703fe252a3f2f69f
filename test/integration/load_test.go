package integration

import (
	"crypto/tls"
	"fmt"
	"io"
	"net"
	"net/http"
	"path/filepath"
	"strings"
	"sync"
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

func TestLargeAndStalledRequests(t *testing.T) {
	f := newFixture(t)
	f.create(space, nil)
	f.start("")
	caller, address := f.caller(f.guard.CA), f.guard.WebhookAddress
	want, err := caller.Mutate(address, f.workReview(0))
	require.NoError(t, err)
	require.Contains(t, string(want), `"patch"`)
	answered := func(f *fixture, review []byte) {
		got, err := caller.Mutate(address, review)
		assert.NoError(f, err)
		assert.Equal(f, string(want), string(got))
	}

	f.step("a Work that JSON's escapes grow sixfold, through the API server", func(f *fixture) {
		work := harness.NewWork(space, "escaped", nil, nil)
		work.Manifest().Object["data"] = map[string]any{"page": strings.Repeat("<", 200_000)}
		work, err := f.api.CreateWork(f.Context(), work)
		require.NoError(f, err)
		work.Manifest().SetLabels(keysOf("app " + instance))
		work, err = f.api.UpdateWork(f.Context(), work)
		require.NoError(f, err)
		assert.Equal(f, keysOf("app"), work.Manifest().GetLabels())
	})
	f.step("sizes around each boundary, up to 32 MiB", func(f *fixture) {
		small := f.workReview(0)
		for _, boundary := range []int{64 << 10, 512 << 10, 4 << 20, 32<<20 - 1} {
			for _, size := range []int{boundary - 1, boundary, boundary + 1} {
				answered(f, append([]byte(strings.Repeat(" ", size-len(small))), small...))
			}
		}
	})
	f.step("many large reviews at once", func(f *fixture) {
		review := f.workReview(300_000)
		var senders sync.WaitGroup
		for range 50 {
			senders.Go(func() { answered(f, review) })
		}
		senders.Wait()
	})
	f.step("stalled clients are cut off, and do not keep others out", func(f *fixture) {
		var stalled []*tls.Conn
		for i := range 100 {
			connection, err := caller.Stall(address, 1<<20, i%2*(100<<10))
			require.NoError(f, err)
			defer connection.Close()
			stalled = append(stalled, connection)
		}
		answered(f, f.workReview(300_000))
		for _, connection := range stalled {
			response, _ := io.ReadAll(connection)
			assert.Contains(f, string(response), "408 Request Timeout")
			assert.Contains(f, string(response), "did not arrive whole within 3s")
		}
		f.awaitMetrics(`review_errors_total{code="408"} 100`)
	})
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
