//go:build upgrade

package integration

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/karmada-guard/karmada-guard/test/harness"
)

// awaitNoWrites returns once the webhook configurations and the override policies have stopped changing.
func (f *fixture) awaitNoWrites() {
	f.Helper()
	// This is longer than any of the guard's loops sleeps.
	const quiet = 5 * time.Second
	var last string
	var changed time.Time
	require.NoError(f, harness.Await(f.Context(), harness.Patience, func() error {
		time.Sleep(time.Second)
		versions := f.kubectl("", "get",
			"mutatingwebhookconfigurations,validatingwebhookconfigurations,clusteroverridepolicies",
			"--output=jsonpath={range .items[*]}{.kind}/{.metadata.name}@{.metadata.resourceVersion} {end}")
		if versions != last {
			last, changed = versions, time.Now()
		}
		if time.Since(changed) < quiet {
			return fmt.Errorf("something keeps writing one of these: %s", strings.TrimSpace(versions))
		}
		return nil
	}))
}

// TestReleasesSideBySide goes through the states of a rolling upgrade, and of its rollback.
func TestReleasesSideBySide(t *testing.T) {
	forEachRelease(t, func(t *testing.T, r release, binary string) { runBeside(newFixture(t), r, binary) })
}

func runBeside(f *fixture, r release, binary string) {
	clusters := f.releaseFleet()
	old, built := f.replica(r.settingsToRecord()), f.replica(r.settingsToRecord())
	proxy, err := harness.StartProxy(old.WebhookAddress)
	require.NoError(f, err)
	f.Cleanup(proxy.Close)
	old.Binary, old.Args = binary, []string{"--url=https://" + proxy.Address()}
	built.Args = old.Args
	require.NoError(f, built.SetCertificate(old.CA))

	require.NoError(f, old.Start(f.Context()))
	f.awaitLeading(old, r.hasOverridePolicy())
	if r.holdsMembers() {
		f.deleteClusters(r, clusters)
	}
	records := func(f *fixture) []string {
		return []string{f.get(space).Annotations[heldClusterKey], f.get(edgeSpace).Annotations[heldClusterKey]}
	}
	recorded := records(f)

	route := func(to *harness.Guard) {
		proxy.SetBackends(to.WebhookAddress)
		proxy.Disconnect()
	}
	assertProtected := func(f *fixture) {
		// The first call may meet a connection that route has closed.
		f.eventually(func(c *assert.CollectT) {
			assert.Contains(c, refusal(c, f.tryRemove("platform")), "allow-deletion=platform")
			if r.holdsMembers() {
				f.assertHeld(c)
			}
		})
	}
	// lead begins with the leader running, and starts the follower anew.
	lead := func(f *fixture, leader, follower *harness.Guard) {
		route(leader)
		if follower.Process != nil {
			require.NoError(f, follower.Stop())
		}
		assertProtected(f)
		f.awaitLeading(leader, leader == built || r.hasOverridePolicy())
		require.NoError(f, follower.Start(f.Context()))
		f.awaitNoWrites()
		for _, g := range []*harness.Guard{follower, leader} {
			route(g)
			assertProtected(f)
		}
		assert.NotContains(f, follower.Output(), "became the leader")
		if r.recordsHolds() {
			assert.Equal(f, recorded, records(f))
		}
	}

	// These are no subtests, since a phase means nothing once the one before it has failed.
	f.Log("the release leads")
	lead(f, old, built)
	f.Log("the built guard leads")
	lead(f, built, old)
	if r.holdsMembers() {
		assertWayBack(f, f.releaseStatus())
	}
	f.Log("the release leads again")
	lead(f, old, built)
}
