package cli

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestCheckTakesTheConfigFromHelmValues(t *testing.T) {
	const values = "replicaCount: 3\nconfig:\n  exclusions: {labels: [ci/run], action: Deny}\n"
	for name, c := range map[string]struct {
		values string
		code   int
		said   string
	}{
		"clean":                {values, 1, "1 write would be refused."},
		"saved on Windows":     {"\ufeff---\r\n# ours\r\n" + strings.ReplaceAll(values, "\n", "\r\n"), 1, "1 write would be refused."},
		"with no config":       {"replicaCount: 3", 0, ""},
		"with an empty config": {"config:\n", 0, ""},
		"a bad pattern":        {"config: {exclusions: {labels: [team/.*]}}", 1, "values.yaml: config: exclusions.labels[0]: Invalid value"},
		"a config as text":     {"config: |\n  site: Cluster\n", 1, "config: must hold name: value pairs"},
		"a config file":        {header, 1, "not the chart's values; for a config file, use --config"},
		"an empty file":        {"# nothing\n", 1, "values.yaml: the file is empty"},
	} {
		t.Run(name, func(t *testing.T) {
			inFolder(t, map[string]string{"values.yaml": c.values})
			got := run(t, configMap("a"), "check", "--values", "values.yaml", "-")
			assert.Equal(t, c.code, got.code, got.errOut)
			assert.Contains(t, got.errOut, c.said)
		})
	}
}

func TestCheckMergesValuesFiles(t *testing.T) {
	const base = "config: {exclusions: {labels: [ci/run], action: Deny}}"
	for name, c := range map[string]struct {
		base, overlay string
		code          int
		said          string
	}{
		"maps are merged":         {base, "config: {exclusions: {presets: [flux]}}", 1, "1 write would be refused."},
		"a list is replaced":      {base, "config: {exclusions: {labels: [other]}}", 0, ""},
		"null gives the default":  {base, "config: {exclusions: {action: null}}", 0, ""},
		"an overlay of the image": {base, "image: {tag: next}", 1, "1 write would be refused."},
		"a mistake in the first":  {"config: {exclusions: {labels: [team/.*]}}", "{}", 1, "base.yaml, prod.yaml: config: exclusions.labels[0]"},
	} {
		t.Run(name, func(t *testing.T) {
			inFolder(t, map[string]string{"base.yaml": c.base, "prod.yaml": c.overlay})
			got := run(t, configMap("a"), "check", "--values", "base.yaml", "--values", "prod.yaml", "-")
			assert.Equal(t, c.code, got.code, got.errOut)
			assert.Contains(t, got.errOut, c.said)
		})
	}
}

func TestCheckSeesCommittedUnlocks(t *testing.T) {
	unlocked := func(name, value string) string {
		return "---\n{apiVersion: v1, kind: Secret, metadata: {name: " + name + ", annotations: {karmada-guard.io/allow-deletion: " + value + "}}}\n"
	}
	code, lines, _ := checkInput(t, map[string]string{"f": unlocked("right", "right") + unlocked("pasted", "right") + unlocked("boolean", "'true'")}, "f")
	assert.Zero(t, code)
	assert.Subset(t, lines, []string{"f Secret right noted", "f Secret pasted warned", "f Secret boolean warned"})
	assert.NotContains(t, lines, "f Secret right warned")
}

func TestCheckReadsARepositoryAsItIs(t *testing.T) {
	const jsonWithComments = "{\n  // strict\n  \"compilerOptions\": {\"strict\": true,},\n}\n"
	for name, c := range map[string]struct {
		files map[string]string
		path  string
		code  int
		lines []string
	}{
		"a kustomization reads a file beside its folder": {
			map[string]string{"hub/kustomization.yaml": "resources: [../common/a.yaml]", "common/a.yaml": configMap("a")},
			"hub", 1, []string{"hub ConfigMap shop/a refused"},
		},
		"that file is judged once": {
			map[string]string{"r/hub/kustomization.yaml": "resources: [../common/a.yaml]", "r/common/a.yaml": configMap("a")},
			"r", 1, []string{"r/hub ConfigMap shop/a refused"},
		},
		"a kustomization reads a file outside": {
			map[string]string{"hub/kustomization.yaml": "configMapGenerator: [{name: a, files: [/etc/passwd]}]"}, "hub", 2, nil,
		},
		"other data that does not parse": {
			map[string]string{"r/tsconfig.json": jsonWithComments, "r/ci.yaml": "run: {{ x }}\n\t: [", "r/a.yaml": configMap("a")},
			"r", 1, []string{"r/a.yaml ConfigMap shop/a refused"},
		},
		"a manifest that does not parse": {map[string]string{"r/a.yaml": "apiVersion: v1\n\tkind: ["}, "r", 2, nil},
		"such data, if it is named":      {map[string]string{"tsconfig.json": jsonWithComments}, "tsconfig.json", 2, nil},
		"joined files, each with its byte-order mark": {
			map[string]string{"f": "\ufeff" + configMap("a") + "\ufeff---\r\n" + configMap("b") + "---\r\n\ufeff" + configMap("c")},
			"f", 1, []string{"f ConfigMap shop/a refused", "f ConfigMap shop/b refused", "f ConfigMap shop/c refused"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			code, lines, said := checkInput(t, c.files, c.path)
			assert.Equal(t, c.code, code, said)
			assert.Equal(t, c.lines, lines)
		})
	}
}
