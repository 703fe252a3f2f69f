package cluster

import (
	"fmt"
	"net/http"
	"reflect"
	"time"

	utilnet "k8s.io/apimachinery/pkg/util/net"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/util/cert"
)

// credentials is a transport, and the part of a kubeconfig that it was made from.
type credentials struct {
	http.RoundTripper
	source rest.Config
}

// sourceOf reads the files that the kubeconfig names, so that a change to one of them counts too.
func sourceOf(config *rest.Config) (rest.Config, error) {
	source := rest.Config{
		Host: config.Host, TLSClientConfig: config.TLSClientConfig, Impersonate: config.Impersonate, ExecProvider: config.ExecProvider,
		BearerToken: config.BearerToken, Username: config.Username, Password: config.Password,
	}
	return source, rest.LoadTLSFiles(&source)
}

func newCredentials(config *rest.Config) (*credentials, error) {
	source, err := sourceOf(config)
	if err != nil {
		return nil, fmt.Errorf("use the kubeconfig: %w", err)
	}
	config = rest.CopyConfig(config)
	config.TLSClientConfig = source.TLSClientConfig
	transport, err := rest.TransportFor(config)
	if err != nil {
		return nil, fmt.Errorf("use the kubeconfig: %w", err)
	}
	return &credentials{transport, source}, nil
}

// currentCredentials sends each request with the credentials that are in use by then.
type currentCredentials struct{ client *Client }

func (c currentCredentials) RoundTrip(request *http.Request) (*http.Response, error) {
	return c.client.credentials.Load().RoundTrip(request)
}

// Uses is true if the client has the server and the credentials of that kubeconfig.
func (c *Client) Uses(config *rest.Config) bool {
	source, err := sourceOf(config)
	return err == nil && reflect.DeepEqual(source, c.credentials.Load().source)
}

// Server is the API server's URL.
func (c *Client) Server() string { return c.credentials.Load().source.Host }

// TakeCredentialsOf switches to those of another client for the same server. Open watches go on until they end.
func (c *Client) TakeCredentialsOf(other *Client) {
	old := c.credentials.Swap(other.credentials.Load())
	utilnet.CloseIdleConnectionsFor(old.RoundTripper)
}

// CertificateExpiry is zero for a client that has no certificate.
func (c *Client) CertificateExpiry() time.Time {
	chain, err := cert.ParseCertsPEM(c.credentials.Load().source.CertData)
	if err != nil {
		return time.Time{}
	}
	return chain[0].NotAfter
}
