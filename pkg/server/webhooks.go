package server

import (
	"context"
	"crypto/tls"
	"fmt"
	"log"
	"log/slog"
	"net"
	"net/http"
	"strconv"
	"strings"
	"time"

	"golang.org/x/time/rate"
	"k8s.io/client-go/util/cert"

	"github.com/karmada-guard/karmada-guard/pkg/policy"
	"github.com/karmada-guard/karmada-guard/pkg/registration"
	"github.com/karmada-guard/karmada-guard/pkg/webhook"
)

// listenForReviews returns a server that is yet to serve on the listener.
func (s *server) listenForReviews() (*http.Server, net.Listener, error) {
	_, portText, err := net.SplitHostPort(s.WebhookAddress)
	if port, portErr := strconv.ParseUint(portText, 10, 16); err != nil || portErr != nil || port == 0 {
		return nil, nil, fmt.Errorf("the webhook address %q must look like [HOST]:PORT, with a port from 1 to 65535", s.WebhookAddress)
	}
	// The API server uses HTTP/2 only for loopback, so tests would not match production.
	config := &tls.Config{GetCertificate: s.certificates.get, NextProtos: []string{"http/1.1"}}
	if s.ClientCAFile != "" {
		if config.ClientCAs, err = cert.NewPool(s.ClientCAFile); err != nil {
			return nil, nil, fmt.Errorf("read the client CA: %w", err)
		}
		config.ClientAuth = tls.RequireAndVerifyClientCert
	}
	listener, err := tls.Listen("tcp", s.WebhookAddress, config)
	if err != nil {
		return nil, nil, fmt.Errorf("serve the webhooks: %w", err)
	}
	mux := http.NewServeMux()
	mux.Handle(registration.MutatePath, s.handler(webhook.Mutating))
	mux.Handle(registration.ValidatePath, s.handler(webhook.Validating))
	pending := newPendingConnections(func() { s.observer.Failed(http.StatusServiceUnavailable) })
	return &http.Server{
		Handler: mux, ConnState: pending.track, ErrorLog: log.New(connectionErrors{s.log, rate.NewLimiter(1, 10)}, "", 0),
		// These are the API server's own.
		ReadHeaderTimeout: 32 * time.Second, IdleTimeout: 90 * time.Second,
	}, listener, nil
}

// connectionErrors bounds net/http's lines, which under overload come for each connection.
type connectionErrors struct {
	log   *slog.Logger
	limit *rate.Limiter
}

func (e connectionErrors) Write(line []byte) (int, error) {
	if e.limit.Allow() {
		e.log.Warn(strings.TrimSpace(string(line)))
	}
	return len(line), nil
}

func (s *server) handler(phase webhook.Phase) http.Handler {
	live := func() policy.Live { return s.client.Live(context.Background(), lookupTime) }
	handler := &webhook.Handler{Policy: s.policy.Current, Phase: phase, Live: live, Observer: s.observer, Log: s.log}
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if s.draining.Load() {
			// The API server would keep a connection to this replica until it broke.
			w.Header().Set("Connection", "close")
		}
		handler.ServeHTTP(w, r)
	})
}
