package docs

import (
	"encoding/json"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.yaml.in/yaml/v3"

	"github.com/karmada-guard/karmada-guard/test/harness"
)

type schema struct {
	Ref                     string `json:"$ref"`
	Properties, Definitions map[string]*schema
	Items                   *schema
}

// settings holds every path of the chart's values, and of the config with and without its prefix there.
type settings map[string]bool

func (all settings) add(root, s *schema, path string) {
	for s.Ref != "" {
		s = root.Definitions[strings.TrimPrefix(s.Ref, "#/definitions/")]
	}
	if s.Items != nil {
		all.add(root, s.Items, path)
	}
	for name, child := range s.Properties {
		all[path+name], all[strings.TrimPrefix(path+name, "config.")] = true, true
		all.add(root, child, path+name+".")
	}
}

func yamlPaths(node *yaml.Node, path string) (paths []string) {
	for i, child := range node.Content {
		switch {
		case node.Kind != yaml.MappingNode:
			paths = append(paths, yamlPaths(child, path)...)
		case i%2 == 0:
			paths = append(append(paths, path+child.Value), yamlPaths(node.Content[i+1], path+child.Value+".")...)
		}
	}
	return paths
}

func TestEveryDocumentedSettingExists(t *testing.T) {
	var root schema
	require.NoError(t, json.Unmarshal([]byte(read(t, harness.Root(), "charts", "karmada-guard", "values.schema.json")), &root))
	all := settings{}
	all.add(&root, &root, "")

	dotted, set := regexp.MustCompile(`^(\w*(?:\.\w+)+)(?::.*)?$`), regexp.MustCompile(`--set ([\w.]+)=`)
	checked := 0
	for _, p := range pages(t) {
		paths, parent := captures(set, p.text), ""
		for _, span := range p.spans() {
			path := append(captures(dotted, span), "")[0]
			first, _, _ := strings.Cut(path, ".")
			// A table shortens a setting's siblings to their last part.
			if first == "" && path != "" && parent != "" {
				paths = append(paths, parent+path)
			} else if parent = ""; all[first] && !strings.HasSuffix(path, ".yaml") && !strings.HasSuffix(path, ".go") {
				paths, parent = append(paths, path), path[:strings.LastIndex(path, ".")]
			}
		}
		for _, block := range fenced.FindAllStringSubmatch(p.text, -1) {
			var document yaml.Node
			// What has a spec is another controller's object, or a part of one.
			if block[1] == "yaml" && !strings.Contains(block[2], "spec:") && assert.NoError(t, yaml.Unmarshal([]byte(block[2]), &document), p.path) {
				paths = append(paths, yamlPaths(&document, "")...)
			}
		}
		for _, path := range paths {
			checked++
			assert.True(t, all[path], "%s: there is no setting %s", p.path, path)
		}
	}
	assert.Greater(t, checked, 150, "the patterns no longer find the settings")

	reference := read(t, harness.Root(), "docs/reference/settings.md") + read(t, harness.Root(), "docs/reference/copiers.md")
	for path := range all {
		if name := path[strings.LastIndex(path, ".")+1:]; strings.HasPrefix(path, "config.") {
			assert.Contains(t, reference, name, "%s is not documented", path)
		}
	}
}
