package config

import (
	"os"
	"path/filepath"
	"reflect"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/stretchr/testify/require"
)

// Any input gives problems or a policy, and a policy survives being written out and read again.
func FuzzConfig(f *testing.F) {
	examples, err := filepath.Glob("../../deploy/configs/*.yaml")
	require.NoError(f, err)
	for _, path := range examples {
		seed, err := os.ReadFile(path)
		require.NoError(f, err)
		f.Add(seed)
	}
	f.Add([]byte(header))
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
		root, err := onlyDocument(content)
		require.NoError(t, err)
		settings := defaults()
		require.Empty(t, decodeNode(root, reflect.ValueOf(&settings).Elem(), nil, nil))
		written, err := json.Marshal(settings, jsontext.EscapeForJS(true))
		require.NoError(t, err)
		require.Equal(t, p, mustParse(t, string(written)))
	})
}
