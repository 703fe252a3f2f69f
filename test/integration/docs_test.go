package integration

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/karmada-guard/karmada-guard/test/harness"
)

// scriptUnder returns the first shell block after a heading of the manual.
func scriptUnder(t *testing.T, page, heading string) string {
	_, section, _ := strings.Cut(readFile(t, filepath.Join(harness.Root(), "docs", page)), "\n"+heading+"\n")
	_, block, found := strings.Cut(section, "```sh\n")
	require.True(t, found, "%s has no commands under %q", page, heading)
	script, _, _ := strings.Cut(block, "```")
	return script
}
