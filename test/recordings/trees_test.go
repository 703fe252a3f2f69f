package recordings_test

import (
	"encoding/json"
	"errors"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"
	"testing"

	jsonpatch "github.com/evanphx/json-patch/v5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/karmada-guard/karmada-guard/pkg/decode"
	"github.com/karmada-guard/karmada-guard/pkg/karmada"
	"github.com/karmada-guard/karmada-guard/pkg/policy"
	"github.com/karmada-guard/karmada-guard/pkg/rules"
	"github.com/karmada-guard/karmada-guard/test/harness"
	"github.com/karmada-guard/karmada-guard/test/recordings"
)

var argo = []string{instance, trackingID}

// treeCases gives the keys that a copy loses, and a part of its warning or refusal.
// A case with a file in context/ must also have the effect of the patch recorded there.
var treeCases = map[string]struct {
	stripped         []string
	role             string
	warning, refusal string
}{
	"accurate/configmap.create.copy-argocd":                {warning: "propagateLabelKeyExcludes"},
	"accurate/configmap.create.copy-mode-create":           {stripped: argo},
	"accurate/configmap.create.copy-of-copy-argocd":        {stripped: argo},
	"accurate/configmap.create.source-argocd":              {},
	"accurate/configmap.update.copy-after-source-edit":     {warning: "propagateAnnotationKeyExcludes"},
	"accurate/configmap.update.copy-reapplied-after-strip": {stripped: argo},
	"accurate/rolebinding.create.copy-helm":                {warning: `keeps the excluded annotation "meta.helm.sh/release-name"`},
	"accurate/namespace.create.subnamespace":               {role: "install"},
	"accurate/namespace.delete.by-controller":              {refusal: `namespace "g-child" is a sub-namespace of "g"`},
	"accurate/namespace.update.child-declares-key":         {},
	"accurate/namespace.update.grandchild-inherits-key":    {},
	"accurate/namespace.update.template-instance":          {},
	"accurate/subnamespace.delete.by-user":                 {refusal: `deleting SubNamespace "g/g-child" deletes its namespace`},

	"hnc/configmap.create.copy-argocd":                                 {stripped: argo},
	"hnc/configmap.create.source-argocd":                               {},
	"hnc/configmap.update.copy-rewritten-after-strip":                  {stripped: argo},
	"hnc/secret.create.copy-flux":                                      {stripped: []string{"kustomize.toolkit.fluxcd.io/name", "kustomize.toolkit.fluxcd.io/namespace"}},
	"hnc/namespace.create.subnamespace":                                {role: "install"},
	"hnc/namespace.delete.by-controller":                               {refusal: `namespace "g-child" is a sub-namespace of "g"`},
	"hnc/namespace.update.child-declares-key":                          {},
	"hnc/namespace.update.grandchild-inherits-key":                     {},
	"hnc/namespace.update.grandchild-own-value-overridden":             {},
	"hnc/namespace.update.per-key-none-marker":                         {},
	"hnc/subnamespaceanchor.create.seed-example":                       {},
	"hnc/subnamespaceanchor.delete.by-user":                            {refusal: `deleting SubnamespaceAnchor "g/g-child" deletes its namespace`},
	"hnc/subnamespaceanchor.delete.collection-by-namespace-controller": {refusal: `deleting SubnamespaceAnchor "c/c-child" deletes its namespace`},
}

type context struct {
	Objects []json.RawMessage `json:"objectsReadByWebhook"`
	Patch   jsonpatch.Patch   `json:"patchThatWorked"`
}

func contextOf(t *testing.T, name string) (c context) {
	t.Helper()
	file := path.Join(path.Dir(name), "context", path.Base(name))
	if _, err := fs.Stat(recordings.Files, file+".json"); !errors.Is(err, fs.ErrNotExist) {
		require.NoError(t, json.Unmarshal(compact(t, file), &c))
	}
	return c
}

// treeSetting returns the config, and the state of the cluster, at the time of a recording.
func treeSetting(t *testing.T, name string) (settings string, state policy.State) {
	t.Helper()
	settings = "site: Cluster\n" + path.Dir(name) + ": {enabled: true}\nnamespaces: {install: [g, c]}\n"
	if strings.HasSuffix(name, "create.subnamespace") {
		settings = strings.Replace(settings, "[g, c]", "[parent]", 1)
	}
	if !strings.HasSuffix(name, "none-marker") {
		settings += "notInherited: {labels: [namespace.config/*], annotations: [namespace.config/*]}\n"
	}

	state = policy.State{Namespaces: map[string]*policy.Object{}, Declarations: map[string]policy.Declaration{}}
	for child, parent := range map[string]string{"team-grandchild": "team-child", "x-grandchild": "x-child", "g-child": "g", "c-child": "c"} {
		state.Namespaces[child] = &policy.Object{
			Name: child, Labels: map[string]string{rules.AccurateParent: parent}, Annotations: map[string]string{rules.HNCParent: parent},
		}
	}
	for _, content := range contextOf(t, name).Objects {
		object, err := decode.Object(content)
		require.NoError(t, err)
		switch object.Kind {
		case "SubNamespace":
			state.Declarations[object.Name], err = decode.SubNamespace(content)
		case "HierarchyConfiguration":
			state.Declarations[object.Namespace], err = decode.Hierarchy(content)
		}
		require.NoError(t, err)
	}
	return settings, state
}

func TestTreeRecordings(t *testing.T) {
	assert.ElementsMatch(t, slices.Concat(recorded(t, "accurate"), recorded(t, "hnc")), slices.Collect(maps.Keys(treeCases)))
	for name, want := range treeCases {
		t.Run(name, func(t *testing.T) {
			settings, state := treeSetting(t, name)
			guard := harness.InProcess{Policy: load(t, settings+"exclusions: {presets: [argocd, flux, helm]}"), State: state}
			_, verdict := phases(t, guard, name)
			assert.Equal(t, want.warning != "", len(verdict.Warnings) > 0)
			assert.Contains(t, strings.Join(verdict.Warnings, "\n"), want.warning)

			sent, stored := admit(t, guard, name, want.refusal)
			if sent == nil {
				return
			}
			patched, err := contextOf(t, name).Patch.Apply(sent)
			require.NoError(t, err)
			var expected, actual unstructured.Unstructured
			require.NoError(t, expected.UnmarshalJSON(patched))
			require.NoError(t, actual.UnmarshalJSON(stored))
			labels, annotations := expected.GetLabels(), expected.GetAnnotations()
			for _, key := range want.stripped {
				require.NotEmpty(t, labels[key]+annotations[key], "the recording must have had %s", key)
				delete(labels, key)
				delete(annotations, key)
			}
			if want.role != "" {
				maps.Copy(labels, map[string]string{policy.ManagedByLabel: "karmada", karmada.SkipLabel: "true", policy.RoleLabel: want.role})
			}
			if len(annotations) == 0 {
				annotations = nil
			}
			expected.SetLabels(labels)
			expected.SetAnnotations(annotations)
			assert.Equal(t, expected, actual)
		})
	}
}
