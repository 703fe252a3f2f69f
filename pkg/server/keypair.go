package server

import (
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/karmada-guard/karmada-guard/pkg/registration"
)

// keyPair is a serving certificate, with the CAs that the API server needs for it.
type keyPair struct {
	tls.Certificate
	authorities registration.Bundle
}

// readKeyPair also checks what the API server will, if the endpoint is known. A
// certificate that it would reject must not be registered, or replace one that works.
func readKeyPair(dir string, endpoint *registration.Endpoint) (*keyPair, error) {
	certificate, err := tls.LoadX509KeyPair(filepath.Join(dir, "tls.crt"), filepath.Join(dir, "tls.key"))
	if err != nil {
		return nil, fmt.Errorf("read tls.crt and tls.key in %s: %w", dir, err)
	}
	pair := &keyPair{Certificate: certificate}
	if endpoint == nil {
		return pair, nil
	}

	ca, err := os.ReadFile(filepath.Join(dir, "ca.crt"))
	switch {
	case errors.Is(err, fs.ErrNotExist), err == nil && len(ca) == 0:
		// Some issuers give no CA. The top of the chain serves as well as a root.
		pair.authorities = sets.New(string(certificate.Certificate[len(certificate.Certificate)-1]))
	case err != nil:
		return nil, err
	default:
		pair.authorities = registration.ParseBundle(ca)
	}

	options := x509.VerifyOptions{DNSName: endpoint.Host(), Roots: x509.NewCertPool(), Intermediates: x509.NewCertPool()}
	options.Roots.AppendCertsFromPEM(registration.FormatBundle(pair.authorities))
	for _, der := range certificate.Certificate[1:] {
		if intermediate, err := x509.ParseCertificate(der); err == nil {
			options.Intermediates.AddCert(intermediate)
		}
	}
	if _, err := certificate.Leaf.Verify(options); err != nil {
		return nil, fmt.Errorf("the API server would reject tls.crt in %s, which must be for %s and signed by ca.crt: %w", dir, endpoint.Host(), err)
	}
	return pair, nil
}
