package server

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"net"
	"net/http"
	"strconv"

	"k8s.io/client-go/util/cert"
	ctrlwebhook "sigs.k8s.io/controller-runtime/pkg/webhook"

	"github.com/karmada-guard/karmada-guard/pkg/policy"
	"github.com/karmada-guard/karmada-guard/pkg/registration"
	"github.com/karmada-guard/karmada-guard/pkg/webhook"
)

func (s *server) webhookServer() (ctrlwebhook.Server, error) {
	host, portText, err := net.SplitHostPort(s.WebhookAddress)
	port, portErr := strconv.ParseUint(portText, 10, 16)
	if err != nil || portErr != nil || port == 0 {
		return nil, fmt.Errorf("the webhook address %q must look like [HOST]:PORT, with a port from 1 to 65535", s.WebhookAddress)
	}
	var clientCAs *x509.CertPool
	if s.ClientCAFile != "" {
		if clientCAs, err = cert.NewPool(s.ClientCAFile); err != nil {
			return nil, fmt.Errorf("read the client CA: %w", err)
		}
	}
	// Register would wrap each handler in metrics that duplicate the guard's own.
	mux := http.NewServeMux()
	mux.Handle(registration.MutatePath, s.handler(webhook.Mutating))
	mux.Handle(registration.ValidatePath, s.handler(webhook.Validating))
	webhooks := ctrlwebhook.NewServer(ctrlwebhook.Options{
		WebhookMux: mux,
		Host:       host,
		Port:       int(port),
		TLSOpts: []func(*tls.Config){func(c *tls.Config) {
			c.GetCertificate = s.certificates.get
			if clientCAs != nil {
				c.ClientCAs, c.ClientAuth = clientCAs, tls.RequireAndVerifyClientCert
			}
			// The API server uses HTTP/2 only for loopback, so tests would not match production.
			c.NextProtos = []string{"http/1.1"}
		}},
	})
	return webhooks, nil
}

func (s *server) handler(phase webhook.Phase) http.Handler {
	// Not the request's context: webhook.Server cancels that at the start of a shutdown.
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
