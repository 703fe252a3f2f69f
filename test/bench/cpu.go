package main

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync/atomic"
	"time"

	jsonpatch "github.com/evanphx/json-patch/v5"
	"golang.org/x/sync/errgroup"

	"github.com/karmada-guard/karmada-guard/pkg/cluster"
	"github.com/karmada-guard/karmada-guard/test/harness"
)

const (
	// Many short rounds, since a shared machine's speed drifts within seconds.
	rounds    = 41
	roundTime = 150 * time.Millisecond
	clients   = 4
	megabyte  = 1_000_000
)

type server struct {
	pid     int
	address string
}

// cpuPerReview returns microseconds.
func (b *bench) cpuPerReview(ctx context.Context, s server, review []byte) (float64, error) {
	var count atomic.Int64
	var group errgroup.Group
	before, deadline := cpuTime(s.pid), time.Now().Add(roundTime)
	for range clients {
		group.Go(func() error {
			for ; ctx.Err() == nil && time.Now().Before(deadline); count.Add(1) {
				if _, err := b.caller.Mutate(s.address, review); err != nil {
					return err
				}
			}
			return ctx.Err()
		})
	}
	err := group.Wait()
	return float64((cpuTime(s.pid) - before).Microseconds()) / float64(count.Load()), err
}

func largeConfig() string {
	styles := []string{"team%d.example.com/owner", "app%d.example.com/*", "*.unit%d.example.com/id"}
	var labels, annotations []string
	for i := range 500 {
		labels = append(labels, fmt.Sprintf(`"`+styles[i%3]+`"`, i))
		annotations = append(annotations, fmt.Sprintf(`"`+styles[i%3]+`"`, i+500))
	}
	return fmt.Sprintf("%sexclusions: {labels: [%s], annotations: [%s]}\n", baseConfig, strings.Join(labels, ","), strings.Join(annotations, ","))
}

// startFleetGuard has 1,000 patterns and 1,000 members, each with a cluster namespace of its own.
// It returns once the API server has accepted its conditions.
func (b *bench) startFleetGuard(ctx context.Context) (*harness.Guard, error) {
	if _, err := b.api.CreateNamespace(ctx, "demo", nil); err != nil {
		return nil, err
	}
	clusters := b.api.StartClusterAPI()
	for i := range 1000 {
		clusters.Add(fmt.Sprint("member-", i), fmt.Sprint("credentials-", i), "")
	}
	if err := clusters.Register(ctx, "demo"); err != nil {
		return nil, err
	}
	g, err := b.startGuard(ctx, largeConfig(), true)
	if err != nil {
		return nil, err
	}
	return g, harness.Await(ctx, harness.Patience, func() error {
		r, err := b.api.Registration(ctx)
		if err != nil || !strings.Contains(r.Validating.Annotations[cluster.DiscoveredAnnotation], "credentials-999") {
			return errors.Join(errors.New("the clusters are not registered"), err)
		}
		for _, webhook := range r.Validating.Webhooks {
			if len(webhook.MatchConditions) < 2 || webhook.MatchConditions[1].Name != "has-work-to-do" {
				return fmt.Errorf("the condition of %s was too long", webhook.Name)
			}
		}
		return nil
	})
}

func (b *bench) cpu(ctx context.Context) error {
	fleet, err := b.startFleetGuard(ctx)
	if err != nil {
		return err
	}
	plain, err := b.startGuard(ctx, "namespaces: {install: [demo], discover: false}", false)
	if err != nil {
		return err
	}
	const floor, guard, large, stock = 0, 1, 2, 3
	servers := []server{
		guard: {plain.PID(), plain.WebhookAddress},
		large: {fleet.PID(), fleet.WebhookAddress},
		stock: {},
	}
	var errs [6]error
	servers[floor], errs[0] = b.startRival(ctx, "floor", plain.CertDir)
	servers[stock], errs[1] = b.startRival(ctx, "stock", plain.CertDir)
	reviews := make([][]byte, 4)
	reviews[0], errs[2] = harness.NamespaceReview()
	reviews[1], errs[3] = harness.WorkReview(10_000, false)
	reviews[2], errs[4] = harness.WorkReview(megabyte, false)
	reviews[3], errs[5] = harness.WorkReview(megabyte, true)
	if err := errors.Join(errs[:]...); err != nil {
		return err
	}

	// samples is by review, then by server, then by round.
	samples := make([][][]float64, len(reviews))
	for i, review := range reviews {
		if err := b.sameResult(review, servers[guard:]); err != nil {
			return err
		}
		if samples[i], err = b.inRounds(ctx, servers, review); err != nil {
			return err
		}
	}

	cost := func(server int) (medians []float64) {
		for _, ofReview := range samples {
			medians = append(medians, median(ofReview[server]))
		}
		return medians
	}
	// A ratio is taken within each round, so that the machine's drift cancels out.
	ratio := func(a, b int) (medians []float64) {
		for _, ofReview := range samples {
			ratios := make([]float64, rounds)
			for round := range ratios {
				ratios[round] = ofReview[a][round] / ofReview[b][round]
			}
			medians = append(medians, median(ratios))
		}
		return medians
	}
	header("Server CPU per review", "Namespace", "10 KB Work", "1 MB Work", "1 MB of small fields")
	row("Floor, µs", "%.0f", cost(floor)...)
	row("Guard, µs", "%.0f", cost(guard)...)
	row("Stock, µs", "%.0f", cost(stock)...)
	row("Guard, times the floor", "%.2f", ratio(guard, floor)...)
	row("Guard, times less than stock", "%.1f", ratio(stock, guard)...)
	row("With 1,000 patterns and 1,000 members, times the guard", "%.2f", ratio(large, guard)...)
	return nil
}

// inRounds returns each server's microseconds for the review, in each round.
func (b *bench) inRounds(ctx context.Context, servers []server, review []byte) ([][]float64, error) {
	samples := make([][]float64, len(servers))
	for range rounds {
		for i, s := range servers {
			sample, err := b.cpuPerReview(ctx, s, review)
			if err != nil {
				return nil, err
			}
			samples[i] = append(samples[i], sample)
		}
	}
	return samples, nil
}

// sameResult makes sure that the servers are doing the same job.
func (b *bench) sameResult(review []byte, servers []server) error {
	var first []byte
	for _, s := range servers {
		response, err := b.caller.Mutate(s.address, review)
		if err != nil {
			return err
		}
		answer, err := harness.ReadAnswer(review, response)
		if first == nil {
			first = answer.Object
		}
		if err != nil || answer.Patch == nil || !jsonpatch.Equal(first, answer.Object) {
			return errors.Join(fmt.Errorf("the server at %s did not make the expected change", s.address), err)
		}
	}
	return nil
}
