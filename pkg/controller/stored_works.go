package controller

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"github.com/karmada-guard/karmada-guard/pkg/cluster"
	"github.com/karmada-guard/karmada-guard/pkg/karmada"
	"github.com/karmada-guard/karmada-guard/pkg/policy"
	"github.com/karmada-guard/karmada-guard/pkg/watch"
)

const (
	// admissionLag lets every instance of the API server take up a new registration, which none reports.
	// A Work that was written after the pass, and before that, would keep its keys.
	admissionLag = 2 * time.Second
	// A pass lists every Work, so one that cannot be repaired must not cause many.
	firstPassRetry, longestPassRetry = 4 * time.Second, time.Hour
)

// StoredWorks patches, on the leader, the Works that still hold excluded keys, if exclusions.fixExisting asks for it.
// It makes one pass for each term and each config, and another if the webhooks were gone or paused meanwhile.
type StoredWorks struct {
	Shared
	// Registration is nil if someone else keeps it.
	Registration *Registration
}

// pass names what a pass is made for.
type pass struct {
	configHash string
	// registration changes when the mutating configuration is deleted and made again.
	registration types.UID
	paused       bool
}

// Run implements Controller.
func (c *StoredWorks) Run(ctx context.Context) {
	passes := watch.NewQueue[pass](firstPassRetry, longestPassRetry)
	enqueue := func() {
		// A pass that has failed keeps to its own delay.
		if next := c.currentPass(); passes.NumRequeues(next) == 0 {
			passes.Add(next)
		}
	}
	c.Config.Subscribe(ctx, enqueue)
	if c.Registration != nil {
		c.Client.Cache.Mutating.Subscribe(ctx, c.Log, func(string) { enqueue() })
		c.Client.Cache.Validating.Subscribe(ctx, c.Log, func(string) { enqueue() })
	}

	var done pass
	passes.Run(ctx, func(ctx context.Context, next pass) error {
		if next == done || next != c.currentPass() {
			return nil
		}
		done = pass{}
		if next.paused || !c.Config.Current().Exclusions.FixExisting {
			return nil
		}
		if c.Registration != nil && !c.Registration.InSync() {
			// A watch that recovers, or a new certificate, can end the wait without an event.
			passes.AddAfter(next, admissionLag)
			return nil
		}
		watch.Delay(ctx, admissionLag)
		err := c.reconcile(ctx, next)
		if err == nil {
			done = next
		}
		return err
	})
}

func (c *StoredWorks) currentPass() pass {
	current := pass{configHash: c.Config.Current().Hash, paused: c.Config.Paused()}
	if stored := c.Client.Cache.Mutating.Get(cluster.Name); stored != nil {
		current.registration = stored.UID
	}
	return current
}

func (c *StoredWorks) reconcile(ctx context.Context, this pass) error {
	repaired, err := c.repairAll(ctx, this)
	if err == nil {
		c.Log.Info("stored copies are clean", "repaired", repaired)
	} else if ctx.Err() == nil && !errors.Is(err, errOutdated) {
		c.Log.Warn("cannot clean every stored copy, and will try again; audit lists them", "repaired", repaired, "error", err)
	}
	return err
}

var errOutdated = errors.New("the config or the registration has changed")

// repairAll repairs after each page, so that no list stays open meanwhile.
func (c *StoredWorks) repairAll(ctx context.Context, this pass) (repaired int, err error) {
	p, pacer := c.Config.Current(), cluster.NewPacer(cluster.DefaultRepairRate)
	var found []karmada.Reference
	var firstFailure error
	collect := func(work *policy.Object) {
		if len(p.ExcludedKeys(work)) > 0 {
			found = append(found, work.Reference())
		}
	}
	repairFound := func() error {
		for _, work := range found {
			if this != c.currentPass() {
				return errOutdated
			}
			if pacer.Do(ctx, func(ctx context.Context) error { return c.Client.RepairWork(ctx, p, work) }) == nil {
				repaired++
				continue
			}
			// Not the error's text: another webhook's refusal could quote the Work.
			firstFailure = cmp.Or(firstFailure, fmt.Errorf("the first that failed is Work %s/%s", work.Namespace, work.Name))
		}
		found = nil
		return nil
	}
	err = c.Client.Objects(karmada.Works).Each(ctx, "", collect, repairFound)
	return repaired, errors.Join(err, firstFailure)
}
