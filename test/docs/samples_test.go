package docs

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/karmada-guard/karmada-guard/pkg/config"
	"github.com/karmada-guard/karmada-guard/pkg/policy"
	"github.com/karmada-guard/karmada-guard/test/harness"
)

// eachBlock fails the test if the manual has fewer blocks in that language.
func eachBlock(t *testing.T, language string, atLeast int, visit func(p page, block string)) {
	count := 0
	for _, p := range pages(t) {
		for _, match := range fenced.FindAllStringSubmatch(p.text, -1) {
			if match[1] == language {
				count++
				visit(p, match[2])
			}
		}
	}
	assert.GreaterOrEqual(t, count, atLeast)
}

func TestEveryConfigSampleIsValid(t *testing.T) {
	eachBlock(t, "yaml", 10, func(p page, block string) {
		load := config.Load
		switch first, _, _ := strings.Cut(block, ":"); {
		case strings.Contains(block, "spec:"):
			return // This is another controller's object.
		case first == "config", first == "metrics", first == "image":
			load = func(file string) (*policy.Policy, error) { return config.LoadValues(file) }
		case first != "apiVersion":
			block = harness.Header + block
		}
		file := filepath.Join(t.TempDir(), "sample.yaml")
		require.NoError(t, os.WriteFile(file, []byte(block), 0o600))
		_, err := load(file)
		assert.NoError(t, err, p.path)
	})
}

func TestEveryShellSampleIsValid(t *testing.T) {
	makefile := read(t, harness.Root(), "Makefile")
	targets := regexp.MustCompile(`(?m)^make((?: [a-z][a-z0-9-]*)+)`)
	projectFile := regexp.MustCompile(`(?m)(?:^| )((?:charts|deploy)/\S+|certs/\S+\.sh)`)
	eachBlock(t, "sh", 25, func(p page, block string) {
		_, err := harness.Output(exec.CommandContext(t.Context(), "bash", "-n", "-c", block))
		assert.NoError(t, err, p.path)
		for _, target := range strings.Fields(strings.Join(captures(targets, block), " ")) {
			assert.Contains(t, makefile, "\n"+target+":", p.path)
		}
		for _, file := range captures(projectFile, block) {
			_, err := os.Stat(filepath.Join(harness.Root(), file))
			assert.NoError(t, err, p.path)
		}
	})
}

func TestTheImageHasTheChartsVersion(t *testing.T) {
	version := captures(regexp.MustCompile(`appVersion: (\S+)`), read(t, harness.Root(), "charts/karmada-guard/Chart.yaml"))
	var tags []string
	for _, p := range pages(t) {
		tags = append(tags, captures(regexp.MustCompile(`IMAGE=\S+:(\S+)`), p.text)...)
	}
	assert.NotEmpty(t, tags)
	assert.Subset(t, version, tags)
}
