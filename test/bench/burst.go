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

// probed is what a probe saw.
type probed struct{ sent, failed, slowestMillis int64 }

const probedFormat = "%d %d %d\n"

// probe sends reviews of a namespace's deletion, each on a new connection, and prints what it saw when told to stop.
// It is a process of its own, or it would mostly measure the load generator's scheduler.
func probe(ctx context.Context, certDir, address string) error {
	roots, rootsErr := cert.NewPool(filepath.Join(certDir, "ca.crt"))
	review, err := harness.DeletionReview()
	if err := errors.Join(err, rootsErr); err != nil {
		return err
	}
	caller := harness.NewCallerWith(&tls.Config{RootCAs: roots})
	var seen probed
	for ; ctx.Err() == nil; time.Sleep(10 * time.Millisecond) {
		start := time.Now()
		if _, err := caller.Validate(address, review); err != nil {
			seen.failed++
		}
		seen.slowestMillis = max(seen.slowestMillis, time.Since(start).Milliseconds())
		if seen.sent++; seen.sent == 1 {
			fmt.Println("ready")
		}
		caller.Disconnect()
	}
	fmt.Printf(probedFormat, seen.sent, seen.failed, seen.slowestMillis)
	return nil
}

func stopProbe(prober *harness.Process) (seen probed, err error) {
	if err = prober.Stop(); err == nil {
		_, err = fmt.Sscanf(prober.Output(), "ready\n"+probedFormat, &seen.sent, &seen.failed, &seen.slowestMillis)
	}
	return seen, err
}

// bursts gives the floor the same load, since the senders compete with the server for its cores.
func (b *bench) bursts(ctx context.Context, g *harness.Guard) error {
	review, err := harness.WorkReview(megabyte, false)
	floor, floorErr := b.startRival(ctx, "floor", g.CertDir)
	if err := errors.Join(err, floorErr); err != nil {
		return err
	}
	const repeats = 11
	var slowest [2][repeats]int64
	for i := range repeats {
		for side, address := range []string{g.WebhookAddress, floor.address} {
			if slowest[side][i], err = b.probedBurst(ctx, g.CertDir, address, review); err != nil {
				return err
			}
		}
	}
	fmt.Printf("| 200 reviews of 1 MB Works at once, %d times | All answered correctly; peak RSS %.0f MiB |\n", repeats, memory(g.PID(), peak))
	fmt.Printf("| The slowest namespace review during such a burst | %d ms (median), %d ms at worst; the floor takes %d ms and %d ms |\n",
		median(slowest[0][:]), slices.Max(slowest[0][:]), median(slowest[1][:]), slices.Max(slowest[1][:]))
	return nil
}

func (b *bench) probedBurst(ctx context.Context, certDir, address string, review []byte) (slowestMillis int64, err error) {
	return b.probed(ctx, certDir, address, func() error { return b.burst(address, review, 200) })
}

// probed returns the slowest of the namespace reviews that another process sends during the load.
func (b *bench) probed(ctx context.Context, certDir, address string, load func() error) (slowestMillis int64, err error) {
	prober, err := b.startSelf("probe", certDir, address)
	if err != nil {
		return 0, err
	}
	for prober.Output() == "" && prober.Running() && ctx.Err() == nil {
		time.Sleep(10 * time.Millisecond)
	}
	loadErr := load()
	seen, err := stopProbe(prober)
	if seen.failed > 0 {
		err = fmt.Errorf("%d namespace reviews failed during a burst", seen.failed)
	}
	return seen.slowestMillis, errors.Join(loadErr, err)
}

// largest is the most memory that an API server can ask for.
func (b *bench) largest(_ context.Context, g *harness.Guard) error {
	review, err := harness.WorkReview(16*megabyte, false)
	for i := 0; i < 3 && err == nil; i++ {
		err = b.burst(g.WebhookAddress, review, 20)
	}
	if err == nil {
		fmt.Printf("| 20 reviews of 32 MB at once, 3 times | All answered correctly; peak RSS %.0f MiB |\n", memory(g.PID(), peak))
	}
	return err
}

// burst uses new connections, as an API server does that suddenly has many calls to make.
func (b *bench) burst(address string, review []byte, count int) error {
	defer b.caller.Disconnect()
	want, err := b.caller.Mutate(address, review)
	if err != nil {
		return err
	}
	var senders errgroup.Group
	for range count {
		senders.Go(func() error {
			answer, err := b.caller.Mutate(address, review)
			if err == nil && !bytes.Equal(answer, want) {
				return errors.New("a wrong answer")
			}
			return err
		})
	}
	return senders.Wait()
}
