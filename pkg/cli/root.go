// Package cli is the command line, with a file for each command.
package cli

import (
	"context"
	"errors"
	"fmt"
	"io"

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
		Use:   "karmada-guard",
		Short: "Protect Karmada's namespaces, and keep GitOps tracking keys off propagated copies",

		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.AddCommand(newServeCommand(), newStatusCommand(), newCheckCommand(), newAuditCommand(), newKeptCommand(), newDetachCommand(),
		newVerifyCommand(), newPauseCommand(), newResumeCommand(), newUnregisterCommand(), newPrintCommand(), newVersionCommand())
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return fmt.Errorf("%w\nSee '%s --help'", err, cmd.CommandPath())
	})
	root.SetArgs(args)
	root.SetIn(in)
	root.SetOut(out)
	root.SetErr(errOut)

	err := root.ExecuteContext(ctx)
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
