package main

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/karmada-guard/karmada-guard/test/harness"
)

// load gives each measurement a new process, since peak memory never falls.
func (b *bench) load(ctx context.Context) error {
	header("Load", "Result")
	for _, measure := range []func(context.Context, *harness.Guard) error{b.idle, b.bursts, b.largest, b.stalls} {
		g, err := b.startGuard(ctx, baseConfig, true)
		if err != nil {
			return err
		}
		if err := errors.Join(measure(ctx, g), g.Stop()); err != nil {
			return err
		}
	}
	return b.growth(ctx)
}

func (b *bench) idle(ctx context.Context, g *harness.Guard) error {
	if err := b.api.AwaitConfig(ctx, g.ConfigFile); err != nil {
		return err
	}
	const watched = 10 * time.Second
	before := cpuTime(g.PID())
	time.Sleep(watched)
	fmt.Printf("| Idle, as the leader | %.0f MiB RSS, %.1f millicores |\n", memory(g.PID(), current), 1000*(cpuTime(g.PID())-before).Seconds()/watched.Seconds())
	return nil
}

func (b *bench) stalls(_ context.Context, g *harness.Guard) error {
	var took [2]time.Duration
	large, largeErr := harness.WorkReview(megabyte, false)
	small, smallErr := harness.NamespaceReview()
	if err := errors.Join(largeErr, smallErr); err != nil {
		return err
	}
	for range 100 {
		connection, err := b.caller.Stall(g.WebhookAddress, 2*megabyte, megabyte/2)
		if err != nil {
			return err
		}
		defer connection.Close()
	}
	for i, review := range [][]byte{small, large} {
		start := time.Now()
		if _, err := b.caller.Mutate(g.WebhookAddress, review); err != nil {
			return err
		}
		took[i] = time.Since(start)
	}
	rss, start := memory(g.PID(), peak), time.Now()
	err := g.Stop()
	fmt.Printf("| 100 clients stalled 0.5 MB into a review | A namespace review takes %d ms, and a 1 MB Work %d ms; peak RSS %.0f MiB; shutdown takes %.1f s |\n",
		took[0].Milliseconds(), took[1].Milliseconds(), rss, time.Since(start).Seconds())
	return err
}

func (b *bench) growth(ctx context.Context) error {
	var cpu, rss []float64
	for _, size := range []int{1, 2, 5, 10} {
		review, err := harness.WorkReview(size*megabyte, false)
		if err != nil {
			return err
		}
		g, err := b.startGuard(ctx, baseConfig, false)
		if err != nil {
			return err
		}
		const repeats = 20
		idle, before := memory(g.PID(), current), cpuTime(g.PID())
		for range repeats {
			if _, err := b.caller.Mutate(g.WebhookAddress, review); err != nil {
				return err
			}
		}
		cpu, rss = append(cpu, (cpuTime(g.PID())-before).Seconds()*1000/repeats), append(rss, memory(g.PID(), peak)-idle)
		g.Kill()
	}
	header("One review at a time, of a Work of", "1 MB", "2 MB", "5 MB", "10 MB")
	row("CPU, ms", "%.1f", cpu...)
	row("Peak RSS above idle, MiB", "%.0f", rss...)
	return nil
}
