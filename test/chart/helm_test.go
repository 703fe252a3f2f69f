// Package chart tests the Helm chart with real Helm, kube-apiserver and
// cert-manager. There is no kubelet, so node_test.go plays that part.
package chart

import (
	"errors"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/yaml"

	"github.com/karmada-guard/karmada-guard/test/harness"
)

const (
	namespace = "karmada-system"
	onCluster = "config: {site: Cluster}\n"
	onKarmada = "karmada: {kubeconfig: {secretName: karmada-kubeconfig}}\n"
)

var chart = filepath.Join(harness.Root(), "charts", "karmada-guard")

// helm takes values, if there are any, on standard input.
func helm(t *testing.T, values string, args ...string) (string, error) {
	if values != "" {
		args = append(args, "--values", "-")
	}
	cmd := exec.CommandContext(t.Context(), "helm", append(args, "--namespace", namespace)...)
	cmd.Stdin = strings.NewReader(values)
	return harness.Output(cmd)
}

func render(t *testing.T, values string, args ...string) string {
	t.Helper()
	text, err := helm(t, values, append([]string{"template", "karmada-guard", chart}, args...)...)
	require.NoError(t, err)
	return text
}

func readFile(t *testing.T, path ...string) string {
	t.Helper()
	content, err := os.ReadFile(filepath.Join(path...))
	require.NoError(t, err)
	return string(content)
}

// objects returns the manifests of one kind.
func objects[T any](t *testing.T, manifests, kind string) []T {
	t.Helper()
	var found []T
	for decoder := yaml.NewYAMLToJSONDecoder(strings.NewReader(manifests)); ; {
		var object unstructured.Unstructured
		err := decoder.Decode(&object.Object)
		if errors.Is(err, io.EOF) {
			return found
		}
		require.NoError(t, err)
		if object.GetKind() == kind {
			var typed T
			require.NoError(t, runtime.DefaultUnstructuredConverter.FromUnstructured(object.Object, &typed))
			found = append(found, typed)
		}
	}
}

func only[T any](t *testing.T, manifests, kind string) T {
	t.Helper()
	found := objects[T](t, manifests, kind)
	require.Len(t, found, 1)
	return found[0]
}

// guard runs the built binary.
func guard(t *testing.T, args ...string) string {
	t.Helper()
	binary, err := harness.Binary()
	require.NoError(t, err)
	output, err := harness.Output(exec.CommandContext(t.Context(), binary, args...))
	require.NoError(t, err)
	return output
}
