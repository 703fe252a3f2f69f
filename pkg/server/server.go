// Package server wires the guard's parts into one process.
package server

import (
	"context"
	"fmt"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"k8s.io/client-go/rest"

	"github.com/karmada-guard/karmada-guard/pkg/cluster"
	"github.com/karmada-guard/karmada-guard/pkg/registration"
)

// publishedWait is how long a new replica stays unready for the published config. It must start without the API server too.
const publishedWait = 2 * time.Second

// Options are the settings of serve.
type Options struct {
	ConfigFile, CertDir string
	// LoadKubeconfig reads that file again.
	LoadKubeconfig func() (*rest.Config, error)
	// ClientCAFile is empty if callers need no certificate.
	ClientCAFile string
	// Endpoint is nil if someone else keeps the registration.
	Endpoint       *registration.Endpoint
	WebhookAddress string
	ProbeAddress   string
	MetricsAddress string
	LeaseNamespace string
	ShutdownDelay  time.Duration
	// Version is the guard's own, for status.
	Version string
}

// Run serves until ctx ends. Once it is serving, only a failed listener ends it sooner.
func Run(ctx context.Context, options Options, client *cluster.Client, log *slog.Logger) error {
	var tasks sync.WaitGroup
	defer tasks.Wait()
	// Writing ends at the first signal, so that a terminating replica never undoes an unregister.
	writing, stopWriting := context.WithCancel(ctx)
	defer stopWriting()
	// All that an answer depends on goes on until the last one has been sent.
	serving, stopServing := context.WithCancel(context.WithoutCancel(ctx))
	defer stopServing()

	controllers, err := newControllers(options, client, log)
	if err != nil {
		return err
	}
	observer := newObserver(newMetrics(controllers.status), client.Events(serving), controllers.refusals, log)
	controllers.Config.Subscribe(serving, func() { observer.expectCopiers(controllers.Config.Current()) })

	var ready atomic.Bool
	stopProbes, err := serveHTTP(options.ProbeAddress, probes(ready.Load), log)
	if err != nil {
		return fmt.Errorf("serve the probes: %w", err)
	}
	defer stopProbes()
	stopMetrics, err := serveHTTP(options.MetricsAddress, observer.Handler(), log)
	if err != nil {
		return fmt.Errorf("serve the metrics: %w", err)
	}
	defer stopMetrics()

	// A fail-closed webhook must not be registered for a port that could not be bound.
	webhooks, err := startWebhooks(serving, controllers, observer)
	if err != nil {
		return err
	}
	log.Info("serving the webhooks", "address", options.WebhookAddress)

	tasks.Go(func() { runAll(serving, controllers.whileServing()) })
	select {
	case <-controllers.Config.Synced():
	case <-time.After(publishedWait):
	}
	client.ReportOnLease(func() string { return controllers.report().String() })
	tasks.Go(func() { runAll(writing, controllers.untilSignal()) })
	ready.Store(true)

	select {
	case err := <-webhooks.ended:
		return fmt.Errorf("serve the webhooks: %w", err)
	case <-ctx.Done():
	}
	log.Info("shutting down", "delay", options.ShutdownDelay.String())
	ready.Store(false)
	if !webhooks.shutDown(options.ShutdownDelay) {
		log.Warn("left some connections unfinished")
	}
	return nil
}
