package cli

import (
	"context"
	"fmt"
	"time"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/util/wait"

	"github.com/karmada-guard/karmada-guard/pkg/registration"
)

func newResumeCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "resume",
		Short: "Switch a paused guard on again",
		Long: `End a pause, and wait for the guard to register its webhooks again.

The exit code is 1 if it does not, as when no replica is running. The pause has
ended even then, and the guard registers as soon as it starts.`,
		Example: "  karmada-guard resume --kubeconfig karmada.config",
		Args:    cobra.NoArgs,
	}
	clusterFlags := addClusterFlags(cmd)
	timeout := cmd.Flags().Duration("wait", 20*time.Second, "how long to wait for the guard to register")

	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		ctx := cmd.Context()
		client, stored, err := clusterFlags.connectToGuard(ctx)
		if err != nil {
			return err
		}
		if !stored.Paused() {
			fmt.Fprintln(cmd.OutOrStdout(), "The guard is not paused. To see its state, run: karmada-guard status")
			return nil
		}
		if err := registration.Resume(ctx, client); err != nil {
			return err
		}
		// The last look is the result, also when time runs out.
		_ = wait.PollUntilContextTimeout(ctx, 200*time.Millisecond, *timeout, true, func(context.Context) (bool, error) {
			stored, err = registration.Read(ctx, client)
			return stored.Enforcing(), nil
		})
		if err != nil {
			return err
		}
		const repair = "To repair what was written during the pause, run: karmada-guard audit --fix"
		if stored.Enforcing() {
			fmt.Fprintln(cmd.OutOrStdout(), "The guard is in force again.\n"+repair)
			return nil
		}
		leader, err := client.Leader(ctx, stored.LeaseNamespace())
		switch {
		case err != nil:
			return err
		case stored.AppliedByOthers():
			return verdict("The pause has ended, but this guard does not register itself. Apply its webhook configurations again.\n" + repair)
		case leader.Name == "":
			return verdict("The pause has ended, but no replica is running, so nothing is protected until one starts.\n" + repair)
		}
		return verdict("The pause has ended, but the guard has not registered; its log says why.\n" + repair)
	}
	return cmd
}
