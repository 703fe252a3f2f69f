package controller

import (
	"context"
	"errors"
	"sync/atomic"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"

	"github.com/karmada-guard/karmada-guard/pkg/cluster"
	"github.com/karmada-guard/karmada-guard/pkg/logging"
	"github.com/karmada-guard/karmada-guard/pkg/message"
)

const rightsPeriod = 10 * time.Second

// Rights reviews the guard's own rights, on every replica, and writes nothing.
type Rights struct {
	Shared
	// Registers is true if the guard keeps its own registration.
	Registers      bool
	LeaseNamespace string

	missing atomic.Pointer[MissingRights]
}

// MissingRights is empty for a guard that has all it needs.
type MissingRights struct {
	User string
	// Rights are such as "get clusters".
	Rights []string
}

// Missing returns what the last review found.
func (c *Rights) Missing() MissingRights {
	if missing := c.missing.Load(); missing != nil {
		return *missing
	}
	return MissingRights{}
}

func (c *Rights) review(ctx context.Context, client *cluster.Client) (missing []string, err error) {
	return client.MissingRights(ctx, ClusterRules(c.Config.Current(), c.Registers), c.LeaseNamespace)
}

// Run implements Controller.
func (c *Rights) Run(ctx context.Context) {
	failing := logging.RetryLogger{
		Log: c.Log, Failing: "cannot review the guard's own rights", Recovered: "reviewing the guard's own rights again",
	}
	lacking := logging.RetryLogger{
		Log: c.Log, Failing: "the guard lacks rights; apply 'karmada-guard print rbac' again", Recovered: "the guard has its rights again",
	}
	wait.UntilWithContext(ctx, func(ctx context.Context) {
		missing, err := c.review(ctx, c.Client)
		if ctx.Err() != nil {
			return
		}
		failing.Report(err)
		switch {
		case err != nil:
		case len(missing) == 0:
			c.missing.Store(nil)
			lacking.Report(nil)
		default:
			c.missing.Store(&MissingRights{User: c.Client.User(ctx), Rights: missing})
			lacking.Report(errors.New("may not " + message.Enumerate(missing)))
		}
	}, rightsPeriod)
}
