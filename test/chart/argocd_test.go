package chart

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

func TestVerifyIsAPostSyncHookOnRequest(t *testing.T) {
	const hook = "argocd.argoproj.io/hook"
	example := readFile(t, chart, "examples", "argocd.yaml")
	assert.Equal(t, "PostSync", only[corev1.Pod](t, render(t, example), "Pod").Annotations[hook])
	assert.NotContains(t, render(t, onKarmada), hook)
}

// runPostDeleteHook does what Argo CD does after it has deleted an Application, and returns what the Job has said.
func (r release) runPostDeleteHook(t *testing.T, condition string) string {
	const job = "job/karmada-guard-unregister"
	hook := objects[batchv1.Job](t, render(t, r.values, "--show-only=templates/uninstall.yaml"), "Job")[0]
	require.Equal(t, "post-delete", hook.Annotations["helm.sh/hook"])
	_, err := r.fleet.host.BatchV1().Jobs(namespace).Create(t.Context(), &hook, metav1.CreateOptions{})
	require.NoError(t, err)
	kubectl(t, r.fleet.host, "wait", job, "--namespace", namespace, "--for=condition="+condition, "--timeout=90s")
	kubectl(t, r.fleet.host, "delete", job, "--namespace", namespace, "--wait=false")
	return r.fleet.lastHook()
}

func TestTheExampleForArgoCD(t *testing.T) {
	f := startGuardedFleet(t)
	r := release{"karmada-guard", readFile(t, chart, "examples", "argocd.yaml") + "  timeoutSeconds: 5\n", f.controlPlane, f}
	r.install(t)

	t.Run("a bad config fails the hook that runs after a sync", func(t *testing.T) {
		f.helm(t, "{test: {timeoutSeconds: 1}, config: {exclusions: {labels: [team/.*]}}}", "upgrade", r.name, chart, "--reuse-values")
		_, err := helm(t, "", "test", r.name, "--kubeconfig", f.host.Kubeconfig)
		require.Error(t, err)
		assert.Contains(t, f.lastHook(), "looks like a regular expression")
		f.helm(t, "", "rollback", r.name)
	})
	t.Run("a deletion without a cascade leaves the guard in force", func(t *testing.T) {
		assert.Contains(t, r.runPostDeleteHook(t, "Complete"), "is still running, so nothing was changed")
		r.refusesDeletion(t, t)
	})
	t.Run("a missing kubeconfig Secret is a failure", func(t *testing.T) {
		kubectl(t, f.host, "delete", "secret", "karmada-kubeconfig", "--namespace", namespace)
		assert.Contains(t, r.runPostDeleteHook(t, "Failed"), "Put the kubeconfig Secret back")
	})
}
