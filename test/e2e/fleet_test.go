//go:build e2e

package e2e

import (
	"bytes"
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/go-logr/logr"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	"sigs.k8s.io/controller-runtime/pkg/client"
	ctrllog "sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/karmada-guard/karmada-guard/test/harness"
)

// patience is how long Karmada may take over anything. Some of its loops run only every ten seconds.
const patience = 90 * time.Second

// fleet is Karmada, its two members and the guard. It ends the test at any error that was not asked for.
type fleet struct {
	*testing.T
	ctx context.Context
	settings
	karmada       *apiServer
	first, second *member
	guard         *guard
}

// apiServer is reached with kubectl for what a person would do, and with a client to look.
type apiServer struct {
	client.Client
	kubeconfig, context string
}

func connect(ctx context.Context, t *testing.T, given settings) *fleet {
	ctrllog.SetLogger(logr.Discard())
	t.Setenv("KUBECACHEDIR", t.TempDir())
	f := &fleet{T: t, ctx: ctx, settings: given}
	f.karmada = f.open(given.controlPlane)
	// Each has a cluster namespace of its own, so that it would show if that reached the other.
	f.first = &member{apiServer: f.open(given.members[0]), name: "e2e-first", clusterNamespace: "e2e-credentials-1"}
	f.second = &member{apiServer: f.open(given.members[1]), name: "e2e-second", clusterNamespace: "e2e-credentials-2"}
	f.guard = f.newGuard()
	return f
}

func (f *fleet) open(kubeconfig string) *apiServer {
	file, err := clientcmd.LoadFromFile(kubeconfig)
	require.NoError(f, err)
	access, err := clientcmd.BuildConfigFromFlags("", kubeconfig)
	require.NoError(f, err, kubeconfig)
	access.QPS, access.Timeout, access.WarningHandler = -1, 15*time.Second, rest.NoWarnings{}
	c, err := client.New(access, client.Options{})
	require.NoError(f, err, kubeconfig)
	return &apiServer{Client: c, kubeconfig: kubeconfig, context: file.CurrentContext}
}

func (f *fleet) both() []*member { return []*member{f.first, f.second} }

func (f *fleet) in(t *testing.T) *fleet {
	inner := *f
	inner.T = t
	return &inner
}

func (f *fleet) step(name string, body func(f *fleet)) {
	if !f.Run(name, func(t *testing.T) { body(f.in(t)) }) {
		f.FailNow()
	}
}

// uninterruptible is for what must still happen after Ctrl-C.
func (f *fleet) uninterruptible() *fleet {
	detached := *f
	detached.ctx = context.WithoutCancel(f.ctx)
	return &detached
}

func (f *fleet) afterwards(undo func(f *fleet)) { f.Cleanup(func() { undo(f.uninterruptible()) }) }

func (f *fleet) eventually(condition func(c *assert.CollectT)) {
	f.Helper()
	require.EventuallyWithT(f, func(c *assert.CollectT) {
		if f.ctx.Err() == nil {
			condition(c)
		}
	}, patience, 200*time.Millisecond)
	require.NoError(f, f.ctx.Err())
}

type outcome struct {
	code        int
	out, errOut string
}

// try runs a program against the control plane, unless its arguments say otherwise.
func (f *fleet) try(stdin, program string, args ...string) outcome {
	f.Helper()
	ctx, cancel := context.WithTimeout(f.ctx, 2*patience)
	defer cancel()
	var out, errOut bytes.Buffer
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Dir, cmd.Stdin, cmd.Stdout, cmd.Stderr = harness.Root(), strings.NewReader(stdin), &out, &errOut
	path := filepath.Dir(f.guard.Binary) + string(os.PathListSeparator) + os.Getenv("PATH")
	cmd.Env = append(cmd.Environ(), "KUBECONFIG="+f.controlPlane, "PATH="+path)
	if err := cmd.Run(); err != nil {
		errOut.WriteString("\n" + err.Error())
	}
	return outcome{cmd.ProcessState.ExitCode(), out.String(), errOut.String()}
}

func (f *fleet) must(stdin, program string, args ...string) string {
	f.Helper()
	result := f.try(stdin, program, args...)
	require.Zero(f, result.code, "%s %s:\n%s%s", program, strings.Join(args, " "), result.out, result.errOut)
	return result.out
}

func (f *fleet) kubectl(args ...string) string {
	f.Helper()
	return f.must("", "kubectl", args...)
}

func (f *fleet) kubectlOn(server *apiServer, args ...string) {
	f.Helper()
	f.kubectl(append(args, "--kubeconfig", server.kubeconfig)...)
}

func (f *fleet) apply(manifests string) {
	f.Helper()
	// Without the marker, kubectl 1.30 takes YAML that begins with a brace for JSON.
	f.must("---\n"+manifests, "kubectl", "apply", "-f", "-")
}

// paste runs the command that a message ends with, as its reader would, and answers yes if it asks.
func (f *fleet) paste(message string) {
	f.Helper()
	const lead = "run:"
	require.Contains(f, message, lead)
	command, _, _ := strings.Cut(strings.TrimSpace(message[strings.LastIndex(message, lead)+len(lead):]), "\n")
	f.must("y\n", "bash", "-euo", "pipefail", "-c", command)
}

// ask has the user's command do what only its author knows how to.
func (f *fleet) ask(action string) {
	f.Helper()
	f.must("", "bash", "-c", f.command+" "+action)
}

// explain prints no manifests, since Works hold whole Secrets.
func (f *fleet) explain() {
	f = f.uninterruptible()
	const (
		name       = "custom-columns=NAMESPACE:.metadata.namespace,NAME:.metadata.name,DELETED:.metadata.deletionTimestamp,"
		conditions = "CONDITIONS:.status.conditions[*].message"
	)
	for _, list := range [][2]string{
		{"clusters", name + conditions},
		{"resourcebindings,clusterresourcebindings", name + "CLUSTERS:.spec.clusters[*].name," + conditions},
		{"works", name + "KIND:.spec.workload.manifests[*].kind," + conditions},
	} {
		result := f.try("", "kubectl", "get", list[0], "--all-namespaces", "--output", list[1])
		f.Logf("%s:\n%s%s", list[0], result.out, result.errOut)
	}
	result := f.try("", "kubectl", "get", "events", "--all-namespaces", "--field-selector", "type=Warning", "--sort-by", "lastTimestamp")
	events := strings.SplitAfter(result.out, "\n")
	f.Logf("the last warnings:\n%s", strings.Join(events[max(0, len(events)-20):], ""))
	if f.guard.Process != nil {
		f.Logf("the guard's log:\n%s", f.guard.Output())
	}
}
