package cli

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestCheckMatchesThePluralThatTheConfigNames(t *testing.T) {
	const (
		manifest = "{apiVersion: %s, kind: %s, metadata: {namespace: shop, name: web, " +
			"labels: {argocd.argoproj.io/instance: shop}}}"
		objects = "protection: {objects: [{resources: [%s]}]}"
		copiers = "site: Cluster\n" +
			"copiers: [{name: syncer, users: [syncer], resources: [%s], marker: {annotation: example.com/from}}]"
	)
	for _, c := range []struct {
		apiVersion, kind, resource string
		matches                    bool
	}{
		{"gateway.networking.k8s.io/v1", "Gateway", "gateways.gateway.networking.k8s.io", true},
		{"example.com/v1", "Sandbox", "sandboxes.example.com", true},
		{"example.com/v1", "Mesh", "meshes.example.com", true},
		{"example.com/v1", "Elasticsearch", "elasticsearches.example.com", true},
		{"networking.k8s.io/v1", "Ingress", "ingresses.networking.k8s.io", true},
		{"networking.k8s.io/v1", "NetworkPolicy", "networkpolicies.networking.k8s.io", true},
		{"v1", "Endpoints", "endpoints", true},
		// A CRD chooses its own plural, so one kind can have either.
		{"example.com/v1", "Redis", "redis.example.com", true},
		{"example.com/v1", "Redis", "redises.example.com", true},

		{"networking.istio.io/v1", "Gateway", "gateways.gateway.networking.k8s.io", false},
		{"gateway.networking.k8s.io/v1", "GatewayClass", "gateways.gateway.networking.k8s.io", false},
		{"gateway.networking.k8s.io/v1", "Gateway", "gatewayclasses.gateway.networking.k8s.io", false},
	} {
		t.Run(c.apiVersion+" "+c.kind+" as "+c.resource, func(t *testing.T) {
			for config, detail := range map[string]string{
				objects: "is protected from deletion",
				copiers: "if syncer propagates it: removed label",
			} {
				inFolder(t, map[string]string{"config.yaml": header + fmt.Sprintf(config, c.resource)})
				got := run(t, fmt.Sprintf(manifest, c.apiVersion, c.kind), "check", "--config", "config.yaml", "-")
				assert.Equal(t, 0, got.code, got.errOut)
				if c.matches {
					assert.Contains(t, got.out, detail)
				} else {
					assert.NotContains(t, got.out, detail)
				}
			}
		})
	}
}
