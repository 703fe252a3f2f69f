// Package docs checks the manual against the product.
package docs

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/karmada-guard/karmada-guard/test/harness"
)

var (
	fenced = regexp.MustCompile("(?ms)^ *```(\\w*)\n(.*?)^ *```")
	inline = regexp.MustCompile("`([^`]+)`")
)

type page struct{ path, text string }

func read(t *testing.T, path ...string) string {
	content, err := os.ReadFile(filepath.Join(path...))
	require.NoError(t, err)
	return string(content)
}

func pages(t *testing.T) (all []page) {
	for _, pattern := range []string{"*.md", "docs/*.md", "docs/*/*.md"} {
		paths, err := filepath.Glob(filepath.Join(harness.Root(), pattern))
		require.NoError(t, err)
		require.NotEmpty(t, paths)
		for _, path := range paths {
			all = append(all, page{path, read(t, path)})
		}
	}
	return all
}

// captures returns the last group of each match.
func captures(pattern *regexp.Regexp, text string) (found []string) {
	for _, match := range pattern.FindAllStringSubmatch(text, -1) {
		found = append(found, match[len(match)-1])
	}
	return found
}

func prose(text string) string { return fenced.ReplaceAllString(text, "") }
func (p page) spans() []string { return captures(inline, prose(p.text)) }

func TestEveryLinkResolves(t *testing.T) {
	link, heading, punctuation := regexp.MustCompile(`\]\(([^)]+)\)`), regexp.MustCompile(`(?m)^#+ (.*)$`), regexp.MustCompile(`[^\w -]`)
	linked := map[string]bool{}
	for _, p := range pages(t) {
		for _, target := range captures(link, prose(p.text)) {
			if strings.HasPrefix(target, "https://") {
				continue
			}
			file, anchor, _ := strings.Cut(target, "#")
			path := p.path
			if file != "" {
				path = filepath.Join(filepath.Dir(p.path), file)
			}
			linked[path] = true
			if _, err := os.Stat(path); !assert.NoError(t, err, p.path) || anchor == "" {
				continue
			}
			var anchors []string
			for _, title := range captures(heading, prose(read(t, path))) {
				anchors = append(anchors, strings.ReplaceAll(punctuation.ReplaceAllString(strings.ToLower(title), ""), " ", "-"))
			}
			assert.Contains(t, anchors, anchor, "%s links to %s", p.path, target)
		}
	}
	for _, p := range pages(t) {
		assert.True(t, linked[p.path] || filepath.Base(p.path) == "README.md", "nothing links to %s", p.path)
	}
}

func TestMetricsAndAlertsAreThoseOfTheProduct(t *testing.T) {
	manual := read(t, harness.Root(), "docs", "reference", "metrics.md")
	assert.ElementsMatch(t,
		captures(regexp.MustCompile(`(?:counter\(|gauge\(|metricPrefix \+ )"(\w+)"`), read(t, harness.Root(), "pkg", "server", "metrics.go")),
		captures(regexp.MustCompile("(?m)^\\| `([a-z_]+)` "), manual))
	assert.ElementsMatch(t,
		captures(regexp.MustCompile(`alert: (\w+)`), read(t, harness.Root(), "charts", "karmada-guard", "files", "alerts.yaml")),
		captures(regexp.MustCompile(`(?m)^### (Karmada\w+)`), read(t, harness.Root(), "docs", "reference", "alerts.md")))
}

func TestTheManualStaysShort(t *testing.T) {
	total := 0
	for _, p := range pages(t) {
		words := len(strings.Fields(p.text))
		total += words
		if filepath.Base(filepath.Dir(p.path)) == "guides" {
			assert.LessOrEqual(t, words, 1200, p.path)
		}
	}
	assert.Less(t, total, 18_500)
}
