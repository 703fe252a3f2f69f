package integration

import (
	"debug/buildinfo"
	"net"
	"runtime/debug"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/karmada-guard/karmada-guard/test/harness"
)

func TestControllerRuntimeServesTheReviews(t *testing.T) {
	binary, err := harness.Binary()
	require.NoError(t, err)
	build, err := buildinfo.ReadFile(binary)
	require.NoError(t, err)
	assert.True(t, slices.ContainsFunc(build.Deps, func(m *debug.Module) bool { return m.Path == "sigs.k8s.io/controller-runtime" }))

	f := newFixture(t)
	g := f.replica("")
	g.Args = append(g.Args, "--log-level=debug")
	f.launch(g)
	// Its server logs this once it has bound the port, which nothing else can then hold.
	_, port, err := net.SplitHostPort(g.WebhookAddress)
	require.NoError(t, err)
	assert.Regexp(t, `msg="Serving webhook server" .*logger=controller-runtime/webhook .*port=`+port+`\b`, g.Output())
	assert.Equal(t, managed("karmada-system", "install"), f.create("karmada-system", nil).Labels)
}

func TestNothingIsRegisteredForAPortThatIsTaken(t *testing.T) {
	f := newFixture(t)
	g := f.replica("")
	taken, err := net.Listen("tcp", g.WebhookAddress)
	require.NoError(t, err)
	defer taken.Close()

	assert.ErrorContains(t, g.Start(t.Context()), "address already in use")
	_, err = f.api.Registration(t.Context())
	assert.ErrorContains(t, err, "not found")
	assert.NotContains(t, g.Output(), "became the leader")
}

func TestBrokenConnectionsDoNotFloodTheLog(t *testing.T) {
	f := newFixture(t)
	f.start("")
	const connections = 300
	for range connections {
		connection, err := net.Dial("tcp", f.guard.WebhookAddress)
		require.NoError(t, err)
		require.NoError(t, connection.Close())
	}
	f.awaitLog(f.guard, `level=WARN msg="http: TLS handshake error`)
	require.NoError(t, f.guard.Stop())
	assert.Less(t, strings.Count(f.guard.Output(), "TLS handshake error"), connections/3)
}
