package integration

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestHoldingAMember(t *testing.T) {
	f := newFixture(t)
	clusters := f.deliver()
	f.start("protection: {members: Deny}")
	f.awaitMetrics("held_members 0")
	require.NoError(t, f.tryDelete(boundWork, likeKarmada), "a move, or an unregister, under a live Cluster")

	f.step("a deleted Cluster holds the space and every Work", func(f *fixture) {
		for _, accident := range []func(string){clusters.Terminate, clusters.Remove} {
			accident("member1")
			for _, err := range []error{f.tryRemove(space), f.tryDelete(boundWork, likeKarmada), f.tryDelete(namespacesWork, likeGarbageCollector)} {
				assert.Regexp(f, "frozen on all members.*karmadactl join member1.*kubectl annotate namespace "+space, refusal(f, err))
			}
			f.awaitMetrics("held_members 1")
		}
	})
	f.step("audit and verify show it", func(f *fixture) {
		result := f.cli("audit", "--config", f.guard.ConfigFile)
		assert.Equal(f, 1, result.code)
		assert.Regexp(f, "held-member .*frozen on all members.*guard is down.*karmadactl join member1", result.out)
		assert.Regexp(f, `held-space +ok.*\nheld-works +ok`, f.cli("verify", "--config", f.guard.ConfigFile).out)
	})
	f.step("the hold outlasts the way back by a few minutes", func(f *fixture) {
		f.eventually(func(c *assert.CollectT) {
			assert.Greater(c, time.Since(f.get(space).CreationTimestamp.Time), time.Second)
		})
		clusters.Add("member1", "karmada-cluster", "karmada-cluster")
		assert.Contains(f, refusal(f, f.tryDelete(boundWork, likeKarmada)), "has only just joined again")
		f.awaitMetrics("held_members 0")
		clusters.Backdate("member1", time.Hour)
		assert.NoError(f, f.tryDelete(boundWork, likeKarmada))
	})
	clusters.Terminate("member1")
	f.step("with the guard down, the space is held and the Works are not", func(f *fixture) {
		f.reconfigure("protection: {members: Deny}\nnamespaces: {deletion: Warn}")
		require.NoError(f, f.guard.Stop())
		f.assertFailsClosed(f.tryRemove(space))
		assert.NoError(f, f.tryDelete(boundWork, likeKarmada))
		require.NoError(f, f.guard.Start(f.Context()))
	})
	f.step("one unlock finishes the unjoin", func(f *fixture) {
		f.runAsTold(refusal(f, f.tryDelete(boundWork, likeKarmada)))
		assert.NoError(f, f.tryDelete(boundWork, likeKarmada))
		assert.NoError(f, f.remove(space))
		assert.NoError(f, f.tryDeleteAllWorks())
		f.awaitMetrics("held_members 0")
	})
}
