package docs

import (
	"bytes"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/karmada-guard/karmada-guard/pkg/cli"
)

// foreignFlags are other programs', and stand alone in the text.
var foreignFlags = []string{"--cascade", "--field-manager", "--graceful-eviction-timeout", "--unpropagated-label", "--unpropagated-annotation"}

var flag = regexp.MustCompile(`(?:^|\s)(--[a-z-]+)`)

// flagsOf returns those of a command and of each below it, by the words that name the command.
func flagsOf(t *testing.T, command string, found map[string][]string) map[string][]string {
	var help bytes.Buffer
	require.Zero(t, cli.Run(t.Context(), strings.Fields(command+" --help"), nil, &help, &help))
	above, listed, _ := strings.Cut(help.String(), "\nFlags:\n")
	found[command] = captures(regexp.MustCompile(`(?m)^ +(?:-\w, )?(--[a-z-]+)`), listed)
	_, below, _ := strings.Cut(above, "Available Commands:\n")
	for _, name := range captures(regexp.MustCompile(`(?m)^  (\S+)`), below) {
		flagsOf(t, strings.TrimSpace(command+" "+name), found)
	}
	return found
}

func TestEveryDocumentedFlagExists(t *testing.T) {
	flags, all := flagsOf(t, "", map[string][]string{}), slices.Clone(foreignFlags)
	for _, own := range flags {
		all = append(all, own...)
	}
	invocation := regexp.MustCompile(`(?m)(?:^|\| |\$ )\s*(?:bin/)?karmada-guard ([a-z][^|#\n]*)`)
	checked := 0
	for _, p := range pages(t) {
		var lines []string
		for _, block := range captures(fenced, p.text) {
			lines = append(lines, captures(invocation, strings.ReplaceAll(block, "\\\n", ""))...)
		}
		for _, span := range p.spans() {
			lines = append(lines, captures(invocation, span)...)
			if first, _, _ := strings.Cut(span, " "); flags[first] != nil {
				lines = append(lines, span)
			} else if strings.HasPrefix(span, "--") {
				assert.Subset(t, all, captures(flag, span), p.path)
			}
		}
		for _, line := range lines {
			words := strings.Fields(line)
			command := words[0]
			if command == "print" && len(words) > 1 {
				command += " " + words[1]
			}
			if checked++; assert.Contains(t, flags, command, p.path) {
				assert.Subset(t, flags[command], captures(flag, line), "%s: %s", p.path, line)
			}
		}
	}
	assert.Greater(t, checked, 100, "the patterns no longer find the commands")
}
