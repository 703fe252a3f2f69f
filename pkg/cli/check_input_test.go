package cli

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/karmada-guard/karmada-guard/pkg/check"
)

const denyConfig = header + "exclusions: {action: Deny, labels: [ci/*]}\n"

func tracked(apiVersion, kind, namespace, name string) string {
	return fmt.Sprintf("{apiVersion: %s, kind: %s, metadata: {namespace: %q, name: %s, labels: {ci/run: a}}}\n", apiVersion, kind, namespace, name)
}

func configMap(name string) string { return tracked("v1", "ConfigMap", "shop", name) }

// checkInput returns a line for each result, and what else was said.
func checkInput(t *testing.T, files map[string]string, path string) (code int, lines []string, said string) {
	t.Helper()
	if files["deny.yaml"] == "" {
		files["deny.yaml"] = denyConfig
	}
	inFolder(t, files)
	got := run(t, "", "check", "--config", "deny.yaml", "-o", "json", path)
	var output struct{ Results []check.Result }
	require.NoError(t, json.Unmarshal([]byte(got.out), &output), got.errOut)
	for _, r := range output.Results {
		lines = append(lines, fmt.Sprint(r.File, " ", objectName(r.Kind, r.Namespace, r.Name), " ", r.Outcome))
	}
	return got.code, lines, strings.Replace(got.errOut, denyNote, "", 1)
}

func TestCheckDocuments(t *testing.T) {
	const refusedA, oneRefusal = "f ConfigMap shop/a refused", "1 write would be refused.\n"
	const bareItem = `{"metadata": {"name": "a", "namespace": "shop", "labels": {"ci/run": "a"}}}`
	const blockA = "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: a\n  namespace: shop\n  labels: {ci/run: a}\n"
	filler := strings.Repeat("x", 3<<20)
	for name, c := range map[string]struct {
		input string
		code  int
		lines []string
		said  string
	}{
		"a stray document": {"owner: team\n---\n- 1\n---\n" + configMap("a"), 1, []string{refusedA},
			"note: f: document 1: not a Kubernetes object, so it was not judged\nnote: f: document 2: not a Kubernetes object, so it was not judged\n" + oneRefusal},
		"a broken document": {"a: [\n---\n" + configMap("a"), 2, []string{refusedA}, "error: f: document 1: yaml: line 1: did not find expected node content\n"},
		"an end marker":     {"# none\n...\n" + configMap("a"), 1, []string{refusedA}, oneRefusal},
		"only comments":     {"# none\n", 2, nil, "error: found no Kubernetes object to check\n"},
		"a typed list":      {`{"apiVersion": "v1", "kind": "ConfigMapList", "items": [` + bareItem + "]} # end", 1, []string{refusedA}, oneRefusal},
		"a miscased list": {"{apiVersion: v1, kind: ConfigMaplist, items: []}", 2, nil,
			"error: f: document 1: kind \"ConfigMaplist\" is not one that an API server would accept; check its spelling and capitals\n"},
		"a JSON stream": {`{"apiVersion": "v1", "kind": "Secret"}{"items": [` + bareItem + `], "apiVersion": "v1", "kind": "ConfigMapList"}`, 1,
			[]string{"f Secret  unchanged", refusedA}, oneRefusal},
		"a large list": {"apiVersion: v1\r\nitems: # all\r\n\r\n  # first\r\n  - metadata: {name: b}\r\n    data:\r\n      a: |\r\n        - " + filler + "\r\n# next\r\n  - " + bareItem +
			"\r\n  - {metadata: {name: c}, data: {a: " + filler + "}}\r\nkind: ConfigMapList\r\n", 1, []string{"f ConfigMap b unchanged", refusedA, "f ConfigMap c unchanged"}, oneRefusal},
		"a large list with labels given twice": {"apiVersion: v1\nkind: ConfigMapList\nitems:\n" + strings.Repeat("- {metadata: {name: b}, data: {a: "+filler+"}}\n", 2) +
			"- metadata:\n    labels: {ci/run: a}\n    labels: {}\n", 2, []string{"f ConfigMap b unchanged", "f ConfigMap b unchanged"},
			"error: f: document 1: items[2]: line 3: the key \"labels\" is there twice, with different values; keep one of them\n"},
		"a large object": {"a: " + filler + filler, 2, nil,
			"error: f: document 1: more than 4 MiB of YAML in one object; write a List in JSON, or with each item after a dash\n"},
		"a few aliases": {"{apiVersion: v1, kind: ConfigMap, data: &keys {ci/run: a}, metadata: {name: a, namespace: shop, labels: *keys}}", 1, []string{refusedA}, oneRefusal},
		"many aliases":  {manyAliases, 2, nil, "error: f: document 1: its aliases add more than 4 MiB\n"},
		"a cycle":       {"a: &a [*a]", 2, nil, "error: f: document 1: its aliases add more than 4 MiB\n"},
		"a forgotten separator": {blockA + strings.Replace(blockA, "name: a", "name: b", 1), 2, nil,
			"error: f: document 1: line 9: the key \"metadata\" is there twice, with different values; is a --- missing between two objects?\n"},
		"the same in flow style": {"{apiVersion: v1, kind: Secret}\n" + configMap("a"), 2, nil,
			"error: f: document 1: something follows the object; is a --- missing between two objects?\n"},
		"labels given twice": {blockA + "  labels: {team: a}\n", 2, nil,
			"error: f: document 1: line 7: the key \"labels\" is there twice, with different values; keep one of them\n"},
		"the same in JSON": {`{"apiVersion": "v1", "kind": "Secret", "metadata": {"labels": {"ci/run": "a"}, "labels": {}}}`, 2, nil,
			"error: f: document 1: line 1: the key \"labels\" is there twice, with different values; keep one of them\n"},
		"a key that is repeated with its value": {blockA + "  name: a\n", 1, []string{refusedA}, oneRefusal},
		"a merged key that is overridden":       {blockA + "data: {<<: {a: b}, a: c}\n", 1, []string{refusedA}, oneRefusal},
		"a miscased kind": {strings.Replace(blockA, "kind", "Kind", 1), 2, nil,
			"error: f: document 1: a Kubernetes object needs both apiVersion and kind\n"},
		"a template": {strings.Replace(blockA, "name: a", "name: {{ .Release.Name }}", 1), 2, nil,
			"error: f: document 1: holds an unrendered {{ }}; render it and pipe the result into check, or leave it out with --exclude\n"},
		"a quoted template": {blockA + "data: {a: '{{ .Value }}'}\n", 1, []string{refusedA}, oneRefusal},
		"nested lists": {strings.Repeat("{apiVersion: v1, kind: List, items: [", 5) + strings.Repeat("]}", 5), 2, nil,
			"error: f: document 1: items[0]: items[0]: items[0]: items[0]: lists are nested more than 4 deep\n"},
	} {
		t.Run(name, func(t *testing.T) {
			code, lines, said := checkInput(t, map[string]string{"f": c.input}, "f")
			assert.Equal(t, c.code, code)
			assert.Equal(t, c.lines, lines)
			assert.Equal(t, c.said, said)
		})
	}
}

