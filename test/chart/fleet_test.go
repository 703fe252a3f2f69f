package chart

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/karmada-guard/karmada-guard/test/harness"
)

func startAPIServer(t *testing.T, flags ...string) *harness.APIServer {
	api, err := harness.StartAPIServer(flags...)
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, api.Stop()) })
	return api
}

// startHost has cert-manager's CRDs, and enforces the restricted level in the namespace.
func startHost(t *testing.T, flags ...string) *harness.APIServer {
	host := startAPIServer(t, flags...)
	installCertManagerCRDs(t, host)
	_, err := host.CreateNamespace(t.Context(), namespace, map[string]string{
		"pod-security.kubernetes.io/enforce": "restricted", "pod-security.kubernetes.io/warn": "restricted",
	})
	require.NoError(t, err)
	return host
}

// server is an API server whose calls to webhooks go through the node.
type server struct {
	*harness.APIServer
	egress *harness.Proxy
}

// fleet is a host with a node and cert-manager, and a control plane whose kubeconfig is on the host.
type fleet struct {
	host, controlPlane server
	node               *node
}

func startFleet(t *testing.T) *fleet {
	f := &fleet{node: &node{}}
	var flag string
	f.host.egress, flag = egress(t, f.node)
	f.host.APIServer = startHost(t, flag)
	f.node.host = f.host.APIServer
	f.controlPlane.egress, flag = egress(t, f.node)
	f.controlPlane.APIServer = startAPIServer(t, flag)

	kubectl(t, f.host, "create", "secret", "generic", "karmada-kubeconfig", "--namespace", namespace, "--from-file=kubeconfig="+f.controlPlane.Kubeconfig)
	runCertManager(t, f.host.APIServer)
	runNode(t, f.node)
	return f
}

func egress(t *testing.T, n *node) (proxy *harness.Proxy, flag string) {
	// Not t.TempDir, whose name can be too long for a socket.
	dir, err := os.MkdirTemp("", "egress-")
	require.NoError(t, err)
	socket, path := filepath.Join(dir, "socket"), filepath.Join(dir, "egress.yaml")
	proxy, err = harness.StartEgressProxy(socket, n.endpoints)
	require.NoError(t, err)
	t.Cleanup(func() {
		proxy.Close()
		assert.NoError(t, os.RemoveAll(dir))
	})
	require.NoError(t, os.WriteFile(path, fmt.Appendf(nil, `apiVersion: apiserver.k8s.io/v1beta1
kind: EgressSelectorConfiguration
egressSelections:
  - {name: cluster, connection: &proxy {proxyProtocol: HTTPConnect, transport: {uds: {udsName: %q}}}}
  - {name: controlplane, connection: *proxy}
`, socket), 0o600))
	return proxy, "egress-selector-config-file=" + path
}

func kubectl(t *testing.T, s server, args ...string) string {
	t.Helper()
	output, err := s.Kubectl(t.Context(), "", args...)
	require.NoError(t, err)
	return output
}

func (f *fleet) helm(t *testing.T, values string, args ...string) string {
	t.Helper()
	if !slices.Contains([]string{"list", "status", "get"}, args[0]) {
		args = append(args, "--timeout=90s")
	}
	output, err := helm(t, values, append(args, "--kubeconfig", f.host.Kubeconfig)...)
	require.NoError(t, err, output)
	return output
}
