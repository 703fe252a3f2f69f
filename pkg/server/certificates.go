package server

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"log/slog"
	"maps"
	"sync/atomic"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"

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
	dir             string
	endpoint        *registration.Endpoint
	log             *slog.Logger
	serving, latest atomic.Pointer[keyPair]
	// trusted tells whether the stored webhooks accept certificates from those CAs.
	trusted func(registration.Bundle) bool
}

func loadCertificates(dir string, endpoint *registration.Endpoint, log *slog.Logger) (*certificates, error) {
	pair, err := readKeyPair(dir, endpoint)
	if err != nil {
		return nil, err
	}
	c := &certificates{dir: dir, endpoint: endpoint, log: log, trusted: func(registration.Bundle) bool { return true }}
	c.latest.Store(pair)
	c.serve(pair)
	return c, nil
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
		retries.Report(err)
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
