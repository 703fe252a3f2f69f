package server

import (
	"context"
	"crypto/tls"
	"fmt"
	"net"
	"net/http"
	"strconv"
	"sync/atomic"
	"time"

	ctrlwebhook "sigs.k8s.io/controller-runtime/pkg/webhook"

	"github.com/karmada-guard/karmada-guard/pkg/policy"
	"github.com/karmada-guard/karmada-guard/pkg/registration"
	"github.com/karmada-guard/karmada-guard/pkg/webhook"
)

const (
	// lookupTime is half the API server's timeout, which leaves time to tell it why a lookup failed.
	lookupTime = registration.Timeout / 2
	// releaseTime is for the patch of a Work, which follows the lookups.
	releaseTime = time.Second
	// drainTime is enough for any review. controller-runtime would wait a minute for a stalled client.
	drainTime = lookupTime + 500*time.Millisecond
)

// webhooks is controller-runtime's webhook server, with the guard's own handlers.
type webhooks struct {
	// ended gets the server's error, or nil after a shutdown.
	ended    chan error
	stop     context.CancelFunc
	draining atomic.Bool
}

// startWebhooks returns once the port is bound.
func startWebhooks(ctx context.Context, c *controllers, observer observer) (*webhooks, error) {
	options, err := serverOptions(c.options, c.certificates)
	if err != nil {
		return nil, err
	}
	w := &webhooks{ended: make(chan error, 1)}
	// A review is finished even during a shutdown, so its lookups have a context of their own.
	lookups := func() policy.Lookups { return c.Client.Lookups(context.Background(), lookupTime) }
	release := func(work *policy.Object) error {
		ctx, cancel := context.WithTimeout(context.Background(), releaseTime)
		defer cancel()
		return c.Client.ReleaseWork(ctx, work)
	}
	for path, phase := range map[string]webhook.Phase{
		registration.MutatePath:   webhook.Mutating,
		registration.ValidatePath: webhook.Validating,
	} {
		handler := &webhook.Handler{
			Policy: c.Config.Current, Phase: phase, Lookups: lookups, Release: release, Observer: observer, Log: c.Log,
		}
		// The server's Register would count each review again, in metrics that the guard does not export.
		options.WebhookMux.Handle(path, w.closingWhileDraining(handler))
	}

	server := ctrlwebhook.NewServer(options)
	started := server.StartedChecker()
	ctx, w.stop = context.WithCancel(ctx)
	go func() { w.ended <- server.Start(ctx) }()
	for started(nil) != nil {
		select {
		case err := <-w.ended:
			return nil, fmt.Errorf("serve the webhooks: %w", err)
		case <-time.After(10 * time.Millisecond):
		}
	}
	return w, nil
}

func serverOptions(options Options, certificates *certificates) (ctrlwebhook.Options, error) {
	host, portText, err := net.SplitHostPort(options.WebhookAddress)
	port, portErr := strconv.ParseUint(portText, 10, 16)
	if err != nil || portErr != nil || port == 0 {
		return ctrlwebhook.Options{}, fmt.Errorf(
			"the webhook address %q must look like [HOST]:PORT, with a port from 1 to 65535", options.WebhookAddress)
	}
	tlsOptions := []func(*tls.Config){certificates.configure, limitReceiveBuffers}
	return ctrlwebhook.Options{Host: host, Port: int(port), TLSOpts: tlsOptions, WebhookMux: http.NewServeMux()}, nil
}

// closingWhileDraining ends each connection after its answer. The API server would keep one until it broke.
func (w *webhooks) closingWhileDraining(next http.Handler) http.Handler {
	return http.HandlerFunc(func(response http.ResponseWriter, request *http.Request) {
		if w.draining.Load() {
			response.Header().Set("Connection", "close")
		}
		next.ServeHTTP(response, request)
	})
}

// shutDown serves on for the delay, since endpoints and load balancers hear of a shutdown later than the process does.
func (w *webhooks) shutDown(delay time.Duration) (drained bool) {
	w.draining.Store(true)
	time.Sleep(delay)
	w.stop()
	select {
	case <-w.ended:
		return true
	case <-time.After(drainTime):
		return false
	}
}
