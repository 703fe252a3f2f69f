package integration

import (
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"

	"github.com/karmada-guard/karmada-guard/pkg/cluster"
	"github.com/karmada-guard/karmada-guard/pkg/config"
	"github.com/karmada-guard/karmada-guard/pkg/inspect"
	"github.com/karmada-guard/karmada-guard/test/harness"
)

type roundTripper func(*http.Request) (*http.Response, error)

func (r roundTripper) RoundTrip(request *http.Request) (*http.Response, error) { return r(request) }

// interposed returns a client that calls before ahead of each of its requests.
func (f *fixture) interposed(before func(*http.Request)) *cluster.Client {
	access := rest.CopyConfig(f.api.Config)
	access.Wrap(func(next http.RoundTripper) http.RoundTripper {
		return roundTripper(func(request *http.Request) (*http.Response, error) {
			before(request)
			return next.RoundTrip(request)
		})
	})
	client, err := cluster.New(access)
	require.NoError(f, err)
	return client
}

func (f *fixture) trackedWorks(count int) {
	f.create(space, nil)
	for i := range count {
		f.createWork(fmt.Sprintf("work-%04d", i), keys{instance: "shop", "team": "a"}, nil)
	}
}

func TestAuditSurvivesAnExpiredToken(t *testing.T) {
	f := newFixture(t, "etcd-compaction-interval=1s", "watch-cache=false")
	const count = 520
	f.trackedWorks(count)
	p, err := config.Load(f.replica("").ConfigFile)
	require.NoError(t, err)

	expired, names := false, map[string]int{}
	client := f.interposed(func(request *http.Request) {
		if token := request.URL.Query().Get("continue"); token != "" && !expired {
			expired = true
			f.create("moves-the-revision", nil)
			f.eventually(func(c *assert.CollectT) {
				_, err := f.api.Dynamic.Resource(harness.Works).List(t.Context(), metav1.ListOptions{Limit: 1, Continue: token})
				assert.ErrorContains(c, err, "too old")
			})
		}
	})
	pass := inspect.Audit{Client: client, Policy: p, Progress: func(string, int) {}, Report: func(finding inspect.Finding) {
		if finding.Kind == "Work" {
			names[finding.Name]++
			assert.Equal(t, 1, names[finding.Name])
		}
	}}
	require.NoError(t, pass.Run(t.Context()))
	assert.True(t, expired)
	assert.Len(t, names, count)
}

func TestFixCanBeInterrupted(t *testing.T) {
	f := newFixture(t)
	const count = 40
	f.trackedWorks(count)
	f.install()
	f.start(leavingStoredKeys)
	f.awaitLabels("demo", managed("demo", "install"))
	f.awaitLabels(space, managed(space, "execution"))
	binary, err := harness.Binary()
	require.NoError(t, err)

	slow, err := harness.StartProcess(exec.Command(binary, "audit", "--fix", "--rate=0.1", "--config", f.guard.ConfigFile, "--kubeconfig", f.api.Kubeconfig))
	require.NoError(t, err)
	defer slow.Kill()
	f.eventually(func(c *assert.CollectT) {
		work, err := f.api.GetWork(t.Context(), space, "work-0000")
		require.NoError(c, err)
		assert.NotContains(c, work.Manifest().GetLabels(), instance)
	})
	slow.Signal(syscall.SIGINT)
	require.ErrorContains(t, slow.Wait(), "interrupted; it is safe to run this again")

	code, findings := f.audit(f.guard.ConfigFile, "--fix", "--rate=1000")
	assert.Equal(t, 0, code)
	assert.InDelta(t, count-2, len(findings), 1, "the rate held the first run to its first few")
	f.awaitOverride(argoKeys...)
	assert.Equal(t, outcome{errOut: "0 findings.\n"}, f.cli("audit", "--config", f.guard.ConfigFile))
}

func TestFixExisting(t *testing.T) {
	f := newFixture(t)
	f.trackedWorks(3)
	awaitWorks := func(want keys) {
		f.eventually(func(c *assert.CollectT) {
			for i := range 3 {
				work, err := f.api.GetWork(t.Context(), space, fmt.Sprintf("work-%04d", i))
				require.NoError(c, err)
				assert.Equal(c, want, work.Manifest().GetLabels())
			}
		})
	}
	f.start("")
	awaitWorks(keys{"team": "a"})
	f.reconfigure("exclusions: {labels: [team]}")
	awaitWorks(keys{})
}

func TestFixExistingReadsOnlyWhatItRepairs(t *testing.T) {
	f, auditLog := newAuditedFixture(t, "{level: Metadata, users: [karmada-guard]}")
	f.deliver()
	f.start("")
	f.awaitLog(f.guard, "stored copies are clean")

	requests := readFile(t, auditLog)
	assert.Contains(t, requests, `"resource":"works"`)
	for _, resource := range []string{"secrets", "customresourcedefinitions", "services"} {
		assert.NotContains(t, requests, `"resource":"`+resource+`"`)
	}
}

func TestAuditOfTheWrongCluster(t *testing.T) {
	f := newFixture(t)
	configFile := f.replica("").ConfigFile
	f.kubectl("", "delete", "crd", "works.work.karmada.io")
	f.eventually(func(c *assert.CollectT) {
		assert.Equal(c, outcome{code: 2, errOut: "error: this API server has no Works, so it is not a Karmada control plane; check the kubeconfig, or set site: Cluster\n"},
			f.cli("audit", "--config", configFile))
	})
	status := f.cli("status", "--config", configFile)
	assert.Equal(t, 2, status.code)
	assert.Contains(t, status.out, "! unknown: the checks did not run\n  this API server has no Works")
	require.NoError(t, os.WriteFile(configFile, []byte(harness.Header+"site: Cluster"), 0o600))
	assert.Equal(t, 0, f.cli("audit", "--config", configFile).code)
}
