package controller

import (
	"context"
	"time"

	"github.com/karmada-guard/karmada-guard/pkg/registration"
)

// CABundle adds this replica's CAs to every caBundle that lacks them, on every replica.
// It changes nothing else, since its file may be newer or older than the leader's.
type CABundle struct {
	Shared
	certificates Certificates
	// added is what it last saw trusted. To add the same again is a repair, and those are paced.
	added   registration.Bundle
	repeats *repairs
}

// NewCABundle returns one for a guard that registers itself.
func NewCABundle(shared Shared, certificates Certificates) *CABundle {
	return &CABundle{Shared: shared, certificates: certificates, repeats: newRepairs()}
}

// Run implements Controller.
func (c *CABundle) Run(ctx context.Context) { c.followRegistration(ctx, "caBundle", c.reconcile) }

// Trusts is true if the API server is known to accept certificates from these CAs.
func (c *CABundle) Trusts(authorities registration.Bundle) bool {
	live, known := registration.Cached(c.Client.Cache)
	return known && live.Trusts(authorities)
}

func (c *CABundle) reconcile(ctx context.Context, live registration.Registration) (delay time.Duration, err error) {
	own := c.certificates.Authorities()
	if live.Trusts(own) {
		c.added = own
		return 0, nil
	}
	repeated := own.Equal(c.added)
	if delay := c.repeats.wait(time.Now()); repeated && delay > 0 {
		return delay, nil
	}

	want := registration.Registration{Mutating: live.Mutating.DeepCopy(), Validating: live.Validating.DeepCopy()}
	for _, client := range want.ClientConfigs() {
		client.CABundle = registration.FormatBundle(registration.ParseBundle(client.CABundle).Union(own))
	}
	if _, err := registration.Store(ctx, c.Client, live, want); err != nil {
		return 0, err
	}
	if repeated {
		c.repeats.made(time.Now(), live.OtherWriter())
	}
	c.added = own
	// Nobody is blamed, since the leader itself retires a CA that it does not use.
	c.Log.Info("added this replica's CA to the caBundle")
	return 0, nil
}
