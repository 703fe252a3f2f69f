package server

import (
	"context"
	"time"

	"github.com/karmada-guard/karmada-guard/pkg/internal/override"
)

// registrationHeadStart lets a new config reach the registration first. Otherwise, when a key leaves
// the list, the old webhook would strip it from the Works that Karmada renders again.
const registrationHeadStart = 2 * time.Second

func (s *server) keepOverridePolicy(ctx context.Context) {
	keeper := override.NewKeeper(s.client.Dynamic, s.log)
	s.overrides.Store(keeper)
	defer s.overrides.Store(nil)
	s.policy.reloaded.Subscribe(ctx, func() {
		p := s.policy.Current()
		time.AfterFunc(registrationHeadStart, func() { keeper.Configure(p) })
	})
	keeper.Run(ctx)
}
