package integration

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/karmada-guard/karmada-guard/test/harness"
)

func (f *fixture) awaitPaused() {
	f.Helper()
	f.eventually(func(c *assert.CollectT) { assert.NoError(c, f.tryRemove("demo")) })
	stored := f.registration()
	assert.Empty(f, stored.Mutating.Webhooks)
	assert.Empty(f, stored.Validating.Webhooks)
}

func (f *fixture) awaitInForce() {
	f.Helper()
	f.eventually(func(c *assert.CollectT) { refusal(c, f.tryRemove("demo")) })
}

func TestPauseCountsWhatItCannotList(t *testing.T) {
	f := newFixture(t)
	f.deliverWhole()
	f.start("namespaces: {protect: [team-*]}")
	for i := range 23 {
		name := fmt.Sprint("team-", i)
		f.create(name, nil)
		for range 5 {
			refusal(t, f.remove(name))
		}
	}
	f.eventually(func(c *assert.CollectT) {
		preview := f.cli("pause").out
		assert.Equal(c, 20, strings.Count(preview, "keeps trying to delete it"))
		assert.Contains(c, preview, "at least 3 more objects are being retried")
	})
}

func TestPause(t *testing.T) {
	f := newFixture(t)
	f.deliverWhole()
	f.place()
	assert.Contains(t, f.cli("pause", "--yes").errOut, "no guard is registered here")
	f.start("")
	f.awaitLabels("demo", managed("demo", "install"))
	f.awaitAttention()

	f.step("it shows what would go through, and asks", func(f *fixture) {
		for range 5 {
			refusal(f, f.remove("demo"))
		}
		f.schedule(noMember)
		f.awaitAttention("refused-placement db member1", "repeated-refusals demo")
		declined := f.cli("pause")
		assert.Equal(f, 1, declined.code)
		assert.Regexp(f, `(?s)these go through:\n! Namespace demo: .*keeps trying to delete it.*next looks at them: ConfigMap "db"`, declined.out)
		refusal(f, f.tryRemove("demo"))
		f.schedule(fitsAgain)
		f.kubectl("", "delete", "events", "--namespace=kube-system", "--field-selector=reason=RepeatedRefusals")
	})
	f.step("it shows everywhere", func(f *fixture) {
		require.Zero(f, f.cli("pause", "--yes").code)
		f.awaitPaused()
		f.awaitMetrics("paused 1")
		assert.Contains(f, f.awaitAttention("paused").Attention[0].Remedy, "karmada-guard resume")
		verified := f.cli("verify")
		assert.Equal(f, 1, verified.code)
		assert.Contains(f, verified.errOut, "paused")
		assert.Equal(f, outcome{out: "The guard is paused already.\n"}, f.cli("pause"))
	})
	f.step("it outlasts a config change and a new leader", func(f *fixture) {
		before := f.registration().Mutating.Annotations
		require.NoError(f, f.guard.SetConfig("namespaces: {protect: [shop]}"))
		f.eventually(func(c *assert.CollectT) { assert.NotEqual(c, before, f.registration().Mutating.Annotations) })
		require.NoError(f, f.guard.Stop())
		require.NoError(f, f.guard.Start(f.Context()))
		f.awaitMetrics("leader 1", "paused 1")
		f.assertSettled()
		f.awaitPaused()
	})
	f.step("resume puts the new config in force", func(f *fixture) {
		resumed := f.cli("resume")
		assert.Zero(f, resumed.code, resumed.errOut)
		f.awaitInForce()
		refusal(f, f.tryRemove("shop"))
		f.awaitMetrics("paused 0")
	})
	f.step("the docs' commands do the same", func(f *fixture) {
		f.shell(f.TempDir(), scriptUnder(f.T, "guides/incident.md", "### Pause with kubectl alone"))
		f.awaitPaused()
		f.awaitMetrics("paused 1")
		f.shell(f.TempDir(), scriptUnder(f.T, "guides/incident.md", "### Resume with kubectl alone"))
		f.awaitInForce()
	})
	f.step("it needs no running guard", func(f *fixture) {
		f.guard.Kill()
		f.assertFailsClosed(f.tryRemove("demo"))
		require.Zero(f, f.cli("pause", "--yes").code)
		f.awaitPaused()
		resumed := f.cli("resume", "--wait=1s")
		assert.Equal(f, 1, resumed.code)
		assert.Contains(f, resumed.errOut, "The pause has ended, but")
		require.NoError(f, f.guard.Start(f.Context()))
		require.NoError(f, harness.Await(f.Context(), 2*harness.Patience, func() error { return f.api.AwaitConfig(f.Context(), f.guard.ConfigFile) }))
		f.awaitInForce()
	})
}
