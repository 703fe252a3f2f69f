// Package server wires the guard's parts into one process.
package server

import (
	"context"
	"crypto/tls"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	ctrlwebhook "sigs.k8s.io/controller-runtime/pkg/webhook"

	"github.com/karmada-guard/karmada-guard/pkg/cluster"
	"github.com/karmada-guard/karmada-guard/pkg/metrics"
	"github.com/karmada-guard/karmada-guard/pkg/policy"
	"github.com/karmada-guard/karmada-guard/pkg/registration"
	"github.com/karmada-guard/karmada-guard/pkg/webhook"
)

// pollPeriod is how often files are read again, and pending work is looked for.
const pollPeriod = time.Second

// Options are the settings of serve.
type Options struct {
	ConfigFile, CertDir string
	// Endpoint is nil if someone else keeps the registration.
	Endpoint       *registration.Endpoint
	WebhookAddress string
	ProbeAddress   string
	MetricsAddress string
	LeaseNamespace string
	ShutdownDelay  time.Duration
}

type server struct {
	Options
	client       *cluster.Client
	log          *slog.Logger
	policy       *livePolicy
	certificates *certificates
	keeper       *registration.Keeper
	observer     observer
	// namespaces is nil unless this replica leads.
	namespaces atomic.Pointer[cluster.Mirror[*policy.Object]]
	draining   atomic.Bool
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
	serving, stopServing := context.WithCancel(context.WithoutCancel(ctx))
	defer stopServing()
	s.observer = observer{Metrics: metrics.New(s.status), events: client.Events(serving), log: log}
	webhooks, err := s.webhookServer()
	if err != nil {
		return err
	}
	listening := func() bool { return webhooks.StartedChecker()(nil) == nil }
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
	go func() { served <- webhooks.Start(serving) }()
	// A fail-closed webhook must not be registered for a port that could not be bound.
	for !listening() {
		select {
		case err := <-served:
			return fmt.Errorf("serve the webhooks: %w", err)
		case <-time.After(10 * time.Millisecond):
		}
	}
	ready.Store(true)
	s.startBackground(ctx, &background)

	select {
	case err := <-served:
		return fmt.Errorf("serve the webhooks: %w", err)
	case <-ctx.Done():
	}
	// Endpoints and load balancers hear of the shutdown later than the process does.
	log.Info("shutting down", "delay", s.ShutdownDelay.String())
	s.draining.Store(true)
	time.Sleep(s.ShutdownDelay)
	stopServing()
	return <-served
}

// startBackground starts all that writes to the API server. It ends at the first
// signal, so that a terminating replica never undoes an unregister.
func (s *server) startBackground(ctx context.Context, tasks *sync.WaitGroup) {
	tasks.Go(func() { s.policy.follow(ctx) })
	trusted := func(registration.Bundle) bool { return true }
	if s.Endpoint != nil {
		trusted = s.keeper.Trusts
		tasks.Go(func() { s.keeper.Follow(ctx) })
	}
	tasks.Go(func() { s.certificates.follow(ctx, trusted) })
	tasks.Go(func() { s.client.Lead(ctx, s.log, s.LeaseNamespace, s.lead) })
}

func (s *server) lead(ctx context.Context) {
	namespaces := s.client.MirrorNamespaces()
	s.namespaces.Store(namespaces)
	defer s.namespaces.Store(nil)
	var tasks sync.WaitGroup
	defer tasks.Wait()
	if s.Endpoint != nil {
		tasks.Go(func() { s.keeper.Lead(ctx, s.policy, *s.Endpoint) })
	}
	tasks.Go(func() { s.fixCopies(ctx) })
	tasks.Go(func() { namespaces.Run(ctx, s.log) })
	tasks.Go(func() { s.keepLabels(ctx, namespaces) })
}

func (s *server) webhookServer() (ctrlwebhook.Server, error) {
	host, portText, err := net.SplitHostPort(s.WebhookAddress)
	port, portErr := strconv.ParseUint(portText, 10, 16)
	if err != nil || portErr != nil || port == 0 {
		return nil, fmt.Errorf("the webhook address %q must look like [HOST]:PORT, with a port from 1 to 65535", s.WebhookAddress)
	}
	webhooks := ctrlwebhook.NewServer(ctrlwebhook.Options{
		Host: host,
		Port: int(port),
		TLSOpts: []func(*tls.Config){func(c *tls.Config) {
			c.GetCertificate = s.certificates.get
			// The API server uses HTTP/2 only for loopback, so tests would not match production.
			c.NextProtos = []string{"http/1.1"}
		}},
	})
	webhooks.Register(registration.MutatePath, s.handler((*policy.Policy).Mutate))
	webhooks.Register(registration.ValidatePath, s.handler((*policy.Policy).Validate))
	return webhooks, nil
}

func (s *server) handler(phase func(*policy.Policy, policy.Request) policy.Decision) http.Handler {
	// Not the request's context: webhook.Server cancels that at the start of a shutdown.
	// Half the API server's patience leaves time to tell it why a lookup failed.
	live := func() policy.Live { return s.client.Live(context.Background(), registration.Timeout/2) }
	handler := &webhook.Handler{Policy: s.policy.Current, Phase: phase, Live: live, Observer: s.observer, Log: s.log}
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if s.draining.Load() {
			// The API server would keep a connection to this replica until it broke.
			w.Header().Set("Connection", "close")
		}
		handler.ServeHTTP(w, r)
	})
}
