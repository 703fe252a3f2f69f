// Package integration tests the built binary through a real kube-apiserver, as
// system:masters. Each test has a server of its own.
package integration

import (
	"bytes"
	"fmt"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/karmada-guard/karmada-guard/pkg/karmada"
	"github.com/karmada-guard/karmada-guard/pkg/policy"
	"github.com/karmada-guard/karmada-guard/test/harness"
)

const (
	instance   = "argocd.argoproj.io/instance"
	trackingID = "argocd.argoproj.io/tracking-id"
	// space holds the tests' Works.
	space = "karmada-es-member1"
	// leavingStoredKeys is for a test of what the commands find in the Works that were there before the guard.
	leavingStoredKeys = "exclusions: {fixExisting: false}"
)

var dryRun = []string{metav1.DryRunAll}

type keys = map[string]string

// fixture wraps the harness, and ends the test at any error that was not asked for.
type fixture struct {
	*testing.T
	api *harness.APIServer
	// guard is the replica that start made.
	guard *harness.Guard
}

func newFixture(t *testing.T, apiServerFlags ...string) *fixture {
	t.Parallel()
	api, err := harness.StartAPIServer(apiServerFlags...)
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, api.Stop()) })
	return &fixture{T: t, api: api}
}

func (f *fixture) step(name string, body func(f *fixture)) {
	f.Run(name, func(t *testing.T) {
		f.api.Warnings.Take()
		body(&fixture{T: t, api: f.api, guard: f.guard})
	})
}

// replica prepares a guard, to be started by the caller.
func (f *fixture) replica(config string) *harness.Guard {
	g, err := f.api.NewGuard(config)
	require.NoError(f, err)
	f.Cleanup(func() {
		if g.Process == nil {
			return
		}
		g.Kill()
		assert.NotContains(f, g.Output(), "DATA RACE")
		if f.Failed() {
			f.Logf("log of the guard:\n%s", g.Output())
		}
	})
	return g
}

func (f *fixture) start(config string) { f.launch(f.replica(config)) }

// launch runs the replica with no more rights than 'print rbac' gives it.
func (f *fixture) launch(g *harness.Guard) {
	f.guard = g
	require.NoError(f, f.api.Grant(f.Context(), g))
	require.NoError(f, g.Start(f.Context()))
	require.NoError(f, f.api.AwaitConfig(f.Context(), g.ConfigFile))
}

func (f *fixture) reconfigure(config string) {
	require.NoError(f, f.guard.SetConfig(config))
	require.NoError(f, f.api.Grant(f.Context(), f.guard))
	require.NoError(f, f.api.AwaitConfig(f.Context(), f.guard.ConfigFile))
}

func (f *fixture) eventually(condition func(c *assert.CollectT)) {
	f.Helper()
	require.EventuallyWithT(f, condition, harness.Patience, 50*time.Millisecond)
}

func (f *fixture) awaitLog(g *harness.Guard, text string) {
	f.Helper()
	f.eventually(func(c *assert.CollectT) { assert.Contains(c, g.Output(), text) })
}

func (f *fixture) create(name string, labels keys) *corev1.Namespace {
	f.Helper()
	namespace, err := f.api.CreateNamespace(f.Context(), name, labels)
	require.NoError(f, err)
	return namespace
}

func (f *fixture) get(name string) *corev1.Namespace {
	f.Helper()
	namespace, err := f.api.CoreV1().Namespaces().Get(f.Context(), name, metav1.GetOptions{})
	require.NoError(f, err)
	return namespace
}

func (f *fixture) patch(name, metadata string, subresource ...string) (*corev1.Namespace, error) {
	return f.api.CoreV1().Namespaces().Patch(f.Context(), name, types.MergePatchType, []byte(`{"metadata":`+metadata+`}`), metav1.PatchOptions{}, subresource...)
}

func (f *fixture) unlock(name, value string) {
	f.Helper()
	_, err := f.patch(name, fmt.Sprintf(`{"annotations":{%q:%q}}`, policy.UnlockAnnotation, value))
	require.NoError(f, err)
}

func (f *fixture) remove(name string) error {
	return f.api.CoreV1().Namespaces().Delete(f.Context(), name, metav1.DeleteOptions{})
}

