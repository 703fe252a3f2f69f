package cli

import (
	"bytes"
	"context"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const header = "apiVersion: karmada-guard.io/v1alpha1\nkind: GuardConfiguration\n"

type result struct {
	code        int
	out, errOut string
}

func run(t *testing.T, stdin string, args ...string) result {
	t.Helper()
	var out, errOut bytes.Buffer
	code := Run(t.Context(), args, strings.NewReader(stdin), &out, &errOut)
	return result{code, out.String(), errOut.String()}
}

// inFolder runs the rest of the test in a new folder that holds these files.
func inFolder(t *testing.T, files map[string]string) {
	t.Helper()
	t.Chdir(t.TempDir())
	t.Setenv("KUBECONFIG", "missing")
	for name, content := range files {
		require.NoError(t, os.MkdirAll(filepath.Dir(name), 0o700))
		require.NoError(t, os.WriteFile(name, []byte(content), 0o600))
	}
}

func TestMistakesEndWithCodeTwoAndAMessage(t *testing.T) {
	inFolder(t, map[string]string{"good.yaml": header, "bad.yaml": header + "exclusion: {}\n"})
	const printing = "print registration --config good.yaml "
	for args, want := range map[string]string{
		"print nonsense":         `unknown command "nonsense" for "karmada-guard print"`,
		"serve":                  `required flag(s) "cert-dir", "config" not set`,
		"serve --log-format=xml": "invalid argument \"xml\" for \"--log-format\" flag: must be one of text, json\nSee 'karmada-guard serve --help'",
		"unregister":             "found no kubeconfig; give --kubeconfig or set KUBECONFIG",

		"print registration --config bad.yaml":  `bad.yaml: exclusion: Forbidden: unknown field; did you mean "exclusions"?`,
		"print registration --config none.yaml": "read the config: open none.yaml: no such file or directory",

		printing:                                       "give either --url or --service, to say where the API server reaches the guard",
		printing + "--url http://guard":                `--url "http://guard": must look like https://HOST[:PORT]`,
		printing + "--url https://guard/mutate":        `--url "https://guard/mutate": must have no path; the guard adds /mutate and /validate`,
		printing + "--service guard":                   `--service "guard": must look like NAMESPACE/NAME[:PORT]`,
		printing + "--service a/b:70000":               `--service "a/b:70000": the port must be from 1 to 65535`,
		printing + "--service a/b --ca-file good.yaml": "--ca-file: good.yaml holds no PEM certificate",
	} {
		assert.Equal(t, result{code: 2, errOut: "error: " + want + "\n"}, run(t, "", strings.Fields(args)...), args)
	}
}

func TestVersion(t *testing.T) {
	assert.Regexp(t, `^karmada-guard \S+ \(go1\.\S+, \w+/\w+\)\n$`, run(t, "", "version").out)
	assert.Equal(t, run(t, "", "version"), run(t, "", "--version"))
}

func TestASignalEndsACommandThatCannotBeCancelled(t *testing.T) {
	inFolder(t, map[string]string{"good.yaml": header})
	endless, writer := io.Pipe()
	defer writer.Close()
	ctx, interrupt := context.WithCancel(t.Context())
	go func() {
		// A write to a pipe returns once it has been read.
		_, _ = writer.Write([]byte("# more to come"))
		interrupt()
	}()
	var errOut bytes.Buffer
	assert.Equal(t, 2, Run(ctx, []string{"check", "--config", "good.yaml", "-"}, endless, io.Discard, &errOut))
	assert.Equal(t, "error: interrupted\n", errOut.String())
}
