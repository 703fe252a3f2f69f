package recordings_test

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"

	"github.com/karmada-guard/karmada-guard/pkg/policy"
	"github.com/karmada-guard/karmada-guard/test/harness"
)

const (
	instance   = "argocd.argoproj.io/instance"
	trackingID = "argocd.argoproj.io/tracking-id"
)

// namespaceCases gives the role that the namespace ends up with, or how a refusal begins.
var namespaceCases = map[string]struct{ role, refusal string }{
	"control-plane.namespace.create.cluster-namespace-default": {role: "cluster"},
	"control-plane.namespace.create.install-namespace":         {role: "install"},
	"control-plane.namespace.create.user-namespace-argocd":     {},
	"control-plane.namespace.update.empty-patch":               {role: "install"},
	"control-plane.namespace.update.finalize-subresource":      {},
	"control-plane.namespace.delete.install-namespace":         {refusal: `namespace "demo" holds Karmada's control plane`},
	"control-plane.namespace.delete.cluster-namespace":         {refusal: `namespace "karmada-cluster" holds the credentials`},
}

// workCases gives the keys that the last manifest loses.
var workCases = map[string]struct {
	stripped []string
	refusal  string
}{
	"control-plane.work.create.collected-endpointslice":          {},
	"control-plane.work.create.configmap-argocd":                 {stripped: []string{instance, trackingID}},
	"control-plane.work.create.configmap-before-karmada-webhook": {stripped: []string{instance, trackingID}},
	"control-plane.work.create.deployment-argocd":                {stripped: []string{instance, trackingID}},
	"control-plane.work.create.handwritten-two-manifests":        {stripped: []string{instance}},
	"control-plane.work.create.namespace-install-leak":           {},
	"control-plane.work.create.suspended-by-policy":              {stripped: []string{instance, trackingID}},
	"control-plane.work.create.unified-auth-rbac":                {},
	"control-plane.work.update.deployment":                       {stripped: []string{instance, trackingID}},
	"control-plane.work.update.finalizer-removal":                {},
	"control-plane.work.update.status-subresource-by-agent":      {},
}

func karmadaGuard(t *testing.T, _ string) harness.InProcess {
	t.Helper()
	return harness.InProcess{Policy: load(t, "namespaces: {install: [demo]}")}
}

func TestKarmadaNamespaces(t *testing.T) {
	for name, want := range namespaceCases {
		t.Run(name, func(t *testing.T) {
			sent, stored := admit(t, karmadaGuard(t, name), "karmada/"+name, want.refusal)
			if sent == nil {
				return
			}
			var expected, actual corev1.Namespace
			require.NoError(t, json.Unmarshal(sent, &expected))
			require.NoError(t, json.Unmarshal(stored, &actual))
			if want.role != "" {
				labels := map[string]string{policy.ManagedByLabel: "karmada", policy.SkipLabel: "true", policy.RoleLabel: want.role}
				maps.Copy(labels, expected.Labels)
				expected.Labels = labels
			}
			assert.Equal(t, expected, actual)
		})
	}
}

func TestKarmadaWorks(t *testing.T) {
	for name, want := range workCases {
		t.Run(name, func(t *testing.T) {
			sent, stored := admit(t, karmadaGuard(t, name), "karmada/"+name, want.refusal)
			if want.stripped == nil {
				assert.JSONEq(t, string(sent), string(stored))
				return
			}
			var expected, actual harness.Work
			require.NoError(t, json.Unmarshal(sent, &expected))
			require.NoError(t, json.Unmarshal(stored, &actual))
			manifest := expected.Spec.Workload.Manifests[len(expected.Spec.Workload.Manifests)-1]
			labels, annotations := manifest.GetLabels(), manifest.GetAnnotations()
			count := len(labels) + len(annotations)
			for _, key := range want.stripped {
				delete(labels, key)
				delete(annotations, key)
			}
			require.Equal(t, count-len(want.stripped), len(labels)+len(annotations), "the recording must have had the keys")
			// The lists as Karmada's own webhook would rebuild them.
			for list, keys := range map[string]map[string]string{"labels": labels, "annotations": annotations} {
				if list = "resourcetemplate.karmada.io/managed-" + list; annotations[list] != "" {
					annotations[list] = strings.Join(slices.Sorted(maps.Keys(keys)), ",")
				}
			}
			manifest.SetLabels(labels)
			manifest.SetAnnotations(annotations)
			assert.Equal(t, expected, actual)
		})
	}
}
