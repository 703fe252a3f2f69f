package controller

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"
	"time"

	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/rest"

	"github.com/karmada-guard/karmada-guard/pkg/cluster"
	"github.com/karmada-guard/karmada-guard/pkg/logging"
	"github.com/karmada-guard/karmada-guard/pkg/message"
)

const kubeconfigPeriod = 2 * time.Second

// Kubeconfig follows that file, on every replica. It takes new credentials only once the API server has accepted them.
type Kubeconfig struct {
	Shared
	Load   func() (*rest.Config, error)
	Rights *Rights

	isBad atomic.Bool
}

// IsBad is true while the file is not the one in use.
func (c *Kubeconfig) IsBad() bool { return c.isBad.Load() }

// Run implements Controller.
func (c *Kubeconfig) Run(ctx context.Context) {
	retries := logging.RetryLogger{
		Log: c.Log, Failing: "cannot use the new kubeconfig; the last good one stays in use", Recovered: "the kubeconfig is good again",
	}
	wait.UntilWithContext(ctx, func(ctx context.Context) {
		if err := c.reload(ctx); ctx.Err() == nil {
			c.isBad.Store(err != nil)
			retries.Report(err)
		}
	}, kubeconfigPeriod)
}

func (c *Kubeconfig) reload(ctx context.Context) error {
	config, err := c.Load()
	if err != nil || c.Client.Uses(config) {
		return err
	}
	next, err := cluster.New(config)
	if err != nil {
		return err
	}
	// The caches, the Lease and the registration all belong to one server.
	if next.Server() != c.Client.Server() {
		return fmt.Errorf("it is for %s, and not for %s; to change the server, restart the guard", next.Server(), c.Client.Server())
	}
	if err := c.keepsTheRights(ctx, next); err != nil {
		return err
	}
	c.Client.TakeCredentialsOf(next)
	c.Log.Info("using the new kubeconfig", "user", c.Client.User(ctx))
	return nil
}

func (c *Kubeconfig) keepsTheRights(ctx context.Context, next *cluster.Client) error {
	missing, err := c.Rights.review(ctx, next)
	if err != nil || len(missing) == 0 {
		return err
	}
	// Any credentials that work are better than old ones that do not.
	missingNow, oldErr := c.Rights.review(ctx, c.Client)
	if lost := sets.New(missing...).Delete(missingNow...); oldErr == nil && len(lost) > 0 {
		return errors.New("its user may not " + message.Enumerate(sets.List(lost)))
	}
	return nil
}
