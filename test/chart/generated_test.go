package chart

import (
	"flag"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/karmada-guard/karmada-guard/pkg/config"
	"github.com/karmada-guard/karmada-guard/test/harness"
)

var update = flag.Bool("update", false, "rewrite the generated files")

func TestGeneratedFiles(t *testing.T) {
	expect := func(path, want string) {
		if *update {
			require.NoError(t, os.WriteFile(path, []byte(want), 0o644))
		}
		assert.Equal(t, want, readFile(t, path), "%s is stale; run 'make generate'", path)
	}

	// The config is the schema's last definition. All before it is written by hand.
	const marker = "\n    \"config\": "
	schemaFile := filepath.Join(chart, "values.schema.json")
	current := readFile(t, schemaFile)
	generated, err := config.Schema()
	require.NoError(t, err)
	schema := jsontext.Value(generated)
	require.NoError(t, schema.Indent(jsontext.WithIndentPrefix("    "), jsontext.WithIndent("  ")))
	expect(schemaFile, current[:strings.LastIndex(current, marker)]+marker+string(schema)+"\n  }\n}\n")

	expect(filepath.Join(chart, "templates", "_rights.tpl"), rightsTemplate(t))

	sourceComment := regexp.MustCompile(`(?m)^# Source: .*\n|^\n`)
	for folder, values := range map[string]string{"control-plane": onKarmada, "cluster": onCluster + "fullnameOverride: karmada-guard-cluster\nnameOverride: karmada-guard-cluster"} {
		expect(filepath.Join(harness.Root(), "deploy", folder, "karmada-guard.yaml"),
			"# Rendered from the chart by `make generate`. Do not edit.\n"+sourceComment.ReplaceAllString(render(t, values, "--no-hooks"), ""))
	}
}
