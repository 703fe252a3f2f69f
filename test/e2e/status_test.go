//go:build e2e

package e2e

import (
	"context"
	"encoding/json"
	"slices"
	"sync"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/util/wait"

	"github.com/karmada-guard/karmada-guard/pkg/inspect"
	"github.com/karmada-guard/karmada-guard/pkg/karmada"
)

// awaitStatus returns the findings once status has just these problems, and none that is too recent to tell.
func (f *fleet) awaitStatus(problems ...string) []inspect.Finding {
	f.Helper()
	var report struct{ Attention []inspect.Finding }
	f.eventually(func(c *assert.CollectT) {
		result := f.cli("status", "--output=json")
		report.Attention = nil
		require.NoError(c, json.Unmarshal([]byte(result.out), &report), result.errOut)
		var found []string
		for _, finding := range report.Attention {
			found = append(found, finding.Problem)
		}
		assert.Equal(c, problems, slices.Compact(found), result.out)
		assert.NotContains(c, result.out, "run status again")
		assert.Equal(c, min(len(problems), 1), result.code)
	})
	return report.Attention
}

func (f *fleet) statusFindings(t require.TestingT) []inspect.Finding {
	var report struct{ Attention []inspect.Finding }
	result := f.cli("status", "--output=json")
	require.NoError(t, json.Unmarshal([]byte(result.out), &report), result.errOut)
	return report.Attention
}

// followRemedies pastes each remedy for the problem, after which status must be clean.
func (f *fleet) followRemedies(problem string) {
	f.Helper()
	for _, finding := range f.awaitStatus(problem) {
		f.paste(finding.Remedy)
	}
	f.awaitStatus()
}

func statusOfADamagedFleet(f *fleet) {
	const (
		lateInstall = ownPrefix + "late-install"
		// With the defaults, two of these losses could not happen.
		warnings = "protection: {placement: Warn}\nexclusions: {conflicts: Warn}"
	)
	f.guarded("exclusions: {presets: []}")
	m, a := f.first, f.deploy("reported", f.first)
	kept := f.record(a, m)

	f.step("Namespace copies hold Argo CD's key", func(f *fleet) {
		// With the override policies, Karmada would clean them by itself.
		f.guardWith("exclusions: {overridePolicy: false, fixExisting: false}")
		assert.Contains(f, f.live(f, m.apiServer, a.namespace()).Labels, instanceLabel)
		f.followRemedies("excluded-keys")
		f.eventually(func(c *assert.CollectT) { f.assertClean(c, m, a.all()) })
	})
	f.step("the install namespace is propagated", func(f *fleet) {
		f.ensureNamespace(lateInstall)
		copied := f.uids(m.apiServer, namespace(lateInstall))
		f.guardWith("namespaces: {install: [" + lateInstall + "], protect: [" + string(a) + "]}\n" + warnings)
		f.followRemedies("propagated-namespace")
		f.assertKept(m.apiServer, copied)
	})
	f.step("a team's override policy contests a key", func(f *fleet) {
		f.override(a, m, harmfulOverrides[0])
		found := f.awaitStatus("contested-key")[0]
		f.kubectl("patch", found.Kind, found.Name, "--namespace", found.Namespace, "--type=json",
			`--patch=[{"op":"replace","path":"/spec/resourceSelectors/0/labelSelector/matchLabels","value":{"team":"shop"}}]`)
		f.awaitStatus()
	})
	f.step("a refused deletion is retried", func(f *fleet) {
		f.refused("delete", "namespace", string(a))
		for range 40 {
			require.Error(f, f.karmada.Delete(f.ctx, f.live(f, f.karmada, a.namespace())))
		}
		f.eventually(func(c *assert.CollectT) { assert.Contains(c, f.cli("status").out, "refused that 41 times") })
		f.followRemedies("repeated-refusals")
	})
	f.step("a restore has lost the owners", func(f *fleet) {
		restored := [][]string{{"secret", m.name, "--namespace", m.clusterNamespace}, {"work", f.workOf(m, a.namespace()), "--namespace", m.space()}}
		for _, o := range restored {
			f.kubectl(slices.Concat([]string{"patch", "--type=merge", `--patch={"metadata":{"ownerReferences":null}}`}, o)...)
		}
		f.eventually(func(c *assert.CollectT) { assert.Len(c, f.audit(c)["missing-owner"], 2) })
		f.followRemedies("missing-owner")
		for _, o := range restored {
			f.refused(append([]string{"delete"}, o...)...)
		}
		f.assertKept(m.apiServer, kept)
	})
	f.step("a workload runs on no member", func(f *fleet) {
		f.place(a, &member{name: "e2e-frist"})
		f.awaitGone(m.apiServer, a.deployment())
		assert.Contains(f, f.awaitStatus("runs-nowhere")[0].Remedy, `PropagationPolicy "`+string(a)+`/web"`)
		f.place(a, m)
		f.awaitStatus()
		f.uids(m.apiServer, a.contents()...)
	})
	f.step("a binding is deleted", func(f *fleet) {
		f.force("delete", "resourcebinding", "web-service", "--namespace", string(a))
		f.awaitGone(m.apiServer, a.service())
		var found []inspect.Finding
		f.eventually(func(c *assert.CollectT) {
			found = f.auditFindings(c)
			require.Len(c, found, 1)
		})
		assert.Equal(f, "missing-binding", found[0].Problem)
		f.paste(found[0].Remedy)
		f.uids(m.apiServer, a.service())
		assert.Empty(f, f.auditFindings(f))
	})
	f.step("a policy is deleted", func(f *fleet) {
		f.kubectl("delete", "propagationpolicy", "web", "--namespace", string(a))
		f.eventually(func(c *assert.CollectT) {
			result := f.cli("status")
			assert.Zero(c, result.code)
			assert.Regexp(c, `note: missing-policy: .*Deployment "`+string(a)+`/web", Service`, result.errOut)
		})
	})
	// This config lets the namespace be deleted.
	f.guardWith("")
}

