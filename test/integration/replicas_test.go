package integration

import (
	"crypto/tls"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/karmada-guard/karmada-guard/pkg/config"
	"github.com/karmada-guard/karmada-guard/pkg/registration"
	"github.com/karmada-guard/karmada-guard/test/harness"
)

// behindProxy starts a leader and a follower at one address.
func (f *fixture) behindProxy(followerConfig string) (leader, follower *harness.Guard, proxy *harness.Proxy) {
	leader, follower = f.replica(""), f.replica(followerConfig)
	proxy, err := harness.StartProxy(leader.WebhookAddress)
	require.NoError(f, err)
	f.Cleanup(proxy.Close)
	leader.Args = []string{"--url=https://" + proxy.Address()}
	follower.Args = leader.Args
	f.launch(leader)
	follower.Kubeconfig = leader.Kubeconfig
	require.NoError(f, follower.Start(f.Context()))
	f.eventually(func(c *assert.CollectT) {
		r, err := f.api.Registration(f.Context())
		require.NoError(c, err)
		both := registration.FormatBundle(registration.ParseBundle(append(leader.CA.PEM, follower.CA.PEM...)))
		assert.Equal(c, both, r.Mutating.Webhooks[0].ClientConfig.CABundle)
		assert.Equal(c, both, r.Validating.Webhooks[0].ClientConfig.CABundle)
	})
	require.NoError(f, f.api.SyncAdmission(f.Context()))
	proxy.SetBackends(leader.WebhookAddress, follower.WebhookAddress)
	return leader, follower, proxy
}

func TestReplicasJudgeByTheLeadersConfig(t *testing.T) {
	f := newFixture(t)
	f.create("demo", nil)
	f.create(space, nil)
	const flux = "kustomize.toolkit.fluxcd.io/name"
	leader, follower, proxy := f.behindProxy("exclusions: {presets: [flux]}")
	f.assertSettled()
	require.NoError(t, f.api.AwaitConfig(t.Context(), leader.ConfigFile))
	// From here on, only the replica whose file is another answers.
	proxy.SetBackends(follower.WebhookAddress)
	proxy.Disconnect()
	kept := func(f *fixture) keys {
		stored, err := f.tryWork(keysOf(instance+" "+flux+" team"), nil)
		require.NoError(f, err)
		return stored.Manifest().GetLabels()
	}
	assert.Equal(t, keysOf(flux+" team"), kept(f))

	f.step("a change that has reached only the leader", func(f *fixture) {
		f.createWork("stored", keysOf("app team"), nil)
		f.reconfigure("namespaces: {install: [demo]}\nexclusions: {labels: [team], fixExisting: true}")
		assert.Equal(f, keysOf(flux), kept(f))
		assert.Contains(f, refusal(f, f.remove("demo")), "holds Karmada's control plane")
		f.awaitLabels("demo", managed("demo", "install"))
		f.awaitLog(leader, `msg="stored copies are clean" repaired=1`)
	})
	f.step("a replica that starts with an old file", func(f *fixture) {
		require.NoError(f, follower.Stop())
		require.NoError(f, follower.Start(f.Context()))
		assert.Equal(f, keysOf(flux), kept(f))
	})
	f.step("a config that another release has hashed differently still counts", func(f *fixture) {
		leader.Signal(syscall.SIGSTOP)
		defer leader.Signal(syscall.SIGCONT)
		published := f.registration().Mutating.Annotations[registration.ConfigAnnotation]
		published = strings.Replace(published, `"labels":["team"]`, `"labels":["tier"]`, 1)
		f.kubectl("", "annotate", "--overwrite", "mutatingwebhookconfiguration", "karmada-guard",
			registration.HashAnnotation+"=other", registration.ConfigAnnotation+"="+published)
		want, err := config.FromSettings(published)
		require.NoError(f, err)
		f.eventually(func(c *assert.CollectT) {
			exported, _ := follower.Metrics(f.Context())
			assert.Contains(c, exported, `config_info{hash="`+want.Hash+`"} 1`)
		})
	})
	f.step("the leader puts its own config back", func(f *fixture) {
		require.NoError(f, f.api.AwaitConfig(f.Context(), leader.ConfigFile))
		assert.Contains(f, f.registration().Mutating.Annotations[registration.ConfigAnnotation], `"labels":["team"]`)
	})

	require.NoError(t, leader.Stop())
	f.guard = follower
	f.reconfigure("exclusions: {presets: [helm]}")
}