var manyAliases = "a: &a " + strings.Repeat("x", 100_000) + "\nb: [" + strings.Repeat("*a,", 10_000) + "]\n"

func TestCheckJudgesOnlyWhatCanBeCopied(t *testing.T) {
	const accurateSource = "{apiVersion: v1, kind: Secret, metadata: {namespace: %s, name: a, labels: {ci/run: a}, annotations: {accurate.cybozu.com/propagate: update}}}"
	const accurate, replicator = "site: Cluster\naccurate: {enabled: true}", "site: Cluster\ncopiers: [{preset: replicator}]"
	for _, c := range []struct {
		config, manifest string
		code             int
	}{
		{"", tracked("policy.karmada.io/v1alpha1", "PropagationPolicy", "shop", "a"), 0},
		{"", tracked("apps.karmada.io/v1alpha1", "WorkloadRebalancer", "", "a"), 0},
		{"", tracked("operator.karmada.io/v1alpha1", "Karmada", "shop", "a"), 1},
		{"", tracked("apps/v1", "Deployment", "shop", "a"), 1},
		{"", tracked("events.k8s.io/v1", "Event", "shop", "a"), 0},
		{"", tracked("coordination.k8s.io/v1", "Lease", "shop", "a"), 0},
		{"", tracked("v1", "ConfigMap", "karmada-system", "a"), 0},
		{"", tracked("v1", "ConfigMap", "karmada-es-tokyo", "a"), 0},
		{"", tracked("v1", "ConfigMap", "kube-public", "a"), 0},
		{"", tracked("v1", "Namespace", "", "kube-flannel"), 0},
		{"", tracked("v1", "Namespace", "", "shop"), 1},
		{accurate, fmt.Sprintf(accurateSource, "shop"), 1},
		{accurate, fmt.Sprintf(accurateSource, "kube-system"), 0},
		{replicator, tracked("v1", "Secret", "kube-system", "a"), 1},
		{replicator, "{apiVersion: v1, kind: Secret, metadata: {namespace: kube-system, labels: {ci/run: a}, annotations: {replicator.v1.mittwald.de/replicated-from-version: '1'}}}", 0},
	} {
		code, _, said := checkInput(t, map[string]string{"deny.yaml": denyConfig + c.config, "f": c.manifest}, "f")
		assert.Equal(t, c.code, code, c.config+c.manifest+said)
	}
}

