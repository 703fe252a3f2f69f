//go:build e2e

package e2e

import (
	"fmt"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/types"

	"github.com/karmada-guard/karmada-guard/pkg/inspect"
	"github.com/karmada-guard/karmada-guard/pkg/karmada"
	"github.com/karmada-guard/karmada-guard/pkg/policy"
)

func pauseAndResume(f *fleet) {
	f.guarded(strict)
	m, a := f.first, f.deploy("paused", f.first)
	kept := f.record(a, m)
	f.afterwards(func(f *fleet) { f.cli("resume") })

	f.step("it shows a kept placement first", func(f *fleet) {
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
		// This makes the scheduler look at it again.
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

// movingAnAppOntoKarmada starts from objects that an older Application has applied straight to the member.
func movingAnAppOntoKarmada(f *fleet) {
	f.guarded("")
	m, a := f.first, f.deploy("migrated", f.both()...)
	// deliver returns the member's own object, and its UID.
	deliver := func(f *fleet, name, conflictResolution string) (object, map[object]types.UID) {
		manifest := func(application string) string {
			return fmt.Sprintf("---\n{apiVersion: v1, kind: ConfigMap, data: {by: %[1]s}, metadata: {namespace: %s, name: %s, "+
				"labels: {team: shop, %s: %[1]s}, annotations: {%[5]s: %[1]s}}}\n", application, a, name, instanceLabel, trackingAnnotation)
		}
		moved := object{"v1", "ConfigMap", string(a), name}
		f.must(manifest("old"), "kubectl", "create", "-f", "-", "--kubeconfig", m.kubeconfig)
		kept := f.uids(m.apiServer, moved)
		f.apply(manifest("new") + fmt.Sprintf(`---
{apiVersion: policy.karmada.io/v1alpha1, kind: PropagationPolicy, metadata: {namespace: %s, name: %s}, spec: {conflictResolution: %s,
  resourceSelectors: [{apiVersion: v1, kind: ConfigMap, name: %[2]s}], placement: {clusterAffinity: {clusterNames: [%[4]s]}}}}`,
			a, name, conflictResolution, m.name))
		return moved, kept
	}
	losesOldKeys := func(f *fleet, moved object, kept map[object]types.UID) {
		f.eventually(func(c *assert.CollectT) {
			assert.Equal(c, "true", f.live(c, m.apiServer, moved).Labels[karmada.CopyLabel])
			f.assertClean(c, m, []object{moved})
		})
		f.assertKept(m.apiServer, kept)
		assert.NotContains(f, f.live(f, m.apiServer, moved).Annotations, policy.StrippedAnnotation)
		assert.Empty(f, f.auditFindings(f, "--members"))
	}

	f.step("the takeover removes the old keys", func(f *fleet) {
		moved, kept := deliver(f, "moved", "Overwrite")
		losesOldKeys(f, moved, kept)
	})
	f.step("also when it follows a conflict", func(f *fleet) {
		moved, kept := deliver(f, "conflicting", "Abort")
		f.awaitEvent("Karmada will not manage this resource", "--field-selector=involvedObject.namespace="+m.space())
		f.kubectl("patch", "propagationpolicy", moved.name, "--namespace", string(a), "--type=merge", `--patch={"spec":{"conflictResolution":"Overwrite"}}`)
		losesOldKeys(f, moved, kept)
	})
	f.step("audit finds those of a takeover during an outage", func(f *fleet) {
		f.guard.Kill()
		moved, kept := deliver(f, "unguarded", "Overwrite")
		var found []inspect.Finding
		f.eventually(func(c *assert.CollectT) {
			found = f.auditFindings(c, "--members")
			require.Len(c, found, 1)
		})
		assert.Equal(f, "member-keys", found[0].Problem)
		assert.Equal(f, []string{m.name}, found[0].Members)
		f.Setenv("MEMBER_KUBECONFIG", m.kubeconfig)
		f.paste(found[0].Remedy)
		losesOldKeys(f, moved, kept)
	})
}

func ownObjects(f *fleet) {
	const name = ownPrefix + "all-webhooks"
	webhooks := object{"admissionregistration.k8s.io/v1", "ValidatingWebhookConfiguration", "", "karmada-guard"}
	admissionPolicy := object{webhooks.apiVersion, "ValidatingAdmissionPolicy", "", webhooks.name}
	f.guarded("")
	f.afterwards(func(f *fleet) { f.kubectl("delete", "clusterpropagationpolicy", name) })
	f.apply(fmt.Sprintf(`{apiVersion: policy.karmada.io/v1alpha1, kind: ClusterPropagationPolicy, metadata: {name: %s}, spec: {
  resourceSelectors: [{apiVersion: %s, kind: %s, name: karmada-guard}, {apiVersion: %[2]s, kind: %[4]s}], placement: {clusterAffinity: {clusterNames: [%s]}}}}`,
		name, webhooks.apiVersion, webhooks.kind, admissionPolicy.kind, f.second.name))
	f.step("no policy selects them", func(f *fleet) {
		f.throughout(8*time.Second, func() {
			assert.Nil(f, f.find(f, f.second.apiServer, webhooks))
			assert.Nil(f, f.find(f, f.second.apiServer, admissionPolicy))
		})
		f.awaitStatus()
	})
	f.step("a copy from before is reported, and its remedy deletes it", func(f *fleet) {
		// Earlier releases had neither the rule nor the label.
		require.NoError(f, f.guard.Stop())
		f.must("", f.guard.Binary, "pause", "--yes")
		f.kubectl("label", webhooks.kind, webhooks.name, karmada.ClaimedByLabel+"-")
		f.uids(f.second.apiServer, webhooks)
		f.cli("resume")
		f.guardWith("")
		f.followRemedies("own-objects")
		f.awaitGone(f.second.apiServer, webhooks)
		assert.Empty(f, f.auditFindings(f))
	})
}