func TestLosingTheAPIServerOrTheLease(t *testing.T) {
	f := newFixture(t)
	f.start("")
	healthy := func(g *harness.Guard) {
		for _, probe := range []string{"/healthz", "/readyz"} {
			assert.NoError(t, harness.Probe(t.Context(), "http://"+g.ProbeAddress+probe))
		}
	}

	require.NoError(t, f.api.Halt())
	f.awaitLog(f.guard, "no longer the leader")
	healthy(f.guard)
	latecomer := f.replica("")
	require.NoError(t, latecomer.Start(t.Context()), "a replica starts without the API server")
	healthy(latecomer)
	require.NoError(t, latecomer.Stop())
	require.NoError(t, f.api.Resume())
	f.reconfigure("namespaces: {install: [demo]}")

	f.kubectl("", "patch", "lease", "-n", "kube-system", "karmada-guard", "--type=merge", `-p={"spec":{"holderIdentity":"thief","leaseDurationSeconds":12}}`)
	f.eventually(func(c *assert.CollectT) { assert.Regexp(c, `(?s)(no longer the leader.*){2}`, f.guard.Output()) })
	healthy(f.guard)
	assert.Equal(t, managed("demo", "install"), f.create("demo", nil).Labels)
	f.reconfigure("")
}

func TestCertificateReload(t *testing.T) {
	f := newFixture(t)
	f.create(space, nil)
	leader, follower, proxy := f.behindProxy("")
	serial := func(t require.TestingT, g *harness.Guard) string {
		connection, err := tls.Dial("tcp", g.WebhookAddress, &tls.Config{InsecureSkipVerify: true})
		require.NoError(t, err)
		defer connection.Close()
		return connection.ConnectionState().PeerCertificates[0].SerialNumber.String()
	}
	// change makes a write on a new connection again and again, until the replica serves another certificate.
	change := func(f *fixture, g *harness.Guard, edit func() error) {
		old := serial(f, g)
		proxy.SetBackends(g.WebhookAddress)
		require.NoError(f, edit())
		f.eventually(func(c *assert.CollectT) {
			current := serial(c, g)
			proxy.Disconnect()
			_, err := f.tryWork(keys{instance: "shop"}, nil)
			assert.NoError(f, err)
			assert.NotEqual(c, old, current)
		})
	}
	newCA := func() *harness.CA {
		ca, err := harness.NewCA()
		require.NoError(t, err)
		return ca
	}

	f.step("a renewal", func(f *fixture) { change(f, leader, func() error { return leader.SetCertificate(leader.CA) }) })
	f.step("a new CA on the follower", func(f *fixture) { change(f, follower, func() error { return follower.SetCertificate(newCA()) }) })
	f.step("an issuer that gives no ca.crt", func(f *fixture) {
		files, err := newCA().Issue()
		require.NoError(f, err)
		delete(files, "ca.crt")
		change(f, leader, func() error { return harness.Project(leader.CertDir, files) })
	})
	f.step("a broken file keeps the last good certificate", func(f *fixture) {
		old := serial(f, leader)
		require.NoError(f, os.WriteFile(filepath.Join(leader.CertDir, "tls.crt"), nil, 0o600))
		f.awaitLog(leader, "cannot reload the certificate")
		assert.Equal(f, old, serial(f, leader))
	})
}

func TestATerminatingReplicaFollowsThePublishedConfig(t *testing.T) {
	f := newFixture(t)
	f.create("demo", nil)
	leader, follower, proxy := f.behindProxy("")
	require.NoError(t, follower.Stop())
	follower.Args = []string{leader.Args[0], "--shutdown-delay=5m"}
	require.NoError(t, follower.Start(t.Context()))
	follower.Signal(syscall.SIGTERM)
	f.awaitLog(follower, "shutting down")
	proxy.SetBackends(follower.WebhookAddress)
	proxy.Disconnect()

	f.reconfigure("namespaces: {install: [demo]}")
	assert.Contains(t, refusal(t, f.tryRemove("demo")), "holds Karmada's control plane")
}
