package config

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// Any input gives problems or a policy, and a policy survives being published.
func FuzzConfig(f *testing.F) {
	examples, err := filepath.Glob("../../deploy/configs/*.yaml")
	require.NoError(f, err)
	for _, path := range examples {
		seed, err := os.ReadFile(path)
		require.NoError(f, err)
		f.Add(seed)
	}
	f.Add([]byte(header))
	f.Add([]byte(header + "site: Cluster\ncopiers: [{preset: kyverno, keep: {labels: []}}, {name: a, users: ['\"<a>'], resources: [b], marker: {label: c}}]"))
	f.Add([]byte(header + "accurate: {enabled: true}\nprotection: {works: Warn}\nexclusions: {overridePolicy: false}\nnamespaces: {labels: {a: 'null'}}"))
	f.Add([]byte("\ufeff---\r\n" + header + "hnc: &a {enabled: yes, resources: [a.b]}\naccurate: *a\nnotInherited: {labels: ['*a', ~, ^b.*]}\n---\n"))
	f.Add([]byte(header + "namespaces: &loop {labels: *loop, install: [*loop]}\n? [a]\n: !!binary aGk="))

	f.Fuzz(func(t *testing.T, content []byte) {
		p, err := parse("config.yaml", content)
		if err != nil {
			var invalid *InvalidError
			require.ErrorAs(t, err, &invalid)
			require.NotEmpty(t, invalid.problems)
			return
		}
		// YAML forbids some characters that JSON leaves as they are. A replica then judges by its file.
		if strings.ContainsFunc(p.Settings, func(r rune) bool { return r > '~' }) {
			return
		}
		published, err := FromSettings(p.Settings)
		require.NoError(t, err)
		p.Exclusions.Idle = false
		require.Equal(t, p, published)
	})
}
