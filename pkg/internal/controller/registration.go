package controller

import (
	"context"

	"github.com/karmada-guard/karmada-guard/pkg/policy"
	"github.com/karmada-guard/karmada-guard/pkg/registration"
)

// Registration writes the two webhook configurations, on the leader.
type Registration struct {
	Shared
	keeper   *registration.Keeper
	endpoint registration.Endpoint
}

// NewRegistration publishes the Lease's namespace too, for status.
func NewRegistration(
	shared Shared, endpoint registration.Endpoint, certificates registration.Certificates, leaseNamespace string,
) *Registration {
	keeper := registration.NewKeeper(shared.Client, shared.Log, certificates)
	keeper.Namespaces, keeper.LeaseNamespace = cachedNamespaces{shared}, leaseNamespace
	return &Registration{Shared: shared, keeper: keeper, endpoint: endpoint}
}

// Run implements Controller.
func (c *Registration) Run(ctx context.Context) {
	// The namespaces show whether a platform's edit of a namespaceSelector is harmless.
	c.Client.Cache.Namespaces.Subscribe(ctx, c.Log, func(string) {})
	c.Config.Subscribe(ctx, c.keeper.Recheck)
	c.keeper.Lead(ctx, c.Config, c.endpoint)
}

// InSync is true, on any replica, if the stored webhooks are those that it would write.
func (c *Registration) InSync() bool {
	p := c.Config.Current()
	return p.Hash == c.Config.File().Hash && c.keeper.InSync(p, c.endpoint)
}

// Rival names the field manager that keeps editing the webhook configurations, if one does.
func (c *Registration) Rival() string { return c.keeper.Rival() }

type cachedNamespaces struct{ Shared }

func (n cachedNamespaces) Items() []*policy.Object {
	return n.Client.Cache.Namespaces.Current().Items()
}