// assertStatusStaysClean runs status every second, until it is stopped.
func (f *fleet) assertStatusStaysClean() (stop func()) {
	ctx, cancel := context.WithCancel(f.ctx)
	var watching sync.WaitGroup
	watching.Go(func() {
		runs := 0
		wait.NonSlidingUntilWithContext(ctx, func(context.Context) {
			result := f.cli("status")
			runs++
			assert.Zero(f, result.code, result.out+result.errOut)
		}, time.Second)
		f.Logf("status ran %d times", runs)
	})
	return func() {
		cancel()
		watching.Wait()
	}
}

func statusThroughOrdinaryWork(f *fleet) {
	f.guarded("")
	f.unjoin(f.second)
	// A namespace that someone made by hand is labelled only after the join, and loses its role after the unjoin.
	second := &member{apiServer: f.second.apiServer, name: f.second.name, clusterNamespace: ownPrefix + "by-hand"}
	f.apply("{apiVersion: v1, kind: Namespace, metadata: {name: " + second.clusterNamespace + ", labels: {" + karmada.SkipLabel + ": 'true'}}}")
	f.afterwards(func(f *fleet) { f.unjoin(second) })
	f.awaitStatus()

	defer f.assertStatusStaysClean()()
	f.join(second)
	a := f.deploy("watched", f.first)
	f.rollOut(a, f.first)
	for _, replicas := range []int32{0, 2} {
		f.scale(a, replicas, f.first)
	}
	f.move(a, f.first, second)
	f.move(a, second, f.first)
	f.unjoin(second)
	f.awaitStatus()
}

func clusterAPIOutage(f *fleet) {
	f.guarded("")
	a := f.deploy("outage", f.first)
	f.awaitStatus()
	f.step("while it is down", func(f *fleet) {
		f.ask("stop-cluster-api")
		f.afterwards(func(f *fleet) { f.ask("start-cluster-api") })
		f.awaitStatus("cluster-api-unavailable", "unknown")
		verified := f.cli("verify")
		assert.Equal(f, 2, verified.code, verified.errOut)
		assert.Regexp(f, `work-deletion +unknown`, verified.out)
		// That is why status does not say that Karmada has stopped.
		f.rollOut(a, f.first)
	})
	f.awaitStatus()
}
