package registration_test

import (
	"crypto/x509"
	"log/slog"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/karmada-guard/karmada-guard/pkg/cluster"
	"github.com/karmada-guard/karmada-guard/pkg/config"
	"github.com/karmada-guard/karmada-guard/pkg/policy"
	"github.com/karmada-guard/karmada-guard/pkg/registration"
	"github.com/karmada-guard/karmada-guard/test/harness"
)

// replica has a fixed policy and leaf, and a CA that the test changes.
type replica struct {
	policy *policy.Policy
	ca     atomic.Pointer[harness.CA]
}

func (r *replica) Current() *policy.Policy          { return r.policy }
func (r *replica) Recall(string)                    {}
func (r *replica) Leaf() *x509.Certificate          { return &x509.Certificate{} }
func (r *replica) Authorities() registration.Bundle { return registration.ParseBundle(r.ca.Load().PEM) }

func TestChangingTheCAIsNotTakenForSomeonesEdit(t *testing.T) {
	api, err := harness.StartAPIServer()
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, api.Stop()) })
	client, err := cluster.New(api.Config)
	require.NoError(t, err)
	endpoint, err := registration.ParseURL("https://127.0.0.1:1")
	require.NoError(t, err)
	leader := &replica{}
	leader.policy, err = config.Load("../../deploy/configs/defaults.yaml")
	require.NoError(t, err)
	changeCA := func() {
		ca, err := harness.NewCA()
		require.NoError(t, err)
		leader.ca.Store(ca)
	}
	var log harness.Log
	keeper := registration.NewKeeper(client, slog.New(slog.NewTextHandler(&log, nil)), leader)
	keeper.SetRetiredCAGrace(3 * time.Second)
	awaitOnlyTheCurrentCA := func() {
		require.EventuallyWithT(t, func(c *assert.CollectT) {
			stored, err := api.Registration(t.Context())
			require.NoError(c, err)
			assert.Equal(c, leader.Authorities().PEM(), stored.Validating.Webhooks[0].ClientConfig.CABundle)
		}, harness.Patience, 50*time.Millisecond)
	}

	changeCA()
	go keeper.Follow(t.Context())
	go keeper.Lead(t.Context(), leader, endpoint)
	awaitOnlyTheCurrentCA()
	// Writes are made in turn, so the second change also shows all that the first one logged.
	for range 2 {
		changeCA()
		awaitOnlyTheCurrentCA()
	}
	assert.Contains(t, log.String(), "wrote the registration")
	assert.NotContains(t, log.String(), "put back")
}
