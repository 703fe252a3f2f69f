// Package server wires the guard's parts into one process.
package server

import (
	"context"
	"fmt"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"github.com/karmada-guard/karmada-guard/pkg/cluster"
	"github.com/karmada-guard/karmada-guard/pkg/internal/informer"
	"github.com/karmada-guard/karmada-guard/pkg/internal/override"
	"github.com/karmada-guard/karmada-guard/pkg/metrics"
	"github.com/karmada-guard/karmada-guard/pkg/policy"
	"github.com/karmada-guard/karmada-guard/pkg/registration"
)

const (
	// pollPeriod is how often files are read again.
	pollPeriod = time.Second
	// lookupTime is half the API server's timeout, which leaves time to tell it why a lookup failed.
	lookupTime = registration.Timeout / 2
	// publishedWait is how long a new replica stays unready for the published config. It must start without the API server too.
	publishedWait = 2 * time.Second
	// drainTime is enough for any review. A stalled client is not waited for.
	drainTime = lookupTime + 500*time.Millisecond
)

// Options are the settings of serve.
type Options struct {
	ConfigFile, CertDir string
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

type server struct {
	Options
	client       *cluster.Client
	log          *slog.Logger
	policy       *livePolicy
	certificates *certificates
	keeper       *registration.Keeper
	observer     observer
	// These are nil unless this replica leads.
	clusters   atomic.Pointer[informer.Informer[*policy.Member]]
	overrides  atomic.Pointer[override.Keeper]
	namespaces atomic.Pointer[informer.Informer[*policy.Object]]
	draining   atomic.Bool
	// missingRights is nil unless some are.
	missingRights atomic.Pointer[lackedRights]
}

// Run serves until ctx ends. Once it is serving, only a failed listener ends it sooner.
func Run(ctx context.Context, options Options, client *cluster.Client, log *slog.Logger) error {
	s := &server{Options: options, client: client, log: log}
	var background sync.WaitGroup
	defer background.Wait()
	ctx, stopBackground := context.WithCancel(ctx)
	defer stopBackground()

	var err error
	if s.policy, err = startPolicy(ctx, s.ConfigFile, client, log); err != nil {
		return err
	}
	if s.certificates, err = loadCertificates(s.CertDir, s.Endpoint, log); err != nil {
		return err
	}
	s.keeper = registration.NewKeeper(client, log, s.certificates)
	s.keeper.Namespaces, s.keeper.LeaseNamespace = s, s.LeaseNamespace
	serving, stopServing := context.WithCancel(context.WithoutCancel(ctx))
	defer stopServing()
	s.observer = newObserver(metrics.New(s.status), client.Events(serving), log)
	s.policy.reloaded.Subscribe(ctx, func() {
		for _, copier := range s.policy.Current().Copiers {
			s.observer.Expect(copier.Rule)
		}
	})
	// A fail-closed webhook must not be registered for a port that could not be bound.
	webhooks, listener, err := s.listenForReviews()
	if err != nil {
		return err
	}
	defer listener.Close()
	var ready atomic.Bool
	stopProbes, err := serveHTTP(s.ProbeAddress, probes(func() bool { return ready.Load() && !s.draining.Load() }), log)
	if err != nil {
		return fmt.Errorf("serve the probes: %w", err)
	}
	defer stopProbes()
	stopMetrics, err := serveHTTP(s.MetricsAddress, s.observer.Handler(), log)
	if err != nil {
		return fmt.Errorf("serve the metrics: %w", err)
	}
	defer stopMetrics()

	served := make(chan error, 1)
	go func() { served <- webhooks.Serve(listener) }()
	log.Info("serving the webhooks", "address", s.WebhookAddress)
	s.startBackground(ctx, &background)
	ready.Store(true)

	select {
	case err := <-served:
		return fmt.Errorf("serve the webhooks: %w", err)
	case <-ctx.Done():
	}
	// Endpoints and load balancers hear of the shutdown later than the process does.
	log.Info("shutting down", "delay", s.ShutdownDelay.String())
	s.draining.Store(true)
	time.Sleep(s.ShutdownDelay)
	drain, cancel := context.WithTimeout(serving, drainTime)
	defer cancel()
	if webhooks.Shutdown(drain) != nil {
		log.Warn("left some connections unfinished")
	}
	return nil
}

// startBackground starts all that writes to the API server. It ends at the first
// signal, so that a terminating replica never undoes an unregister.
func (s *server) startBackground(ctx context.Context, tasks *sync.WaitGroup) {
	tasks.Go(func() { s.policy.follow(ctx) })
	trusted := func(registration.Bundle) bool { return true }
	if s.Endpoint != nil {
		trusted = s.keeper.Trusts
		tasks.Go(func() { s.keeper.Follow(ctx) })
		s.followPublished(ctx, tasks)
	}
	tasks.Go(func() { s.reviewRights(ctx) })
	tasks.Go(func() { s.certificates.follow(ctx, trusted) })
	s.client.ReportOnLease(func() string { return s.report().String() })
	tasks.Go(func() { s.client.Lead(ctx, s.log, s.LeaseNamespace, s.lead) })
}

// followPublished returns once the stored registration has been read, or after publishedWait.
func (s *server) followPublished(ctx context.Context, tasks *sync.WaitGroup) {
	first, read := context.WithTimeout(ctx, publishedWait)
	tasks.Go(func() {
		s.keeper.Watch(ctx, func(stored registration.Registration) {
			if stored.Mutating != nil {
				s.policy.adopt(ctx, stored.Mutating.Annotations)
			}
			if stored.Validating != nil {
				s.policy.Recall(stored.Validating.Annotations[cluster.DiscoveredAnnotation])
			}
			read()
		})
	})
	<-first.Done()
}

// Items returns the namespaces, if this replica leads.
func (s *server) Items() []*policy.Object {
	if namespaces := s.namespaces.Load(); namespaces != nil {
		return namespaces.Items()
	}
	return nil
}

func (s *server) lead(ctx context.Context) {
	namespaces := s.client.NamespaceInformer()
	s.namespaces.Store(namespaces)
	defer s.namespaces.Store(nil)
	var tasks sync.WaitGroup
	defer tasks.Wait()
	if s.Endpoint != nil {
		s.policy.changed.Subscribe(ctx, s.keeper.Recheck)
		tasks.Go(func() { s.keeper.Lead(ctx, s.policy, *s.Endpoint) })
		tasks.Go(func() { s.keepOverridePolicy(ctx) })
	} else if override.WhyNone(s.policy.Current()) == "" {
		s.log.Warn("with --register=false the guard writes no override policy; Works with excluded keys depend on it unless you apply 'karmada-guard print override-policy'")
	}
	tasks.Go(func() { s.fixCopies(ctx) })
	tasks.Go(func() { s.watchMembers(ctx) })
	tasks.Go(func() { s.logUncovered(ctx) })
	tasks.Go(func() { s.keepLabels(ctx, namespaces) })
}
