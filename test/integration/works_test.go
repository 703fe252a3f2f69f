package integration

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/karmada-guard/karmada-guard/pkg/karmada"
	"github.com/karmada-guard/karmada-guard/pkg/policy"
	"github.com/karmada-guard/karmada-guard/test/harness"
)

var overwriting = keys{karmada.ConflictResolutionAnnotation: "overwrite"}

func TestATakeoverReplacesTheOldOwnersKeys(t *testing.T) {
	f := newFixture(t)
	f.create(space, nil)
	f.start("")

	work := f.createWork("taken", keys{"app": "shop"}, overwriting)
	assert.Equal(t, keys{"app": "shop", instance: ""}, work.Manifest().GetLabels())
	assert.Contains(t, work.Manifest().GetAnnotations(), trackingID)

	// Karmada may render it again before the member has it.
	work.Manifest().SetLabels(keys{"app": "edited"})
	work, err := f.api.UpdateWork(t.Context(), work)
	require.NoError(t, err)
	assert.Equal(t, keys{"app": "edited", instance: ""}, work.Manifest().GetLabels())

	f.kubectl("", "patch", "work", work.Name, "--namespace", space, "--subresource=status", "--type=merge",
		`--patch={"status":{"conditions":[{"type":"Applied","status":"True"}]}}`)
	f.eventually(func(c *assert.CollectT) {
		applied, err := f.api.GetWork(t.Context(), space, work.Name)
		require.NoError(c, err)
		assert.Empty(c, applied.Labels)
		assert.Equal(c, keys{"app": "edited"}, applied.Manifest().GetLabels())
		assert.Equal(c, overwriting, applied.Manifest().GetAnnotations())
	})

	f.guard.Kill()
	_, err = f.tryWork(nil, overwriting)
	assert.NoError(t, err, "a delivery must not wait for the guard")
}

func TestTheMoveOfAStrippedWorkWaitsForTheGuard(t *testing.T) {
	f := newFixture(t)
	f.deliverWhole()
	f.start("exclusions: {labels: [ci/*]}")
	work := harness.NewWork(space, "built", keys{"ci/run": "7"}, keys{"team": "shop"})
	work.Annotations = keys{karmada.BindingNamespaceAnnotation: "shop", karmada.BindingNameAnnotation: "built"}
	work, err := f.api.CreateWork(t.Context(), work)
	require.NoError(t, err)
	stripped := target{harness.Works, space, work.Name}
	assert.NoError(t, f.tryDelete(stripped, metav1.DeleteOptions{}))
	assert.Regexp(t, `stripped-work-deletion +ok`, f.cli("verify").out)

	f.guard.Kill()
	f.assertFailsClosed(f.tryDelete(stripped, metav1.DeleteOptions{}))
	assert.NoError(t, f.tryDelete(boundWork, metav1.DeleteOptions{}))

	// This is a rendering after the key has left the template.
	work.Manifest().SetAnnotations(keys{"team": "shop"})
	_, err = f.api.UpdateWork(t.Context(), work)
	require.NoError(t, err)
	assert.NoError(t, f.tryDelete(stripped, metav1.DeleteOptions{}))
}

func TestCopiesOfTheGuardsOwnObjects(t *testing.T) {
	const webhooks = "apiVersion: admissionregistration.k8s.io/v1, kind: ValidatingWebhookConfiguration"
	const handwritten = "\n---\n{apiVersion: work.karmada.io/v1alpha1, kind: Work, metadata: {namespace: " + space + ", name: by-hand}, " +
		"spec: {workload: {manifests: [{" + webhooks + ", metadata: {name: karmada-guard}}]}}}"
	f := newFixture(t)
	f.deliverWhole()
	f.add(handwritten, "\n---\n{apiVersion: work.karmada.io/v1alpha2, kind: ClusterResourceBinding, metadata: {name: by-policy, "+claimed+", "+
		"ownerReferences: [{"+webhooks+", name: karmada-guard, uid: one}]}, "+
		"spec: {resource: {"+webhooks+", name: karmada-guard}, placement: {}, clusters: [{name: member1}]}}")
	f.start("")
	f.awaitAttention("own-objects by-policy member1")
	_, findings := f.audit(f.guard.ConfigFile)
	require.Equal(t, []string{"own-objects by-hand member1", "own-objects by-policy member1"}, summarise(findings))
	f.paste(findings)
	f.awaitAttention()
	assert.Zero(t, f.cli("audit").code)

	_, err := f.api.Kubectl(t.Context(), handwritten, "create", "-f", "-")
	assert.ErrorContains(t, err, "is the guard's own")
	unselectable := f.kubectl("", "get", "--selector", karmada.ClaimedByLabel+"="+policy.OwnName, "--output=name",
		"mutatingwebhookconfigurations,validatingwebhookconfigurations,validatingadmissionpolicies,validatingadmissionpolicybindings")
	assert.Len(t, strings.Fields(unselectable), 4)
	f.guard.Kill()
	_, err = f.api.Kubectl(t.Context(), handwritten, "create", "-f", "-")
	f.assertFailsClosed(err)
}
