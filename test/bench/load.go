package main

import (
	"bytes"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"
	"k8s.io/client-go/util/cert"

	"github.com/karmada-guard/karmada-guard/test/harness"
)

// load gives each measurement a new process, since peak memory never falls.
func (b *bench) load(ctx context.Context) error {
	header("Load", "Result")
	for _, measure := range []func(context.Context, *harness.Guard) error{b.idle, b.bursts, b.stalls} {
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

// probe sends namespace reviews, each on a new connection, and prints the slowest when told to stop.
// It is a process of its own, or it would mostly measure the load generator's scheduler.
func probe(ctx context.Context, certDir, address string) error {
	roots, rootsErr := cert.NewPool(filepath.Join(certDir, "ca.crt"))
	review, err := harness.NamespaceReview()
	caller := harness.NewCallerWith(&tls.Config{RootCAs: roots})
	var worst time.Duration
	for err = errors.Join(err, rootsErr); err == nil && ctx.Err() == nil; time.Sleep(10 * time.Millisecond) {
		start := time.Now()
		if _, err = caller.Mutate(address, review); worst == 0 {
			fmt.Println("ready")
		}
		worst = max(worst, time.Since(start))
		caller.Disconnect()
	}
	fmt.Println(worst.Milliseconds())
	return err
}

func (b *bench) bursts(ctx context.Context, g *harness.Guard) error {
	review, err := harness.WorkReview(megabyte, false)
	if err != nil {
		return err
	}
	slowest := make([]int64, rounds)
	for i := range slowest {
		prober, err := b.startSelf("probe", g.CertDir, g.WebhookAddress)
		if err != nil {
			return err
		}
		for prober.Output() == "" && prober.Running() && ctx.Err() == nil {
			time.Sleep(10 * time.Millisecond)
		}
		if err := errors.Join(b.burst(g, review), prober.Stop()); err != nil {
			return err
		}
		if _, err := fmt.Sscanf(prober.Output(), "ready\n%d", &slowest[i]); err != nil {
			return err
		}
	}
	fmt.Printf("| 200 reviews of 1 MB Works at once, %d times | All answered correctly; peak RSS %.0f MiB; the slowest namespace review in a burst takes %d ms (median), %d ms at worst |\n",
		rounds, memory(g.PID(), peak), median(slowest), slices.Max(slowest))
	return nil
}

// burst uses new connections, as an API server does that suddenly has many calls to make.
func (b *bench) burst(g *harness.Guard, review []byte) error {
	defer b.caller.Disconnect()
	want, err := b.caller.Mutate(g.WebhookAddress, review)
	if err != nil {
		return err
	}
	var senders errgroup.Group
	for range 200 {
		senders.Go(func() error {
			answer, err := b.caller.Mutate(g.WebhookAddress, review)
			if err == nil && !bytes.Equal(answer, want) {
				return errors.New("a wrong answer")
			}
			return err
		})
	}
	return senders.Wait()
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
