package registration

import (
	"bytes"
	"encoding/pem"
	"slices"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/client-go/util/cert"
)

// Bundle is a set of CA certificates, each in DER.
type Bundle = sets.Set[string]

// ParseBundle returns the certificates in PEM text, or none if it is damaged.
func ParseBundle(text []byte) Bundle {
	bundle := Bundle{}
	certificates, _ := cert.ParseCertsPEM(text)
	for _, c := range certificates {
		bundle.Insert(string(c.Raw))
	}
	return bundle
}

// FormatBundle returns PEM. It is sorted, so that every replica writes the same bytes for the same set.
func FormatBundle(b Bundle) []byte {
	var blocks [][]byte
	for _, der := range sets.List(b) {
		blocks = append(blocks, pem.EncodeToMemory(&pem.Block{Type: cert.CertificateBlockType, Bytes: []byte(der)}))
	}
	return bytes.Join(blocks, nil)
}

// ClientConfigs points into both configurations, either of which may be missing.
func (r Registration) ClientConfigs() []*admissionv1.WebhookClientConfig {
	var configs []*admissionv1.WebhookClientConfig
	if r.Mutating != nil {
		for i := range r.Mutating.Webhooks {
			configs = append(configs, &r.Mutating.Webhooks[i].ClientConfig)
		}
	}
	if r.Validating != nil {
		for i := range r.Validating.Webhooks {
			configs = append(configs, &r.Validating.Webhooks[i].ClientConfig)
		}
	}
	return configs
}

// Trusts reports whether every webhook accepts every one of the CAs.
func (r Registration) Trusts(authorities Bundle) bool {
	return !slices.ContainsFunc(r.ClientConfigs(), func(c *admissionv1.WebhookClientConfig) bool {
		return !ParseBundle(c.CABundle).IsSuperset(authorities)
	})
}
