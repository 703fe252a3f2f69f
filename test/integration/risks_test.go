package integration

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/karmada-guard/karmada-guard/pkg/policy"
)

func ago(age time.Duration) string { return time.Now().Add(-age).UTC().Format(time.RFC3339) }

// notApplied is the status of a binding whose copy on member1 has that failure.
func notApplied(failure string) string {
	return fmt.Sprintf("{conditions: [{type: FullyApplied, status: 'False', lastTransitionTime: %q}], "+
		"aggregatedStatus: [{clusterName: member1, appliedMessage: %q}]}", ago(time.Hour), failure)
}

func bindingEvent(binding, reason string, count int, last string) string {
	return fmt.Sprintf("\n---\n{apiVersion: v1, kind: Event, metadata: {namespace: shop, generateName: %s.}, reason: %s, message: bad override, "+
		"involvedObject: {apiVersion: work.karmada.io/v1alpha2, kind: ResourceBinding, namespace: shop, name: %[1]s}, "+
		"count: %[3]d, firstTimestamp: %q, lastTimestamp: %q}", binding, reason, count, ago(5*time.Minute), last)
}

func TestStatusFindsCopiesThatAreNotApplied(t *testing.T) {
	f := newFixture(t)
	f.deliverWhole()
	f.start("")
	const conflict = "resource already exists in the cluster and Karmada will not manage this resource"
	f.add(bindingOf("conflict", claimed, onMember, notApplied(conflict)),
		bindingOf("workload", claimed, onMember+", replicas: 1", notApplied("exceeded quota")),
		bindingOf("on-its-way", claimed, onMember, notApplied("")),
		bindingOf("before-its-namespace", claimed, onMember, notApplied(`namespaces "shop" not found`)),
		bindingOf("suspended", claimed, onMember+", suspension: {dispatchingOnClusters: {clusterNames: [member1]}}", notApplied(conflict)))
	for _, name := range []string{"override", "mended", "unlucky", "edited"} {
		f.add(bindingOf(name, claimed, onMember, "{}"))
	}
	f.add(bindingEvent("override", "SyncWorkFailed", 9, ago(0)),
		bindingEvent("mended", "SyncWorkFailed", 9, ago(0)), bindingEvent("mended", "SyncWorkSucceed", 1, ago(-time.Second)),
		bindingEvent("unlucky", "SyncWorkFailed", 1, ago(0)),
		bindingEvent("edited", "SyncWorkFailed", 9, ago(time.Minute)))

	found := f.awaitAttention("not-applied workload member1", "not-applied conflict member1", "not-applied override").Attention
	assert.Equal(t, `ConfigMap "workload" is not applied on member1; Karmada says: exceeded quota`, found[0].Detail)
	assert.Regexp(t, "^the member has its own object of that name", found[1].Remedy)
	assert.Equal(t, `Karmada cannot make the copies of ConfigMap "override", so a member has an old one or none; Karmada says: bad override`, found[2].Detail)
	f.awaitMetrics(`bindings_at_risk{reason="not-applied"} 4`)
}

