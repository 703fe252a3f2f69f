// Package cluster is how the guard reaches the API server that it guards.
package cluster

import (
	"cmp"
	"net/http"
	"sync/atomic"
	"time"

	"k8s.io/client-go/discovery"
	"k8s.io/client-go/dynamic"
	admissionclient "k8s.io/client-go/kubernetes/typed/admissionregistration/v1"
	authenticationclient "k8s.io/client-go/kubernetes/typed/authentication/v1"
	authorizationclient "k8s.io/client-go/kubernetes/typed/authorization/v1"
	coordinationclient "k8s.io/client-go/kubernetes/typed/coordination/v1"
	coreclient "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/metadata"
	"k8s.io/client-go/rest"
)

const (
	// Name is the name of the guard's webhook configurations, Lease and field manager.
	Name = "karmada-guard"
	// RequestTimeout bounds one background request, which may pass through several webhooks.
	RequestTimeout = 15 * time.Second
)

// Client holds a client for each API that the guard uses. Each has its own rate
// limit, so a long repair cannot starve the Lease or a lookup.
type Client struct {
	// Cache makes no request until something subscribes to it.
	Cache *Cache

	Admission         admissionclient.AdmissionregistrationV1Interface
	Dynamic           dynamic.Interface
	core              coreclient.CoreV1Interface
	discovery         *discovery.DiscoveryClient
	raw               rest.Interface
	leases            coordinationclient.CoordinationV1Interface
	reviews           authorizationclient.AuthorizationV1Interface
	identity          authenticationclient.AuthenticationV1Interface
	metadata, lookups metadata.Interface
	credentials       atomic.Pointer[credentials]
	// clockOffset is how far the API server's clock is ahead, in nanoseconds.
	clockOffset atomic.Int64
	leaseReport atomic.Pointer[func() string]
}

// New makes no request, so it succeeds while the API server is down.
func New(config *rest.Config) (*Client, error) {
	config = rest.CopyConfig(config)
	config.QPS, config.Burst = 200, 400
	// The only warnings expected are the guard's own, about changes it asked for.
	config.WarningHandler = rest.NoWarnings{}
	first, err := newCredentials(config)
	if err != nil {
		return nil, err
	}
	var c Client
	c.credentials.Store(first)
	httpClient := &http.Client{Transport: clockReader{currentCredentials{&c}, &c.clockOffset}, Timeout: config.Timeout}
	var errs [10]error
	c.Admission, errs[0] = admissionclient.NewForConfigAndClient(config, httpClient)
	// The elector does not bound its requests while it is a candidate.
	c.leases, errs[1] = coordinationclient.NewForConfigAndClient(config, &http.Client{Transport: httpClient.Transport, Timeout: renewDeadline})
	c.metadata, errs[2] = metadata.NewForConfigAndClient(config, httpClient)
	// The API server bounds the reviews, and so their lookups. Under a shared limit, one rule's retries would delay the others.
	unlimited := rest.CopyConfig(config)
	unlimited.QPS = -1
	c.lookups, errs[3] = metadata.NewForConfigAndClient(unlimited, httpClient)
	c.Dynamic, errs[4] = dynamic.NewForConfigAndClient(config, httpClient)
	c.core, errs[5] = coreclient.NewForConfigAndClient(config, httpClient)
	c.discovery, errs[6] = discovery.NewDiscoveryClientForConfigAndClient(config, httpClient)
	c.reviews, errs[8] = authorizationclient.NewForConfigAndClient(config, httpClient)
	c.identity, errs[9] = authenticationclient.NewForConfigAndClient(config, httpClient)
	// Callers of this one send one request at a time, and pace their own writes.
	raw := dynamic.ConfigFor(config)
	raw.QPS, raw.AcceptContentTypes = -1, "application/json"
	c.raw, errs[7] = rest.UnversionedRESTClientForConfigAndClient(raw, httpClient)
	if err := cmp.Or(errs[:]...); err != nil {
		return nil, err
	}
	c.Cache = c.newCache()
	return &c, nil
}
