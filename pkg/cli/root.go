// Package cli is the command line, with a file for each command.
package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/spf13/cobra"

	"github.com/karmada-guard/karmada-guard/pkg/inspect"
)

const (
	exitOK       = 0
	exitFindings = 1
	exitFailed   = 2
)

// verdict is the result of a command that did its job and found something wrong.
type verdict string

func (v verdict) Error() string { return string(v) }

// conclude gives the result of a run of checks. One that could not run makes the command fail only if there is no finding.
func conclude(err error, findings int, summary string) error {
	if findings > 0 && (err == nil || errors.Is(err, inspect.ErrIncomplete)) {
		return verdict(summary)
	}
	return err
}

// Run runs one command and returns the exit code.
func Run(ctx context.Context, args []string, in io.Reader, out, errOut io.Writer) int {
	root := &cobra.Command{
		Use:     "karmada-guard",
		Short:   "Protect Karmada's namespaces, and keep GitOps tracking keys off propagated copies",
		Version: describeVersion(),

		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.AddCommand(newServeCommand(), newStatusCommand(), newCheckCommand(), newAuditCommand(), newKeptCommand(), newDetachCommand(),
		newVerifyCommand(), newPauseCommand(), newResumeCommand(), newUnregisterCommand(), newPrintCommand(), newVersionCommand())
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return fmt.Errorf("%w\nSee '%s --help'", err, cmd.CommandPath())
	})
	root.SetVersionTemplate("{{.Version}}\n")
	root.SetArgs(args)
	root.SetIn(in)
	root.SetOut(out)
	root.SetErr(errOut)

	err := execute(ctx, root, args)
	if v, found := errors.AsType[verdict](err); found {
		fmt.Fprintln(errOut, v)
		return exitFindings
	}
	if err != nil {
		fmt.Fprintln(errOut, "error:", err)
		return exitFailed
	}
	return exitOK
}

// gracePeriod is how long an interrupted command has to say what it has left undone.
const gracePeriod = time.Second

var errInterrupted = errors.New("interrupted")

// execute returns after a signal even if the command is in a call that cannot be cancelled, such as a read or a
// kustomize build. Only serve is waited for, since it must finish the reviews that it has begun.
func execute(ctx context.Context, root *cobra.Command, args []string) error {
	if cmd, _, _ := root.Find(args); cmd != nil && cmd.Name() == "serve" {
		return root.ExecuteContext(ctx)
	}
	done := make(chan error, 1)
	go func() { done <- root.ExecuteContext(ctx) }()
	defer context.AfterFunc(ctx, func() { time.AfterFunc(gracePeriod, func() { done <- errInterrupted }) })()
	return <-done
}
