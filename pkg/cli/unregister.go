package cli

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/karmada-guard/karmada-guard/pkg/cluster"
	"github.com/karmada-guard/karmada-guard/pkg/registration"
)

func newUnregisterCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "unregister",
		Short: "Remove the webhook configurations",
		Long: `Remove both webhook configurations and the Lease. Labels stay.

A running guard puts its registration back, so stop every replica first.`,
		Example: "  karmada-guard unregister --kubeconfig karmada.config",
		Args:    cobra.NoArgs,
	}
	clusterFlags, leaseNamespace := addClusterFlags(cmd), addLeaseFlag(cmd)

	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		client, err := clusterFlags.connect()
		if err != nil {
			return err
		}
		ctx, cancel := context.WithTimeout(cmd.Context(), cluster.RequestTimeout)
		defer cancel()
		removed, err := registration.Remove(ctx, client)
		for _, kind := range removed {
			fmt.Fprintf(cmd.OutOrStdout(), "%s %q deleted\n", kind, cluster.Name)
		}
		if err != nil {
			return err
		}
		if len(removed) == 0 {
			fmt.Fprintln(cmd.OutOrStdout(), "the guard was not registered")
		}

		// The webhooks are gone, so trouble with the Lease is only worth a warning.
		holder, err := client.LeaseHolder(ctx, *leaseNamespace)
		if holder != "" {
			err = fmt.Errorf("replica %q still holds the Lease and will register again; stop every replica, then repeat this command", holder)
		} else if err == nil {
			err = client.DeleteLease(ctx, *leaseNamespace)
		}
		if err != nil {
			fmt.Fprintln(cmd.ErrOrStderr(), "warning:", err)
		}
		return nil
	}
	return cmd
}
