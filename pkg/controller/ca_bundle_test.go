package controller_test

import (
	"crypto/x509"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/karmada-guard/karmada-guard/pkg/controller"
	"github.com/karmada-guard/karmada-guard/pkg/registration"
	"github.com/karmada-guard/karmada-guard/test/harness"
)

// changingCA has a fixed leaf, and a CA that the test changes.
type changingCA struct{ atomic.Pointer[harness.CA] }

func (*changingCA) Leaf() *x509.Certificate            { return &x509.Certificate{} }
func (c *changingCA) Authorities() registration.Bundle { return registration.ParseBundle(c.Load().PEM) }

func TestChangingTheCAIsNotTakenForSomeonesEdit(t *testing.T) {
	f := newFixture(t, "", false)
	endpoint, err := registration.ParseURL("https://127.0.0.1:1")
	require.NoError(t, err)
	certificates := &changingCA{}
	changeCA := func() {
		ca, err := harness.NewCA()
		require.NoError(t, err)
		certificates.Store(ca)
	}
	leader := controller.NewRegistration(f.Shared, endpoint, certificates, "kube-system")
	leader.SetRetiredCAGrace(3 * time.Second)
	awaitOnlyTheCurrentCA := func() {
		f.eventually(func(c *assert.CollectT) {
			stored, err := f.api.Registration(t.Context())
			require.NoError(c, err)
			assert.Equal(c, registration.FormatBundle(certificates.Authorities()), stored.Validating.Webhooks[0].ClientConfig.CABundle)
		})
	}

	changeCA()
	f.run(controller.NewCABundle(f.Shared, certificates))
	f.run(leader)
	awaitOnlyTheCurrentCA()
	// Writes are made in turn, so the second change also shows all that the first one logged.
	for range 2 {
		changeCA()
		awaitOnlyTheCurrentCA()
	}
	assert.Contains(t, f.log.String(), "wrote the registration")
	assert.NotContains(t, f.log.String(), "put back")
}
