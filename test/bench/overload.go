package main

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/karmada-guard/karmada-guard/pkg/registration"
	"github.com/karmada-guard/karmada-guard/test/harness"
)

// maxInFlight is what an API server allows by default. It turns further requests away itself.
const maxInFlight = 600

func (b *bench) overload(ctx context.Context) error {
	header("1 MB Works for 30 s, at", "Capacity, a second", "Offered", "Reached the guard", "Answered in time, % of capacity",
		"Peak RSS, MiB", "Peak in sockets, MiB", "Full service after, ms", "Namespace deletions", "Of those, failed", "Slowest, ms")
	for _, apiServers := range []int{1, 3} {
		for _, times := range []float64{2, 10} {
			if err := b.overloadBy(ctx, times, apiServers*maxInFlight); err != nil {
				return err
			}
		}
	}
	return nil
}

// overloadBy offers reviews at a fixed rate whatever the answers, and gives up on each as the API server does.
func (b *bench) overloadBy(ctx context.Context, times float64, inFlight int) error {
	review, err := harness.WorkReview(megabyte, false)
	if err != nil {
		return err
	}
	g, err := b.startGuard(ctx, baseConfig, false)
	if err != nil {
		return err
	}
	defer g.Kill()
	caller := b.caller.Unbuffered()
	defer caller.Disconnect()
	send := func() error { return caller.MutateWithin(ctx, g.WebhookAddress, review, registration.Timeout) }
	capacity, err := answersPerSecond(send)
	if err != nil {
		return err
	}
	prober, err := b.startSelf("probe", g.CertDir, g.WebhookAddress)
	if err != nil {
		return err
	}

	const duration = 30 * time.Second
	var sent, answered atomic.Int64
	var senders errgroup.Group
	senders.SetLimit(inFlight)
	load, endLoad := context.WithCancel(ctx)
	defer endLoad()
	unread := watchUnreadBytes(load, g.WebhookAddress)
	start, offered := time.Now(), int(times*capacity*duration.Seconds())
	for i := 0; i < offered && ctx.Err() == nil; i++ {
		time.Sleep(time.Until(start.Add(duration * time.Duration(i) / time.Duration(offered))))
		senders.TryGo(func() error {
			if sent.Add(1); caller.MutateWithin(load, g.WebhookAddress, review, registration.Timeout) == nil {
				answered.Add(1)
			}
			return nil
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
	err = errors.Join(err, senders.Wait())
	small, probeErr := stopProbe(prober)
	inSockets, socketsErr := unread()
	share := 100 * float64(answered.Load()) / end.Sub(start).Seconds() / capacity
	row(fmt.Sprint(times, " times the capacity, ", inFlight, " in flight"), "%.0f",
		capacity, float64(offered), float64(sent.Load()), share, memory(g.PID(), peak), float64(inSockets>>20),
		recovery.Seconds()*1000, float64(small.sent), float64(small.failed), float64(small.slowestMillis))
	return errors.Join(err, probeErr, socketsErr)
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
