package main

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/karmada-guard/karmada-guard/pkg/registration"
	"github.com/karmada-guard/karmada-guard/test/harness"
)

// overload sends at a fixed rate whatever the answers, and gives up on each review as the API server does.
func (b *bench) overload(ctx context.Context) error {
	review, err := harness.WorkReview(megabyte, false)
	if err != nil {
		return err
	}
	g, err := b.startGuard(ctx, baseConfig, false)
	if err != nil {
		return err
	}
	send := func() error { return b.caller.MutateWithin(ctx, g.WebhookAddress, review, registration.Timeout) }
	capacity, err := answersPerSecond(send)
	if err != nil {
		return err
	}
	prober, err := b.startSelf("probe", g.CertDir, g.WebhookAddress)
	if err != nil {
		return err
	}

	const duration = time.Minute
	var answered atomic.Int64
	var senders sync.WaitGroup
	defer senders.Wait()
	load, endLoad := context.WithCancel(ctx)
	start, total := time.Now(), int(2*capacity*duration.Seconds())
	for i := 0; i < total && ctx.Err() == nil; i++ {
		time.Sleep(time.Until(start.Add(duration * time.Duration(i) / time.Duration(total))))
		senders.Go(func() {
			if b.caller.MutateWithin(load, g.WebhookAddress, review, registration.Timeout) == nil {
				answered.Add(1)
			}
		})
	}
	// Otherwise the senders, which are seconds behind, would keep the load up.
	endLoad()
	end := time.Now()
	// Full service is 20 at once, all answered.
	err = harness.Await(ctx, harness.Patience, func() error {
		var trial errgroup.Group
		for range 20 {
			trial.Go(send)
		}
		return trial.Wait()
	})
	recovery := time.Since(end)
	senders.Wait()
	small, probeErr := stopProbe(prober)
	header("1 MB Works for a minute", "Capacity, a second", "Sent", "Answered", "Peak RSS, MiB", "Full service after, ms",
		"Namespace reviews", "Of those, failed", "Slowest, ms")
	row("At twice the capacity", "%.0f", capacity, float64(total), float64(answered.Load()), memory(g.PID(), peak), recovery.Seconds()*1000,
		float64(small.sent), float64(small.failed), float64(small.slowestMillis))
	return errors.Join(err, probeErr)
}

func answersPerSecond(send func() error) (float64, error) {
	const duration = 5 * time.Second
	var count atomic.Int64
	var clients errgroup.Group
	end := time.Now().Add(duration)
	for range 8 {
		clients.Go(func() (err error) {
			for ; err == nil && time.Now().Before(end); count.Add(1) {
				err = send()
			}
			return err
		})
	}
	err := clients.Wait()
	return float64(count.Load()) / duration.Seconds(), err
}