func (f *fixture) tryRemove(name string) error {
	return f.api.CoreV1().Namespaces().Delete(f.Context(), name, metav1.DeleteOptions{DryRun: dryRun})
}

// finish takes a terminating namespace through the namespace controller's last steps.
func (f *fixture) finish(name string) {
	f.Helper()
	namespace := f.get(name)
	namespace.Labels = nil
	namespace, err := f.api.CoreV1().Namespaces().UpdateStatus(f.Context(), namespace, metav1.UpdateOptions{})
	require.NoError(f, err)
	namespace.Spec.Finalizers = nil
	_, err = f.api.CoreV1().Namespaces().Finalize(f.Context(), namespace, metav1.UpdateOptions{})
	require.NoError(f, err)
	_, err = f.api.CoreV1().Namespaces().Get(f.Context(), name, metav1.GetOptions{})
	require.True(f, apierrors.IsNotFound(err), "the namespace should be gone: %v", err)
}

// managed returns the labels of a namespace with that role, and then the pairs given.
func managed(name, role string, pairs ...string) keys {
	labels := keys{corev1.LabelMetadataName: name, policy.ManagedByLabel: "karmada", karmada.SkipLabel: "true", policy.RoleLabel: role}
	for i := 0; i < len(pairs); i += 2 {
		if labels[pairs[i]] = pairs[i+1]; pairs[i+1] == absent {
			delete(labels, pairs[i])
		}
	}
	return labels
}

const absent = "(absent)"

func ordinary(name string) keys { return keys{corev1.LabelMetadataName: name} }

func (f *fixture) awaitLabels(name string, want keys) {
	f.Helper()
	f.eventually(func(c *assert.CollectT) {
		namespace, err := f.api.CoreV1().Namespaces().Get(f.Context(), name, metav1.GetOptions{})
		require.NoError(c, err)
		assert.Equal(c, want, namespace.Labels)
	})
}

func (f *fixture) createWork(name string, labels, annotations keys) *harness.Work {
	f.Helper()
	work, err := f.api.CreateWork(f.Context(), harness.NewWork(space, name, labels, annotations))
	require.NoError(f, err)
	return work
}

func (f *fixture) tryWork(labels, annotations keys) (*harness.Work, error) {
	return f.api.TryWork(f.Context(), harness.NewWork(space, "trial", labels, annotations))
}

func (f *fixture) recordedWork(name string) *harness.Work {
	f.Helper()
	work, err := harness.RecordedWork(name)
	require.NoError(f, err)
	return work
}

// refusal returns the guard's own message from a 403.
func refusal(t require.TestingT, err error) string {
	require.True(t, apierrors.IsForbidden(err), "expected a 403, got: %v", err)
	_, message, found := strings.Cut(err.Error(), `.karmada-guard.io" denied the request: `)
	require.True(t, found, err.Error())
	return message
}

func (f *fixture) assertFailsClosed(err error) {
	f.Helper()
	if assert.Error(f, err) {
		assert.Regexp(f, `failed calling webhook "[a-z-]+\.karmada-guard\.io"`, err.Error())
	}
}

type outcome struct {
	code        int
	out, errOut string
}

// cli runs the binary against the fixture's API server.
func (f *fixture) cli(args ...string) outcome {
	f.Helper()
	binary, err := harness.Binary()
	require.NoError(f, err)
	var out, errOut bytes.Buffer
	cmd := exec.CommandContext(f.Context(), binary, args...)
	cmd.Env = append(cmd.Environ(), "KUBECONFIG="+f.api.Kubeconfig)
	cmd.Stdout, cmd.Stderr = &out, &errOut
	if err := cmd.Run(); err != nil {
		require.ErrorAs(f, err, new(*exec.ExitError))
	}
	return outcome{cmd.ProcessState.ExitCode(), out.String(), errOut.String()}
}

func (f *fixture) kubectl(stdin string, args ...string) string {
	f.Helper()
	// Without the marker, kubectl 1.30 takes YAML that begins with a brace for JSON.
	output, err := f.api.Kubectl(f.Context(), "---\n"+stdin, args...)
	require.NoError(f, err)
	return output
}
