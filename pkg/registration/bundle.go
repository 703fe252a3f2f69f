package registration

import (
	"bytes"
	"encoding/pem"
	"maps"
	"slices"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	"k8s.io/client-go/util/cert"
)

// Bundle is a set of CA certificates, each in DER.
type Bundle map[string]bool

// ParseBundle returns the certificates in PEM text, or none if it is damaged.
func ParseBundle(text []byte) Bundle {
	bundle := Bundle{}
	certificates, _ := cert.ParseCertsPEM(text)
	for _, c := range certificates {
		bundle[string(c.Raw)] = true
	}
	return bundle
}

// Union returns a new bundle with the certificates of both.
func (b Bundle) Union(other Bundle) Bundle {
	union := Bundle{}
	maps.Copy(union, b)
	maps.Copy(union, other)
	return union
}

// Holds reports whether every certificate of other is in the bundle.
func (b Bundle) Holds(other Bundle) bool { return len(b.Union(other)) == len(b) }

// PEM is sorted, so that every replica writes the same bytes for the same set.
func (b Bundle) PEM() []byte {
	var blocks [][]byte
	for _, der := range slices.Sorted(maps.Keys(b)) {
		blocks = append(blocks, pem.EncodeToMemory(&pem.Block{Type: cert.CertificateBlockType, Bytes: []byte(der)}))
	}
	return bytes.Join(blocks, nil)
}

// clientConfigs points into both configurations, either of which may be missing.
func (r Registration) clientConfigs() []*admissionv1.WebhookClientConfig {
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

// trusts reports whether every webhook accepts every one of the CAs.
func (r Registration) trusts(authorities Bundle) bool {
	return !slices.ContainsFunc(r.clientConfigs(), func(c *admissionv1.WebhookClientConfig) bool {
		return !ParseBundle(c.CABundle).Holds(authorities)
	})
}
