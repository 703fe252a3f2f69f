package integration

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/karmada-guard/karmada-guard/test/harness"
)

func TestReload(t *testing.T) {
	f := newFixture(t)
	g := f.replica("")
	g.Args = append(g.Args, "--log-format=json")
	f.launch(g)
	f.create(space, nil)
	excluding := func(key string) string { return fmt.Sprintf("exclusions: {labels: [%s]}\n", key) }
	write := func(path, content string) { require.NoError(t, os.WriteFile(path, []byte(content), 0o600)) }
	inForce := func(f *fixture, key string) {
		f.eventually(func(c *assert.CollectT) {
			stored, err := f.tryWork(keysOf("app "+key), nil)
			require.NoError(c, err)
			assert.Equal(c, keysOf("app"), stored.Manifest().GetLabels())
		})
	}

	f.step("two symlink swaps in a row", func(f *fixture) {
		for _, key := range []string{"first", "second"} {
			require.NoError(f, g.SetConfig(excluding(key)))
			inForce(f, key)
		}
	})
	f.step("a rename", func(f *fixture) {
		next := filepath.Join(filepath.Dir(g.ConfigFile), "next")
		write(next, harness.Header+excluding("renamed"))
		require.NoError(f, os.Rename(next, g.ConfigFile))
		inForce(f, "renamed")
	})
	f.step("an edit", func(f *fixture) {
		write(g.ConfigFile, harness.Header+excluding("edited"))
		inForce(f, "edited")
	})
	f.step("a bad, emptied or missing file keeps the last good policy", func(f *fixture) {
		for content, logged := range (keys{harness.Header + "exclusion: {}": "unknown field", "": "the file is empty"}) {
			write(g.ConfigFile, content)
			f.awaitLog(g, logged)
			inForce(f, "edited")
		}
		require.NoError(f, os.Remove(g.ConfigFile))
		f.awaitLog(g, "no such file")
		inForce(f, "edited")
		assert.NoError(f, harness.Probe(f.Context(), "http://"+g.ProbeAddress+"/readyz"))

		write(g.ConfigFile, harness.Header+excluding("mended"))
		inForce(f, "mended")
		f.awaitLog(g, "the config is valid again")
	})
	f.step("every log line is JSON", func(f *fixture) {
		for line := range strings.Lines(g.Output()) {
			var entry struct{ Level, Msg string }
			require.NoError(f, json.Unmarshal([]byte(line), &entry), line)
			assert.NotEmpty(f, entry.Msg)
		}
	})
}

func TestBadStart(t *testing.T) {
	f := newFixture(t)
	f.step("a bad config", func(f *fixture) {
		err := f.replica("exclusions: {action: Drop}").Start(f.Context())
		require.ErrorContains(f, err, "exit status 2")
		assert.ErrorContains(f, err, `config.yaml: exclusions.action: Invalid value: "Drop": expected one of Strip, Deny, Warn`)
	})
	f.step("a certificate for another name", func(f *fixture) {
		g := f.replica("")
		g.Args = []string{"--service=a/b"}
		assert.ErrorContains(f, g.Start(f.Context()), "which must be for b.a.svc and signed by ca.crt")
	})
	f.step("a port in use", func(f *fixture) {
		g := f.replica("")
		g.WebhookAddress = strings.TrimSuffix(strings.TrimPrefix(f.api.Config.Host, "https://"), "/")
		assert.ErrorContains(f, g.Start(f.Context()), "address already in use")
	})
	_, err := f.api.Registration(t.Context())
	assert.ErrorContains(t, err, "not found", "a guard that cannot serve must not register")
}