func TestCheckBuildsKustomizations(t *testing.T) {
	const settings = "{apiVersion: v1, kind: ConfigMap, metadata: {name: settings}, data: {colour: blue}}"
	code, lines, said := checkInput(t, map[string]string{
		"repo/base/kustomization.yaml":   "\ufeffresources: [settings.yaml]\r\n",
		"repo/base/settings.yaml":        settings,
		"repo/prod/kustomization.yaml":   "namespace: shop\nresources: [../base]\ncomponents: [../tracked]\npatches: [{path: patches/colour.yaml, target: {kind: ConfigMap}}]",
		"repo/prod/patches/colour.yaml":  "- {op: replace, path: /data/colour, value: green}",
		"repo/prod/forgotten.yaml":       configMap("forgotten"),
		"repo/production.yaml":           configMap("plain"),
		"repo/test/Kustomization":        "namespace: test\nresources: [../base]",
		"repo/tracked/kustomization.yml": "kind: Component\nlabels: [{pairs: {ci/run: a}}]",
		"repo/my chart/Chart.yaml":       "name: shop",
		"repo/my chart/templates/a.yaml": "name: {{ .Release.Name }}",
	}, "repo")
	assert.Equal(t, 1, code)
	assert.Equal(t, []string{
		"repo/prod ConfigMap shop/settings refused",
		"repo/test ConfigMap test/settings unchanged",
		"repo/production.yaml ConfigMap shop/plain refused",
	}, lines)
	assert.Equal(t, `note: repo/my chart: is a Helm chart, so it was not judged; run: helm template './repo/my chart' | karmada-guard check - --config deny.yaml
note: repo: no kustomization builds repo/prod/forgotten.yaml; to judge such a file, name it
2 writes would be refused.
`, said)
}

func TestCheckStaysOfflineAndRunsNothing(t *testing.T) {
	var requests atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { requests.Add(1) }))
	defer server.Close()
	for kustomization, cause := range map[string]string{
		"resources: ['" + server.URL + "/a.yaml']":                         "is remote, and check fetches nothing",
		"bases: ['" + server.URL + "/org/repo//base?ref=v1']":              "is remote, and check fetches nothing",
		"components: ['git@127.0.0.1:org/repo']":                           "is remote, and check fetches nothing",
		"resources: [../../outside]":                                       "is remote, and check fetches nothing",
		"configMapGenerator: [{name: a, files: ['a=" + server.URL + "']}]": "is remote, and check fetches nothing",
		"transformers: [builtin.yaml]":                                     "is remote, and check fetches nothing",
		"generators: [exec.yaml]":                                          "external plugins disabled",
		"helmCharts: [{name: a}]":                                          "helmCharts would run Helm, and check runs nothing",
		"resources: [aliases.yaml]":                                        "its aliases add more than 4 MiB",
		"resources: [../bad]":                                              "cycle detected",
		"resource: [a.yaml]":                                               `unknown field "resource"`,
	} {
		code, lines, said := checkInput(t, map[string]string{
			"repo/bad/kustomization.yaml": kustomization, "repo/bad/aliases.yaml": manyAliases,
			"repo/bad/builtin.yaml":        "{apiVersion: builtin, kind: PatchTransformer, metadata: {name: a}, path: '" + server.URL + "'}",
			"repo/bad/exec.yaml":           `{apiVersion: a/v1, kind: A, metadata: {name: a, annotations: {config.kubernetes.io/function: "exec: {path: /bin/true}"}}}`,
			"outside/kustomization.yaml":   "resources: ['" + server.URL + "/a.yaml']",
			"repo/good/kustomization.yaml": "resources: [a.yaml]", "repo/good/a.yaml": configMap("a"),
		}, "repo")
		assert.Equal(t, 2, code, kustomization)
		assert.Equal(t, []string{"repo/good ConfigMap shop/a refused"}, lines, kustomization)
		assert.Regexp(t, `^error: repo/bad: cannot be built offline: (?s:.*); if kustomize can build it, run: kustomize build ./repo/bad \| karmada-guard check - --config deny.yaml\n$`, said)
		assert.Contains(t, said, cause)
	}
	assert.Zero(t, requests.Load())
}
