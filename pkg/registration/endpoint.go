package registration

import (
	"errors"
	"fmt"
	"net/url"
	"regexp"
	"strconv"
	"strings"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	"k8s.io/apimachinery/pkg/api/validate/content"
)

// The routes that the webhooks call.
const (
	MutatePath   = "/mutate"
	ValidatePath = "/validate"
)

// Endpoint is where the API server reaches the guard.
type Endpoint struct {
	url     *url.URL
	service admissionv1.ServiceReference
}

// ParseURL reads the guard's base URL.
func ParseURL(text string) (Endpoint, error) {
	u, err := url.Parse(strings.TrimRight(text, "/"))
	if err != nil || u.Scheme != "https" || u.Hostname() == "" || u.User != nil || strings.ContainsAny(text, "?#") {
		return Endpoint{}, errors.New("must look like https://HOST[:PORT]")
	}
	if u.Path != "" {
		return Endpoint{}, fmt.Errorf("must have no path; the guard adds %s and %s", MutatePath, ValidatePath)
	}
	return Endpoint{url: u}, nil
}

var serviceSyntax = regexp.MustCompile(`^([^/:]+)/([^/:]+)(?::(\d+))?$`)

// ParseService reads NAMESPACE/NAME[:PORT].
func ParseService(text string) (Endpoint, error) {
	parts := serviceSyntax.FindStringSubmatch(text)
	if parts == nil || len(content.IsDNS1123Label(parts[1]))+len(content.IsDNS1123Label(parts[2])) > 0 {
		return Endpoint{}, errors.New("must look like NAMESPACE/NAME[:PORT]")
	}
	service := admissionv1.ServiceReference{Namespace: parts[1], Name: parts[2], Port: new(int32(443))}
	if parts[3] != "" {
		port, err := strconv.ParseUint(parts[3], 10, 16)
		if err != nil || port == 0 {
			return Endpoint{}, errors.New("the port must be from 1 to 65535")
		}
		*service.Port = int32(port)
	}
	return Endpoint{service: service}, nil
}

// Host is the name or address that the API server looks for in the certificate.
func (e Endpoint) Host() string {
	if e.url != nil {
		return e.url.Hostname()
	}
	return e.service.Name + "." + e.service.Namespace + ".svc"
}

func (e Endpoint) clientConfig(path string, caBundle []byte) admissionv1.WebhookClientConfig {
	if e.url != nil {
		return admissionv1.WebhookClientConfig{URL: new(e.url.String() + path), CABundle: caBundle}
	}
	e.service.Path = &path
	return admissionv1.WebhookClientConfig{Service: &e.service, CABundle: caBundle}
}
