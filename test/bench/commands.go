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

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/karmada-guard/karmada-guard/pkg/policy"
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

func (b *bench) status(ctx context.Context) error {
	const members = 1000
	clusters, system := b.api.StartClusterAPI(), map[string]string{policy.SystemLabel: "true"}
	space := func(i int) string { return fmt.Sprint(policy.ExecutionPrefix, "member-", i) }
	_, err := b.api.CreateNamespace(ctx, "karmada-cluster", nil)
	err = errors.Join(err, clusters.Register(ctx, metav1.NamespaceDefault), b.createNamespaces(ctx, 0, members, space, system), b.createNamespaces(ctx, members, fleetSize, fleetName, nil))
	for i := 0; i < members && err == nil; i++ {
		name := fmt.Sprint("member-", i)
		clusters.Add(name, "karmada-cluster", "karmada-cluster")
		for _, name := range []string{name, name + "-impersonator"} {
			_, createErr := b.api.CoreV1().Secrets("karmada-cluster").Create(ctx, &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Name: name, Labels: system}}, metav1.CreateOptions{})
			err = errors.Join(err, createErr)
		}
	}
	if err != nil {
		return err
	}
	if _, err := b.startGuard(ctx, "", true); err != nil {
		return err
	}
	return harness.Await(ctx, 5*time.Minute, func() error {
		time.Sleep(5 * time.Second)
		process, seconds, rss, err := measureCommand(ctx, "status", "--kubeconfig", b.api.Kubeconfig)
		if err == nil {
			err = process.Wait()
		}
		if err == nil {
			header("status of", "Seconds", "Peak RSS, MiB", "Lines")
			row("1,000 members and 10,000 namespaces", "%.1f", seconds, rss, float64(strings.Count(process.Output(), "\n")))
		}
		return err
	})
}
