package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/karmada-guard/karmada-guard/test/harness"
)

// measureCommand runs the binary to its end, whatever its exit code.
func measureCommand(ctx context.Context, args ...string) (process *harness.Process, seconds, rss float64, err error) {
	binary, err := harness.Binary()
	if err != nil {
		return nil, 0, 0, err
	}
	start := time.Now()
	if process, err = harness.StartProcess(exec.CommandContext(ctx, binary, args...)); err != nil {
		return nil, 0, 0, err
	}
	// The kernel's own figure after the exit would include this process, from before the exec.
	for ; process.Running(); time.Sleep(5 * time.Millisecond) {
		rss = max(rss, memory(process.PID(), peak))
	}
	return process, time.Since(start).Seconds(), rss, nil
}

func (b *bench) check(ctx context.Context) error {
	g, err := b.api.NewGuard("")
	if err != nil {
		return err
	}
	const jsonItem = `{"apiVersion":"v1","kind":"ConfigMap","metadata":{"namespace":"shop","name":"web","labels":{"a":"b"}},"data":{"a":"b"}},`
	const yamlItem = "- apiVersion: v1\n  kind: ConfigMap\n  metadata:\n    namespace: shop\n    name: web\n    labels: {a: b}\n  data: {a: b}\n"
	fill := func(item string) string { return strings.Repeat(item, 24e6/len(item)) }
	header("check of", "Seconds", "Peak RSS, MiB")
	for _, input := range []struct{ title, text, says string }{
		{"A 24 MB List of small objects, in JSON", `{"apiVersion":"v1","kind":"List","items":[` + fill(jsonItem) + "null]}", "unchanged"},
		{"The same in YAML", "apiVersion: v1\nitems:\n" + fill(yamlItem) + "kind: List\n", "unchanged"},
		{"159 KB of YAML whose aliases make 2 GB, which is refused", "a: &a " + strings.Repeat("x", 99_000) + "\nb: [" + strings.Repeat("*a,", 20_000) + "]", "aliases"},
	} {
		path := filepath.Join(b.api.Dir, "input")
		if err := os.WriteFile(path, []byte(input.text), 0o600); err != nil {
			return err
		}
		process, seconds, rss, err := measureCommand(ctx, "check", "--config", g.ConfigFile, path)
		if err != nil || !strings.Contains(process.Output(), input.says) {
			return errors.Join(fmt.Errorf("%s: check did not say %q", input.title, input.says), err)
		}
		row(input.title, "%.1f", seconds, rss)
	}
	return nil
}
