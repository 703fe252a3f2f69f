package server

import (
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"log/slog"
	"maps"
	"sync/atomic"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/util/cert"

	"github.com/karmada-guard/karmada-guard/pkg/logging"
	"github.com/karmada-guard/karmada-guard/pkg/registration"
)

const (
	// pollPeriod is how often the files are read again.
	pollPeriod = time.Second
	// caBundleDelay lets every instance of the API server see a new caBundle, which none reports.
	caBundleDelay = 3 * time.Second
)

// certificates follows the files, but serves a new certificate only once the
// API server trusts its CA. controller-runtime's watcher would serve it at once.
type certificates struct {
	dir, clientCAFile string
	endpoint          *registration.Endpoint
	log               *slog.Logger
	serving, latest   atomic.Pointer[keyPair]
	// clientCAs is nil if callers need no certificate.
	clientCAs atomic.Pointer[x509.CertPool]
	// trusted tells whether the stored webhooks accept certificates from those CAs.
	trusted func(registration.Bundle) bool
}

func loadCertificates(options Options, log *slog.Logger) (*certificates, error) {
	c := &certificates{
		dir: options.CertDir, clientCAFile: options.ClientCAFile, endpoint: options.Endpoint, log: log,
		trusted: func(registration.Bundle) bool { return true },
	}
	pair, err := readKeyPair(c.dir, c.endpoint)
	if err := cmp.Or(err, c.readClientCAs()); err != nil {
		return nil, err
	}
	c.latest.Store(pair)
	c.serve(pair)
	return c, nil
}

func (c *certificates) readClientCAs() error {
	if c.clientCAFile == "" {
		return nil
	}
	authorities, err := cert.NewPool(c.clientCAFile)
	if err != nil {
		return fmt.Errorf("read the client CA: %w", err)
	}
	c.clientCAs.Store(authorities)
	return nil
}

// configure is for the webhook server, whose own settings would read the client CA only once.
func (c *certificates) configure(config *tls.Config) {
	config.GetCertificate = c.get
	// The API server uses HTTP/2 only for loopback, so tests would not match production.
	config.NextProtos = []string{"http/1.1"}
	if c.clientCAFile == "" {
		return
	}
	config.GetConfigForClient = func(*tls.ClientHelloInfo) (*tls.Config, error) {
		current := config.Clone()
		current.ClientCAs, current.ClientAuth = c.clientCAs.Load(), tls.RequireAndVerifyClientCert
		return current, nil
	}
}

func (c *certificates) get(*tls.ClientHelloInfo) (*tls.Certificate, error) {
	return &c.serving.Load().Certificate, nil
}

// Leaf implements controller.Certificates.
func (c *certificates) Leaf() *x509.Certificate { return c.serving.Load().Leaf }

// Authorities implements controller.Certificates.
func (c *certificates) Authorities() registration.Bundle {
	return c.serving.Load().authorities.Union(c.latest.Load().authorities)
}

func (c *certificates) serve(pair *keyPair) {
	c.serving.Store(pair)
	c.log.Info("serving a certificate", "serial", pair.Leaf.SerialNumber.Text(16), "expires", pair.Leaf.NotAfter)
}

// Run implements controller.Controller.
func (c *certificates) Run(ctx context.Context) {
	retries := logging.RetryLogger{Log: c.log, Failing: "cannot reload the certificate; the last good one stays in use", Recovered: "the certificate is valid again"}
	var untrustedAt time.Time
	wait.UntilWithContext(ctx, func(context.Context) {
		pair, err := readKeyPair(c.dir, c.endpoint)
		retries.Report(cmp.Or(err, c.readClientCAs()))
		if latest := c.latest.Load(); err == nil && (!pair.Leaf.Equal(latest.Leaf) || !maps.Equal(latest.authorities, pair.authorities)) {
			c.latest.Store(pair)
			untrustedAt = time.Now()
		}

		serving, latest := c.serving.Load(), c.latest.Load()
		if serving == latest {
			return
		}
		if !c.trusted(latest.authorities) {
			untrustedAt = time.Now()
		}
		if serving.authorities.IsSuperset(latest.authorities) || time.Since(untrustedAt) >= caBundleDelay || time.Now().After(serving.Leaf.NotAfter) {
			c.serve(latest)
		}
	}, pollPeriod)
}