func TestAnEvictionComesFirstAndIsNeverGrouped(t *testing.T) {
	f := newFixture(t)
	f.deliverWhole()
	f.start("")
	began := time.Now().Add(-time.Minute).UTC()
	eviction := func(name, metadata, task string) string {
		return bindingOf(name, metadata, fmt.Sprintf("placement: {}, gracefulEvictionTasks: [{fromCluster: member1, creationTimestamp: %q, %s}]",
			began.Format(time.RFC3339), task), lost)
	}
	for i := range 6 {
		f.add(bindingOf(fmt.Sprint("config-", i), claimed, "placement: {}", lost))
	}
	f.add(bindingOf("web-server", claimed, "placement: {}, replicas: 1", lost),
		eviction("a-later", claimed, ""), eviction("b-sooner", claimed, "gracePeriodSeconds: 300"),
		eviction("direct", claimed, "purgeMode: Directly"),
		policyOf("open", policy.UnlockAnnotation+": open", ""), eviction("meant", strings.ReplaceAll(claimed, "web", "open"), ""))
	f.unlock("demo", "demo")

	f.awaitMetrics(`bindings_at_risk{reason="eviction-pending"} 2`, `bindings_at_risk{reason="runs-nowhere"} 8`)
	table := f.cli("status").out
	assert.Regexp(t, `\n\n! eviction-pending: ResourceBinding shop/b-sooner: .* is deleted there in [34]m\d+s, at `+
		began.Add(5*time.Minute).Format(time.RFC3339)+`; .*\n.*\n`+
		`! eviction-pending: ResourceBinding shop/a-later: .* at `+began.Add(10*time.Minute).Format(time.RFC3339)+` \(if Karmada's .*\n.*\n`+
		`! runs-nowhere: ResourceBinding shop/web-server: .* \(and 7 more; see -o wide\)\n.*\n`+
		`! unlocked: `, table)

	remedy := parseFindings(t, f.cli("status", "--output=json"))[0].Remedy
	f.kubectl("", "patch", "resourcebinding", "b-sooner", "--namespace=shop", "--type=merge", `--patch={"spec":{"clusters":[{"name":"member2"}]}}`)
	assert.Contains(t, f.shell(t.TempDir(), commandsIn(remedy)[0]+" || echo refused"), "refused", "it has found a member since")
}

func TestStatusOfOneNamespace(t *testing.T) {
	f := newFixture(t)
	f.deliverWhole()
	f.start("protection: {objects: [{resources: ['*'], namespaces: [shop, other]}, {resources: [secrets], namespaces: [other]}]}")
	f.create("other", nil)
	elsewhere := strings.Replace(bindingOf("theirs", claimed, "placement: {}", lost), "shop", "other", 1)
	f.add(bindingOf("ours", claimed, "placement: {}", lost), elsewhere)
	f.kubectl("", "create", "configmap", "settings", "--namespace=shop")
	_, tenant, err := f.api.User("tenant")
	require.NoError(t, err)

	f.step("without the right to list bindings, it does not say that all is well", func(f *fixture) {
		result := f.cli("status", "-n", "shop", "--kubeconfig", tenant)
		assert.Equal(f, 2, result.code)
		assert.Contains(f, result.out, "! unknown: the bindings were not checked: ")
		assert.Contains(f, f.cli("status", "--kubeconfig", tenant).errOut, "With rights in one namespace only, give --namespace")
	})
	f.step("a tenant", func(f *fixture) {
		f.kubectl("", "create", "role", "viewer", "--namespace=shop", "--verb=list", "--resource=resourcebindings,propagationpolicies,events")
		f.kubectl("", "create", "rolebinding", "viewer", "--namespace=shop", "--role=viewer", "--user=tenant")
		f.eventually(func(c *assert.CollectT) {
			result := f.cli("status", "-n", "shop", "--kubeconfig", tenant)
			assert.Equal(c, 1, result.code)
			assert.Regexp(c, `^Guard: +not checked\nNamespace: +shop\n\n! runs-nowhere: ResourceBinding shop/ours: .*\n.*\n`+
				`Not checked: whether the guard is running .*; all that depends on the config .*; the members, and all else outside this namespace .*\n$`, result.out)
		})
	})
	f.step("an administrator", func(f *fixture) {
		result := f.cli("status", "-n", "shop")
		assert.Regexp(f, `^Guard: +alive`, result.out)
		assert.Regexp(f, `\nprotection.objects\[0\] +\* in shop, other +3 objects: 1 ConfigMap, 1 Role, 1 RoleBinding\n\n`, result.out)
		assert.Equal(f, "1 thing to attend to.\n", result.errOut)
		assert.Contains(f, f.cli("status", "-n", "shpo").errOut, `namespaces "shpo" not found`)
	})
}

func TestAGuardThatHasJustRestartedIsAlive(t *testing.T) {
	f := newFixture(t)
	f.deliverWhole()
	f.start("")
	f.awaitAttention()
	f.guard.Kill()
	f.awaitAttention("not-alive")
	require.NoError(t, f.guard.Start(t.Context()))
	assert.Regexp(t, "^Guard: +alive", f.cli("status").out)
}
