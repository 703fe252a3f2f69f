//go:build e2e

package e2e

import (
	"fmt"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/karmada-guard/karmada-guard/pkg/inspect"
)

func pauseAndResume(f *fleet) {
	f.guarded(strict)
	m, a := f.first, f.deploy("paused", f.first)
	kept := f.record(a, m)
	f.afterwards(func(f *fleet) { f.cli("resume") })

	f.step("it shows a refused placement first", func(f *fleet) {
		f.setPlacement(a, `{"clusterAffinity":{"clusterNames":null,"labelSelector":{"matchLabels":{"e2e-tier":"none"}}}}`)
		f.eventually(func(c *assert.CollectT) {
			declined := f.cli("pause")
			assert.Equal(c, 1, declined.code)
			assert.Contains(c, declined.out, fmt.Sprintf(`Deployment "%s/web"`, a))
		})
		f.assertKept(m.apiServer, kept)
	})
	f.step("with the guard killed, that placement then goes through", func(f *fleet) {
		f.guard.Kill()
		f.must("", f.guard.Binary, "pause", "--yes")
		f.kubectl("delete", "namespace", m.space(), "--dry-run=server")
		// This makes the scheduler try again, without its back-off.
		f.setPlacement(a, `{"clusterAffinity":{"labelSelector":{"matchLabels":{"e2e-tier":"still-none"}}}}`)
		f.awaitGone(m.apiServer, a.deployment())
	})
	f.step("a new leader stays paused, and copies stay clean", func(f *fleet) {
		require.NoError(f, f.guard.Start(f.ctx))
		f.awaitLeader()
		f.setPlacement(a, fmt.Sprintf(`{"clusterAffinity":{"labelSelector":null,"clusterNames":[%q]}}`, m.name))
		f.uids(m.apiServer, a.contents()...)
		f.assertClean(f, m, a.all())
		f.throughout(3*time.Second, func() { f.kubectl("delete", "namespace", m.space(), "--dry-run=server") })
		assert.Equal(f, 1, f.cli("verify").code)
	})
	f.step("the remedy resumes it", func(f *fleet) {
		f.followRemedies("paused")
		f.refused("delete", "namespace", m.space())
	})
}

// movingAnAppOntoKarmada starts from an object that an older Application has applied straight to the member.
func movingAnAppOntoKarmada(f *fleet) {
	f.guarded("")
	m, a := f.first, f.deploy("migrated", f.both()...)
	moved := object{"v1", "ConfigMap", string(a), "moved"}
	manifest := func(application string) string {
		return fmt.Sprintf("---\n{apiVersion: v1, kind: ConfigMap, metadata: {namespace: %s, name: moved, annotations: {%s: %s}}}\n",
			a, trackingAnnotation, application)
	}
	f.must(manifest("old"), "kubectl", "apply", "-f", "-", "--kubeconfig", m.kubeconfig)
	kept := f.uids(m.apiServer, moved)
	f.apply(manifest("new") + fmt.Sprintf(`---
{apiVersion: policy.karmada.io/v1alpha1, kind: PropagationPolicy, metadata: {namespace: %s, name: moved}, spec: {conflictResolution: Overwrite,
  resourceSelectors: [{apiVersion: v1, kind: ConfigMap, name: moved}], placement: {clusterAffinity: {clusterNames: [%s]}}}}`, a, m.name))

	var found []inspect.Finding
	f.eventually(func(c *assert.CollectT) {
		found = f.auditFindings(c, "--members")
		require.Len(c, found, 1)
	})
	assert.Equal(f, "member-keys", found[0].Problem)
	assert.Equal(f, []string{m.name}, found[0].Members)
	assert.Empty(f, f.auditFindings(f), "the control plane shows nothing of it")

	f.Setenv("MEMBER_KUBECONFIG", m.kubeconfig)
	f.paste(found[0].Remedy)
	assert.Empty(f, f.auditFindings(f, "--members"))
	f.assertKept(m.apiServer, kept)
}
