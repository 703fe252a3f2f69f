package chart

import (
	"context"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/cert-manager/cert-manager/pkg/controller"
	_ "github.com/cert-manager/cert-manager/pkg/controller/certificaterequests/approver"
	_ "github.com/cert-manager/cert-manager/pkg/controller/certificaterequests/ca"
	_ "github.com/cert-manager/cert-manager/pkg/controller/certificaterequests/selfsigned"
	_ "github.com/cert-manager/cert-manager/pkg/controller/certificates/issuing"
	_ "github.com/cert-manager/cert-manager/pkg/controller/certificates/keymanager"
	_ "github.com/cert-manager/cert-manager/pkg/controller/certificates/readiness"
	_ "github.com/cert-manager/cert-manager/pkg/controller/certificates/requestmanager"
	_ "github.com/cert-manager/cert-manager/pkg/controller/certificates/trigger"
	_ "github.com/cert-manager/cert-manager/pkg/controller/issuers"
	_ "github.com/cert-manager/cert-manager/pkg/issuer/ca"
	_ "github.com/cert-manager/cert-manager/pkg/issuer/selfsigned"
	"github.com/go-logr/logr"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"sigs.k8s.io/controller-runtime/pkg/envtest"

	"github.com/karmada-guard/karmada-guard/test/harness"
)

func installCertManagerCRDs(t *testing.T, host *harness.APIServer) {
	module, err := harness.Output(exec.CommandContext(t.Context(), "go", "list", "-m", "-f", "{{.Dir}}", "github.com/cert-manager/cert-manager"))
	require.NoError(t, err)
	_, err = envtest.InstallCRDs(host.Config, envtest.CRDInstallOptions{
		Paths: []string{filepath.Join(strings.TrimSpace(module), "deploy", "crds")}, ErrorIfPathMissing: true, MaxTime: harness.Patience,
	})
	require.NoError(t, err)
}

// runCertManager runs the controllers imported above until the test ends.
func runCertManager(t *testing.T, host *harness.APIServer) {
	ctx, stop := context.WithCancel(logr.NewContext(context.Background(), logr.Discard()))
	var running sync.WaitGroup
	t.Cleanup(func() {
		stop()
		running.Wait()
	})
	factory, err := controller.NewContextFactory(ctx, controller.ContextOptions{
		Kubeconfig: host.Kubeconfig,
		CertificateOptions: controller.CertificateOptions{
			CertificateRequestMinimumBackoffDuration: time.Second, CertificateRequestMaximumBackoffDuration: time.Second,
		},
	})
	require.NoError(t, err)
	for name, construct := range controller.Known() {
		c, err := construct(factory)
		require.NoError(t, err, name)
		running.Go(func() {
			if err := c.Run(1, ctx); ctx.Err() == nil {
				assert.NoError(t, err, name)
			}
		})
	}
	shared, err := factory.Build()
	require.NoError(t, err)
	shared.SharedInformerFactory.Start(ctx.Done())
	shared.KubeSharedInformerFactory.Start(ctx.Done())
}
