package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/spf13/cobra"

	"github.com/karmada-guard/karmada-guard/pkg/cluster"
	"github.com/karmada-guard/karmada-guard/pkg/inspect"
	"github.com/karmada-guard/karmada-guard/pkg/registration"
	"github.com/karmada-guard/karmada-guard/pkg/watch"
)

const (
	// With --yes nobody reads the list before the pause, so it must not hold the pause up.
	previewTime, previewTimeWithYes = cluster.RequestTimeout, 1500 * time.Millisecond
	// settleTime is enough for an older guard, which ignores a pause, to put its webhooks back.
	settleTime = time.Second
)

func newPauseCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "pause",
		Short: "Switch the guard off, until resume",
		Long: `Switch the guard off by emptying its webhook configurations. It works whether the
guard is running or not, and lasts through restarts and config changes. The
override policies stay.

Writes that the guard has been refusing then go through, so it lists those first
and asks. The exit code is 1 if you decline, or if the webhooks come back.`,
		Example: `  karmada-guard pause --kubeconfig karmada.config
  karmada-guard pause --yes`,
		Args: cobra.NoArgs,
	}
	clusterFlags, yes := addClusterFlags(cmd), addYesFlag(cmd)

	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		ctx, out := cmd.Context(), cmd.OutOrStdout()
		client, stored, err := clusterFlags.connectToGuard(ctx)
		if err != nil {
			return err
		}
		if stored.Mutating == nil && stored.Validating == nil {
			return wrongCluster(errors.New("no guard is registered here, so there is nothing to pause"))
		}
		if stored.Paused() && !stored.HasWebhooks() {
			fmt.Fprintln(out, "The guard is paused already.")
			return nil
		}
		limit := previewTime
		if *yes {
			limit = previewTimeWithYes
		}
		showPreview(ctx, out, client, stored, limit)
		if stored.AppliedByOthers() {
			fmt.Fprintln(cmd.ErrOrStderr(), "warning: the guard does not write these webhook configurations itself; "+
				"the pause lasts only until whatever applies them does so again")
		}
		if !*yes && !confirmed(cmd) {
			return errDeclined
		}
		if err := registration.Pause(ctx, client); err != nil {
			return err
		}
		watch.Delay(ctx, settleTime)
		if stored, err = registration.Read(ctx, client); err == nil && stored.HasWebhooks() {
			return verdict("The webhooks have come back. Releases before 0.3.0 ignore a pause; stop such a guard, or whatever else " +
				"applies them, and run this again.")
		}
		fmt.Fprintln(out, "The guard is paused, and nothing is protected; "+registration.PausedRemedy)
		return nil
	}
	return cmd
}

func showPreview(ctx context.Context, out io.Writer, client *cluster.Client, stored registration.Registration, limit time.Duration) {
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	waiting, unknown := inspect.PreviewPause(ctx, client, stored)
	switch {
	case len(waiting) > 0:
		fmt.Fprintln(out, "With the guard paused, these go through:")
	case len(unknown) == 0:
		fmt.Fprintln(out, "No member is held, no placement is being kept, and no deletion is known to be retried.")
		fmt.Fprintln(out, "The guard misses retries that are more than 10 minutes apart.")
	}
	for _, line := range waiting {
		fmt.Fprintln(out, "! "+cell(line))
	}
	for _, line := range unknown {
		fmt.Fprintln(out, "Note: "+cell(line))
	}
}
