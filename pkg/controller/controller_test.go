package controller_test

import (
	"context"
	"log/slog"
	"os"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/karmada-guard/karmada-guard/pkg/cluster"
	"github.com/karmada-guard/karmada-guard/pkg/config"
	"github.com/karmada-guard/karmada-guard/pkg/controller"
	"github.com/karmada-guard/karmada-guard/pkg/override"
	"github.com/karmada-guard/karmada-guard/pkg/policy"
	"github.com/karmada-guard/karmada-guard/pkg/registration"
	"github.com/karmada-guard/karmada-guard/test/harness"
)

// fixture runs controllers against a real API server, with no webhook server and no election.
type fixture struct {
	*testing.T
	controller.Shared
	api *harness.APIServer
	log *harness.Log
}

func newFixture(t *testing.T, settings string, followsPublished bool) *fixture {
	t.Parallel()
	api, err := harness.StartAPIServer()
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, api.Stop()) })
	f := &fixture{T: t, api: api, log: &harness.Log{}}
	f.Log = slog.New(slog.NewTextHandler(f.log, nil))
	f.Client, err = cluster.New(api.Config)
	require.NoError(t, err)
	f.Config, err = controller.NewConfig(f.Client, f.Log, f.configFile(settings), followsPublished)
	require.NoError(t, err)
	return f
}

func (f *fixture) configFile(settings string) string {
	path := filepath.Join(f.TempDir(), "config.yaml")
	require.NoError(f, os.WriteFile(path, []byte(harness.Header+settings), 0o600))
	return path
}

func (f *fixture) run(c controller.Controller) (stop func()) {
	ctx, cancel := context.WithCancel(f.Context())
	var running sync.WaitGroup
	running.Go(func() { c.Run(ctx) })
	stop = func() {
		cancel()
		running.Wait()
	}
	f.Cleanup(stop)
	return stop
}

func (f *fixture) eventually(condition func(c *assert.CollectT)) {
	f.Helper()
	require.EventuallyWithT(f, condition, harness.Patience, 20*time.Millisecond)
}

func (f *fixture) awaitLog(text string) {
	f.Helper()
	f.eventually(func(c *assert.CollectT) { assert.Contains(c, f.log.String(), text) })
}

// publish stores what a leader with those settings would, but for the webhooks.
func (f *fixture) publish(settings string) *policy.Policy {
	p, err := config.Load(f.configFile(settings))
	require.NoError(f, err)
	r := registration.Build(p, registration.Endpoint{}, nil)
	r.Mutating.Webhooks, r.Validating.Webhooks = nil, nil
	admission := f.api.AdmissionregistrationV1()
	_, err = admission.MutatingWebhookConfigurations().Create(f.Context(), r.Mutating, metav1.CreateOptions{})
	require.NoError(f, err)
	_, err = admission.ValidatingWebhookConfigurations().Create(f.Context(), r.Validating, metav1.CreateOptions{})
	require.NoError(f, err)
	return p
}

func (f *fixture) createNamespace(name string) {
	_, err := f.api.CreateNamespace(f.Context(), name, nil)
	require.NoError(f, err)
}

func TestConfigPrefersThePublishedOne(t *testing.T) {
	f := newFixture(t, "", true)
	published := f.publish("exclusions: {presets: [flux]}")
	f.run(f.Config)
	<-f.Config.Synced()
	assert.Equal(t, published.Hash, f.Config.Current().Hash)
	assert.NotEqual(t, published.Hash, f.Config.File().Hash)
}

func TestOverridePolicyWaitsForTheRegistration(t *testing.T) {
	f := newFixture(t, "", false)
	f.publish("exclusions: {presets: [flux]}")
	validating := f.Client.Cache.Validating
	validating.Subscribe(t.Context(), f.Log, func(string) {})
	f.eventually(func(c *assert.CollectT) { assert.True(c, validating.Listed()) })
	overrides := &controller.OverridePolicy{Shared: f.Shared}
	stop := f.run(overrides)
	assert.Never(t, func() bool {
		_, err := f.api.OverridePolicy(t.Context())
		return err == nil
	}, 4*time.Second, 100*time.Millisecond)
	assert.Equal(t, override.Pending, overrides.Status().State)

	_, err := f.api.Kubectl(t.Context(), "", "annotate", "--overwrite", "validatingwebhookconfiguration", cluster.Name,
		registration.HashAnnotation+"="+f.Config.Current().Hash)
	require.NoError(t, err)
	_, err = f.api.AwaitOverridePolicy(t.Context())
	assert.NoError(t, err)
	stop()
	assert.Nil(t, overrides.Status())
}

// With no webhook to fill them in, the empty patches change nothing.
func TestRepairsThatChangeNothingAreReported(t *testing.T) {
	f := newFixture(t, "exclusions: {fixExisting: true}", false)
	f.createNamespace("karmada-system")
	for name, labels := range map[string]map[string]string{"clean": nil, "tracked": {"argocd.argoproj.io/instance": "shop"}} {
		_, err := f.api.CreateWork(t.Context(), harness.NewWork("default", name, labels, nil))
		require.NoError(t, err)
	}
	f.run(&controller.NamespaceLabels{Shared: f.Shared})
	f.run(&controller.StoredWorks{Shared: f.Shared})
	f.awaitLog(`repaired=0 error="the first that failed is Work default/tracked"`)
	f.awaitLog(`msg="cannot repair the labels of a namespace; will keep trying" namespace=karmada-system`)
}

func TestControllersShareAWatchUntilTheLastOneStops(t *testing.T) {
	f := newFixture(t, "protection: {members: Deny}", false)
	f.createNamespace("karmada-es-live")
	f.createNamespace("karmada-es-deleted")
	_, err := f.api.CreateWork(t.Context(), harness.NewWork("karmada-es-deleted", "web", nil, nil))
	require.NoError(t, err)
	clusters := f.api.StartClusterAPI()
	clusters.Add("live", "", "")
	require.NoError(t, clusters.Register(t.Context(), "default"))
	members, coverage := &controller.Members{Shared: f.Shared}, &controller.Coverage{Shared: f.Shared}
	assert.Nil(t, members.Held())

	stopMembers, stopCoverage := f.run(members), f.run(coverage)
	f.eventually(func(c *assert.CollectT) { assert.Equal(c, new(1), members.Held()) })
	stopMembers()
	f.createNamespace("karmada-es-new")
	f.eventually(func(c *assert.CollectT) { assert.Equal(c, 3, coverage.Counts().Managed[policy.ExecutionRole]) })
	stopCoverage()
	f.eventually(func(c *assert.CollectT) {
		assert.Nil(c, coverage.Counts())
		assert.Nil(c, members.Held())
	})
}
