package integration

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/karmada-guard/karmada-guard/pkg/karmada"
	"github.com/karmada-guard/karmada-guard/test/harness"
)

func TestAuditFindsTrackingByTheStockLabel(t *testing.T) {
	f := newFixture(t)
	f.deliverWhole()
	f.start("")
	f.add(policyOf("web", "", ""))
	apply := func(manager, name, annotations string) {
		f.add(bindingOf(name, claimed, "placement: {}, clusters: [{name: member1}]", "{}"))
		f.kubectl(fmt.Sprintf("{apiVersion: v1, kind: ConfigMap, metadata: {namespace: shop, name: %s, annotations: {%s}, "+
			"labels: {propagationpolicy.karmada.io/permanent-id: web, app.kubernetes.io/instance: shop}}}", name, annotations),
			"apply", "--field-manager", manager, "-f", "-")
	}
	awaitFindings := func(want ...string) {
		t.Helper()
		f.eventually(func(c *assert.CollectT) {
			_, findings := f.audit(f.guard.ConfigFile)
			assert.Equal(c, want, summarise(findings))
		})
	}

	apply("helm", "from-helm", "")
	apply("argocd-controller", "chart-under-annotation-tracking", trackingID+": shop")
	awaitFindings()
	apply("argocd-controller", "tracked-by-label", "")
	awaitFindings("tracking-label tracked-by-label")
	f.reconfigure("exclusions: {presets: [argocd, argocd-instance-label]}")
	awaitFindings()
}

func TestAuditReadsTheMembers(t *testing.T) {
	f := newFixture(t)
	clusters := f.deliverWhole()
	clusters.Add("down", "", "")
	f.create(karmada.ExecutionPrefix+"down", system)
	for _, member := range []string{"down", "member1"} {
		_, err := f.api.CreateWork(t.Context(), harness.NewWork(karmada.ExecutionPrefix+member, "settings", nil, nil))
		require.NoError(t, err)
	}
	clusters.SetMemberConfigMaps("member1",
		metav1.ObjectMeta{Namespace: "shop", Name: "clean"},
		metav1.ObjectMeta{Namespace: "shop", Name: "migrated", Annotations: keys{trackingID: "old:/ConfigMap:shop/migrated"}})
	f.start("")
	f.awaitLabels("demo", managed("demo", "install"))

	_, findings := f.audit(f.guard.ConfigFile)
	assert.NotContains(t, summarise(findings), "member-keys migrated member1", "it reads no member unless it is asked to")
	code, findings := f.audit(f.guard.ConfigFile, "--members")
	assert.Equal(t, 1, code)
	assert.Subset(t, summarise(findings), []string{"unknown  down", "member-keys migrated member1"})
	assert.NotContains(t, summarise(findings), "member-keys clean member1")

	clusters.LoseImpersonatorSecret("member1")
	_, findings = f.audit(f.guard.ConfigFile, "--members")
	assert.Contains(t, summarise(findings), "unknown  member1", "the proxy's 404 is not the member's")
}

func TestUnregisterLeavesARunningGuardAlone(t *testing.T) {
	f := newFixture(t)
	f.start("")
	before := f.registration()
	result := f.cli("unregister", "--wait=1s", "--skip-if-running")
	assert.Zero(t, result.code, result.errOut)
	assert.Contains(t, result.out, "is still running, so nothing was changed")
	assert.Equal(t, before, f.registration())

	// A killed replica holds the Lease for longer than the wait, but does not renew it.
	f.guard.Kill()
	result = f.cli("unregister", "--wait=1s", "--skip-if-running")
	assert.Zero(t, result.code, result.errOut)
	assert.Empty(t, f.kubectl("", "get", "validatingwebhookconfigurations,mutatingwebhookconfigurations", "--output=name"))
}
