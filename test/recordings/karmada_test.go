package recordings_test

import (
	"encoding/json"
	"maps"
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"

	"github.com/karmada-guard/karmada-guard/pkg/karmada"
	"github.com/karmada-guard/karmada-guard/pkg/policy"
	"github.com/karmada-guard/karmada-guard/test/harness"
)

const (
	instance   = "argocd.argoproj.io/instance"
	trackingID = "argocd.argoproj.io/tracking-id"
)

// namespaceCases gives the role that the namespace ends up with, or how a refusal begins.
var namespaceCases = map[string]struct{ role, refusal string }{
	"control-plane.namespace.create.cluster-namespace-default":  {role: "cluster"},
	"control-plane.namespace.create.install-namespace":          {role: "install"},
	"control-plane.namespace.create.user-namespace-argocd":      {},
	"control-plane.namespace.update.empty-patch":                {role: "install"},
	"control-plane.namespace.update.finalize-subresource":       {},
	"control-plane.namespace.delete.install-namespace":          {refusal: `namespace "demo" holds Karmada's control plane`},
	"control-plane.namespace.delete.cluster-namespace":          {refusal: `namespace "karmada-cluster" is where Karmada keeps the credentials`},
	"control-plane.namespace.create.cluster-namespace-by-agent": {role: "cluster"},
	"control-plane.namespace.create.cluster-namespace-custom":   {role: "cluster"},
	"control-plane.namespace.create.execution-space":            {role: "execution"},
	"control-plane.namespace.delete.execution-space-by-human":   {refusal: `holds every workload of member cluster "member1"`},
	"control-plane.namespace.delete.execution-space-unjoin":     {},

	"host.namespace.create.helm-create-namespace":          {role: "install"},
	"host.namespace.delete.garbage-collector":              {refusal: `namespace "hostns" is where Karmada is installed`},
	"host.namespace.update.helm-upgrade-resets-managed-by": {role: "install"},
	"host.namespace.update.status-subresource-drops-label": {role: "install"},

	"member.namespace.create.cluster-namespace-join":    {role: "cluster"},
	"member.namespace.create.copy-of-install-namespace": {},
	"member.namespace.delete.cluster-namespace-unjoin":  {},
	"member.namespace.delete.labelled-copy-unjoin":      {},
}

// copyCases gives the keys that a Work's last manifest loses.
var copyCases = map[string]struct {
	stripped []string
	refusal  string
}{
	"control-plane.work.create.collected-endpointslice":          {},
	"control-plane.work.create.configmap-argocd":                 {stripped: []string{instance, trackingID}},
	"control-plane.work.create.configmap-before-karmada-webhook": {stripped: []string{instance, trackingID}},
	"control-plane.work.create.deployment-argocd":                {stripped: []string{instance, trackingID}},
	"control-plane.work.create.handwritten-two-manifests":        {stripped: []string{instance}},
	"control-plane.work.create.join-credentials":                 {refusal: `Secret "fleet-creds/member1" holds the credentials`},
	"control-plane.work.create.namespace-install-leak":           {},
	"control-plane.work.create.suspended-by-policy":              {stripped: []string{instance, trackingID}},
	"control-plane.work.create.unified-auth-rbac":                {},
	"control-plane.work.update.deployment":                       {stripped: []string{instance, trackingID}},
	"control-plane.work.update.finalizer-removal":                {},
	"control-plane.work.update.status-subresource-by-agent":      {},

	// Karmada's copies are caught in the Work. On the member, a key may be the member's own.
	"member.configmap.create.copy":          {},
	"member.configmap.create.copy-by-agent": {},
	"member.configmap.update.local-label":   {},
}

// karmadaSetting returns the config, and the state of the cluster, at the time of a recording.
func karmadaSetting(_ *testing.T, name string) (settings string, state policy.State) {
	if !strings.Contains(name, "control-plane.") {
		state.Accounts = map[string][]string{"karmada-cluster": {"karmada-impersonator"}}
		return "site: Cluster\nnamespaces: {install: [hostns, owned-ssa-true]}", state
	}
	state.Namespaces = map[string]*policy.Object{"fleet-creds": {Name: "fleet-creds", Labels: map[string]string{karmada.SystemLabel: "true"}}}
	if !strings.HasSuffix(name, "-unjoin") {
		state.LiveClusters = []string{"member1"}
	}
	return "namespaces: {install: [demo]}", state
}

func karmadaGuard(t *testing.T, name string) harness.InProcess {
	t.Helper()
	settings, state := karmadaSetting(t, name)
	return harness.InProcess{Policy: load(t, settings), State: state}
}

func TestEveryKarmadaRecordingIsACase(t *testing.T) {
	names := recorded(t, "karmada")
	for i := range names {
		names[i] = path.Base(names[i])
	}
	assert.ElementsMatch(t, names, slices.Concat(slices.Collect(maps.Keys(namespaceCases)), slices.Collect(maps.Keys(copyCases))))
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
				labels := map[string]string{policy.ManagedByLabel: "karmada", karmada.SkipLabel: "true", policy.RoleLabel: want.role}
				maps.Copy(labels, expected.Labels)
				expected.Labels = labels
			}
			assert.Equal(t, expected, actual)
		})
	}
}

func TestKarmadaCopies(t *testing.T) {
	for name, want := range copyCases {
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
			if expected.Annotations[karmada.BindingNameAnnotation] != "" {
				annotations[policy.StrippedAnnotation] = "true"
			}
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
