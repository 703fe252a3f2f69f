package controller

import (
	"context"

	"github.com/karmada-guard/karmada-guard/pkg/registration"
)

// CABundle writes this replica's CAs into the webhooks' caBundle, on every replica.
type CABundle struct{ keeper *registration.Keeper }

// NewCABundle returns one for a guard that registers itself.
func NewCABundle(shared Shared, certificates registration.Certificates) *CABundle {
	return &CABundle{registration.NewKeeper(shared.Client, shared.Log, certificates)}
}

// Run implements Controller.
func (c *CABundle) Run(ctx context.Context) { c.keeper.Follow(ctx) }

// Trusts is true if the API server is known to accept certificates from these CAs.
func (c *CABundle) Trusts(authorities registration.Bundle) bool { return c.keeper.Trusts(authorities) }
