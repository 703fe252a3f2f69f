package cli

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"time"

	"github.com/spf13/cobra"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/karmada-guard/karmada-guard/pkg/cluster"
	"github.com/karmada-guard/karmada-guard/pkg/internal/override"
	"github.com/karmada-guard/karmada-guard/pkg/policy"
	"github.com/karmada-guard/karmada-guard/pkg/registration"
)

func newUnregisterCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "unregister",
		Short: "Remove the webhook configurations",
		Long: `Remove both webhook configurations and the Lease. Labels stay.

So does the override policy, unless you give --purge: deleting it puts the
excluded keys back on every copy at once.

A running guard puts its registration back, so stop every replica first.`,
		Example: "  karmada-guard unregister --kubeconfig karmada.config --wait 1m",
		Args:    cobra.NoArgs,
	}
	clusterFlags, leaseNamespace := addClusterFlags(cmd), addLeaseFlag(cmd)
	timeout := cmd.Flags().Duration("wait", 0, "wait this long for the last replica to stop, and fail if it does not")
	ignoreUnreachable := cmd.Flags().Bool("ignore-unreachable", false, "succeed if the kubeconfig file or the API server is gone")
	purge := cmd.Flags().Bool("purge", false, "delete the override policy too")

	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		client, err := clusterFlags.connect()
		gone := errors.Is(err, fs.ErrNotExist)
		if err == nil {
			if *timeout > 0 {
				client.AwaitFreeLease(cmd.Context(), *leaseNamespace, *timeout)
			}
			err = removeWebhooks(cmd, client)
			// Any answer but a load balancer's 503 comes from a server that is there, and that still has the webhooks.
			_, answered := errors.AsType[*apierrors.StatusError](err)
			gone = err != nil && (!answered || apierrors.IsServiceUnavailable(err)) && cmd.Context().Err() == nil
		}
		if gone && *ignoreUnreachable {
			fmt.Fprintf(cmd.ErrOrStderr(), "warning: %v\nIf that API server comes back, run unregister again.\n", err)
			return nil
		}
		if err != nil {
			return err
		}
		ctx, cancel := context.WithTimeout(cmd.Context(), unregisterTimeout)
		defer cancel()
		if err = removeLease(ctx, client, *leaseNamespace); err != nil && *timeout == 0 {
			fmt.Fprintln(cmd.ErrOrStderr(), "warning:", err)
		} else if err != nil {
			return err
		}
		if *purge {
			return removeOverridePolicy(ctx, cmd, client)
		}
		noteOverridePolicy(ctx, cmd, client)
		return nil
	}
	return cmd
}

const unregisterTimeout = 10 * time.Second

func removeWebhooks(cmd *cobra.Command, client *cluster.Client) error {
	ctx, cancel := context.WithTimeout(cmd.Context(), unregisterTimeout)
	defer cancel()
	removed, err := registration.Remove(ctx, client)
	for _, kind := range removed {
		fmt.Fprintf(cmd.OutOrStdout(), "%s %q deleted\n", kind, cluster.Name)
	}
	if err == nil && len(removed) == 0 {
		fmt.Fprintln(cmd.OutOrStdout(), "the guard was not registered")
	}
	return err
}

func removeLease(ctx context.Context, client *cluster.Client, namespace string) error {
	holder, err := client.LeaseHolder(ctx, namespace)
	if err != nil {
		return err
	}
	if holder != "" {
		return fmt.Errorf("replica %q still holds the Lease and will register again; stop every replica, then repeat this command", holder)
	}
	return client.DeleteLease(ctx, namespace)
}

func removeOverridePolicy(ctx context.Context, cmd *cobra.Command, client *cluster.Client) error {
	existed, err := override.Remove(ctx, client.Dynamic)
	if err != nil {
		return fmt.Errorf("delete %s %q: %w", override.Kind, override.Name, err)
	}
	if existed {
		fmt.Fprintf(cmd.OutOrStdout(), "%s %q deleted\n", override.Kind, override.Name)
	}
	return nil
}

func noteOverridePolicy(ctx context.Context, cmd *cobra.Command, client *cluster.Client) {
	if exists, err := override.Exists(ctx, client.Dynamic); exists {
		printNotes(cmd, fmt.Sprintf("%s %q stays, and still removes its keys. %s", override.Kind, override.Name, override.Unkept))
	} else if err != nil {
		// A cluster without Karmada's CRDs answers 403 too.
		if _, _, unserved := client.Resolve(ctx, policy.Resource{Group: override.ClusterPolicies.Group, Name: override.ClusterPolicies.Resource}); unserved == nil {
			printNotes(cmd, fmt.Sprintf("%s %q stays, if there is one (%v). %s", override.Kind, override.Name, err, override.Unkept))
		}
	}
}
