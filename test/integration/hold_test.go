package integration

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/karmada-guard/karmada-guard/pkg/karmada"
	"github.com/karmada-guard/karmada-guard/pkg/policy"
	"github.com/karmada-guard/karmada-guard/test/harness"
)

const toAnotherMember = `{"spec":{"clusters":[{"name":"member2"}]}}`

// awaitHeld returns once the API server uses a registration that names a held member, or one that names none.
func (f *fixture) awaitHeld(want bool) {
	f.Helper()
	f.eventually(func(c *assert.CollectT) {
		names, err := f.api.Kubectl(f.Context(), "", "get", "validatingwebhookconfiguration", "karmada-guard", "--output=jsonpath={.webhooks[*].name}")
		require.NoError(c, err)
		assert.Equal(c, want, strings.Contains(names, "held-bindings-known"))
	})
	require.NoError(f, f.api.SyncAdmission(f.Context()))
}

func TestHoldingAMember(t *testing.T) {
	f := newFixture(t)
	clusters := f.deliverWhole()
	f.place()
	clusters.Configure("member1", keys{"tier": "db"}, "dedicated", "cluster.karmada.io/not-ready")
	f.add(`{apiVersion: work.karmada.io/v1alpha1, kind: Work, metadata: {namespace: karmada-es-member1, name: karmada-impersonator-1,
  ownerReferences: [{apiVersion: cluster.karmada.io/v1alpha1, kind: Cluster, name: member1, uid: older}]}, spec: {}}`)
	f.start("protection: {members: Deny}")
	f.awaitMetrics("held_members 0")
	require.NoError(t, f.tryDelete(boundWork, likeKarmada), "a move, or an unregister, under a live Cluster")
	require.NoError(t, f.tryPatch(placedBinding, toAnotherMember))
	everyLoss := func() []error {
		return []error{
			f.tryRemove(space), f.tryDelete(boundWork, likeKarmada), f.tryDelete(namespacesWork, likeGarbageCollector),
			f.tryPatch(placedBinding, toAnotherMember),
		}
	}
	const restore = `kubectl patch clusters.cluster.karmada.io member1 --type=merge --patch ` +
		`'{"metadata":{"labels":{"tier":"db"}},"spec":{"taints":[{"key":"dedicated","effect":"NoSchedule"}]}}' &&` + "\n" +
		`kubectl patch resourcebindings.work.karmada.io --namespace shop db --type=merge --patch ` +
		`'{"status":{"schedulerObservingAffinityName":"near"}}' --subresource=status`

	f.step("a deleted Cluster holds the bindings, the space and every Work", func(f *fixture) {
		for _, accident := range []func(string){clusters.Terminate, clusters.Remove} {
			accident("member1")
			for _, err := range everyLoss() {
				assert.Regexp(f, "the member is held.*kubectl annotate namespace "+space, refusal(f, err))
			}
			f.awaitMetrics("held_members 1")
			f.awaitHeld(true)
		}
		assert.NoError(f, f.tryPatch(placedBinding, `{"spec":{"resource":{"resourceVersion":"2"}}}`), "an edit")
	})
	f.step("status gives the way back, though the Cluster is gone", func(f *fixture) {
		remedy := f.awaitAttention("held-member " + space + " member1").Attention[0].Remedy
		assert.Contains(f, remedy, `karmada-impersonator-1 --type=merge --patch '{"metadata":{"ownerReferences":null}}' &&`)
		assert.Contains(f, remedy, `karmadactl join member1 --cluster-kubeconfig "${MEMBER_KUBECONFIG:?}" --cluster-namespace karmada-cluster &&`+"\n"+restore)
		assert.Regexp(f, `held-space +ok.*\nheld-works +ok.*\nheld-bindings +ok`, f.cli("verify").out)
	})
	f.step("with the Cluster API down", func(f *fixture) {
		clusters.SetHealth(harness.Unavailable)
		defer clusters.SetHealth(harness.Healthy)
		for _, err := range everyLoss() {
			refusal(f, err)
		}
	})
	f.step("with the guard down, the space and the bindings are held", func(f *fixture) {
		require.NoError(f, f.guard.Stop())
		f.assertFailsClosed(f.tryRemove(space))
		f.assertFailsClosed(f.tryPatch(placedBinding, toAnotherMember))
		assert.NoError(f, f.tryDelete(boundWork, likeKarmada))
		require.NoError(f, f.guard.Start(f.Context()))
	})
	f.step("the hold outlasts the way back by a few minutes", func(f *fixture) {
		clusters.Add("member1", "karmada-cluster", "karmada-cluster")
		assert.Contains(f, refusal(f, f.tryDelete(boundWork, likeKarmada)), "has only just joined again")
		assert.Contains(f, refusal(f, f.tryPatch(placedBinding, toAnotherMember)), "has only just joined again")
		f.awaitMetrics("held_members 0")
		assert.Contains(f, f.awaitAttention("held-member " + space + " member1").Attention[0].Remedy, restore)

		clusters.Backdate("member1", karmada.NewClusterMinutes*time.Minute-2*time.Second)
		f.awaitHeld(false)
		assert.NotContains(f, f.get(space).Annotations, policy.HoldAnnotation)
		assert.NoError(f, f.tryPatch(placedBinding, toAnotherMember))
	})
	f.step("one unlock finishes the unjoin", func(f *fixture) {
		clusters.Terminate("member1")
		f.awaitHeld(true)
		f.runAsTold(refusal(f, f.tryDelete(boundWork, likeKarmada)))
		for _, err := range everyLoss() {
			assert.NoError(f, err)
		}
		f.awaitMetrics("held_members 0")
		f.awaitHeld(false)
	})
}

func TestAPullMemberIsHeldOnlyByAccident(t *testing.T) {
	f := newFixture(t)
	clusters := f.install()
	f.start("protection: {members: Deny}")

	f.step("register makes the space before the agent makes the Cluster", func(f *fixture) {
		f.create(space, system)
		f.awaitLabels(space, managed(space, "execution", karmada.SystemLabel, "true"))
		f.awaitAttention()
		assert.NoError(f, f.tryRemove(space), "what a failed register leaves")
		clusters.Add("member1", "", "")
		clusters.SetPull("member1")
		f.createWork("web", nil, nil)
		assert.NoError(f, f.tryDelete(boundWork, likeKarmada))
	})
	f.step("unregister deletes the Works before the Cluster", func(f *fixture) {
		require.NoError(f, f.api.Dynamic.Resource(harness.Works).Namespace(space).Delete(f.Context(), "web", likeKarmada))
		clusters.Terminate("member1")
		assert.NoError(f, f.tryRemove(space))
	})
	f.step("after an accident, its agent brings it back", func(f *fixture) {
		f.createWork("web", nil, nil)
		remedy := f.awaitAttention("held-member " + space + " member1").Attention[0].Remedy
		assert.Regexp(f, `(?s)get deployment/karmada-agent .*"finalizers":null.*rollout restart deployment/karmada-agent .*AGENT_NAMESPACE`, remedy)
		assert.NotContains(f, remedy, "karmadactl join")
	})
}
