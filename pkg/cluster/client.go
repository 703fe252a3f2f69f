// Package cluster is how the guard reaches the API server that it guards.
package cluster

import (
	"fmt"
	"time"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/dynamic"
	admissionclient "k8s.io/client-go/kubernetes/typed/admissionregistration/v1"
	coordinationclient "k8s.io/client-go/kubernetes/typed/coordination/v1"
	coreclient "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/metadata"
	"k8s.io/client-go/rest"

	"github.com/karmada-guard/karmada-guard/pkg/policy"
)

const (
	// Name is the name of the guard's webhook configurations, Lease and field manager.
	Name = "karmada-guard"
	// RequestTimeout bounds one background request, which may pass through several webhooks.
	RequestTimeout = 15 * time.Second
)

// Resource names an API resource.
type Resource = schema.GroupVersionResource

var (
	// Namespaces is the core resource.
	Namespaces               = corev1.SchemeGroupVersion.WithResource("namespaces")
	serviceAccounts          = corev1.SchemeGroupVersion.WithResource("serviceaccounts")
	mutatingConfigurations   = admissionv1.SchemeGroupVersion.WithResource("mutatingwebhookconfigurations")
	validatingConfigurations = admissionv1.SchemeGroupVersion.WithResource("validatingwebhookconfigurations")
)

// Client holds a client for each API that the guard uses. Each has its own rate
// limit, so a long repair cannot starve the Lease or a lookup.
type Client struct {
	Admission         admissionclient.AdmissionregistrationV1Interface
	Dynamic           dynamic.Interface
	core              coreclient.CoreV1Interface
	raw               rest.Interface
	leases            coordinationclient.CoordinationV1Interface
	metadata, lookups metadata.Interface
}

// New makes no request, so it succeeds while the API server is down.
func New(config *rest.Config) (*Client, error) {
	config = rest.CopyConfig(config)
	config.QPS, config.Burst = 200, 400
	// The only warnings expected are the guard's own, about changes it asked for.
	config.WarningHandler = rest.NoWarnings{}
	httpClient, err := rest.HTTPClientFor(config)
	if err != nil {
		return nil, fmt.Errorf("use the kubeconfig: %w", err)
	}
	var c Client
	if c.Admission, err = admissionclient.NewForConfigAndClient(config, httpClient); err != nil {
		return nil, err
	}
	if c.leases, err = coordinationclient.NewForConfigAndClient(config, httpClient); err != nil {
		return nil, err
	}
	if c.metadata, err = metadata.NewForConfigAndClient(config, httpClient); err != nil {
		return nil, err
	}
	if c.lookups, err = metadata.NewForConfigAndClient(config, httpClient); err != nil {
		return nil, err
	}
	if c.Dynamic, err = dynamic.NewForConfigAndClient(config, httpClient); err != nil {
		return nil, err
	}
	if c.core, err = coreclient.NewForConfigAndClient(config, httpClient); err != nil {
		return nil, err
	}
	// Callers of this one send one request at a time, and pace their own writes.
	raw := dynamic.ConfigFor(config)
	raw.QPS, raw.AcceptContentTypes = -1, "application/json"
	if c.raw, err = rest.UnversionedRESTClientForConfigAndClient(raw, httpClient); err != nil {
		return nil, err
	}
	return &c, nil
}

// MirrorNamespaces returns a mirror of every namespace's name and labels.
func (c *Client) MirrorNamespaces() *Mirror[*policy.Object] {
	return NewMirror("namespaces", c.metadata.Resource(Namespaces), "", namespaceObject)
}

func namespaceObject(m *metav1.PartialObjectMetadata) *policy.Object {
	// Annotations can be large, and a mirror keeps every namespace.
	annotations := map[string]string{}
	for _, key := range []string{policy.HNCParent, policy.UnlockAnnotation} {
		if value, found := m.Annotations[key]; found {
			annotations[key] = value
		}
	}
	return &policy.Object{Kind: "Namespace", Name: m.Name, Labels: m.Labels, Annotations: annotations, Terminating: m.DeletionTimestamp != nil}
}
