package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/karmada-guard/karmada-guard/pkg/cluster"
	"github.com/karmada-guard/karmada-guard/pkg/kept"
)

func newKeptCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "kept [NAME]...",
		Short: "List the copies that the guard keeps on members, and delete them",
		Long: `List the claims, Namespaces, CRDs and StatefulSets that are on a member only
because the guard keeps them. Each row says where the copy is, where its workload
is now, and since when. It needs no running guard.

--delete shows what it would delete, and asks. It needs a name, a filter or --all.
The exit code is 1 if you decline.`,
		Example: `  karmada-guard kept --kubeconfig karmada.config
  karmada-guard kept --delete data --namespace shop --member tokyo`,
		ValidArgsFunction: cobra.NoFileCompletions,
	}
	clusterFlags, format, yes := addClusterFlags(cmd), addOutputFlag(cmd), addYesFlag(cmd)
	var filter kept.Filter
	cmd.Flags().StringVarP(&filter.Namespace, "namespace", "n", "", "only the copies in this namespace")
	cmd.Flags().StringVar(&filter.Member, "member", "", "only the copies on this member")
	deletes := cmd.Flags().Bool("delete", false, "delete the copies, and the data in them")
	all := cmd.Flags().Bool("all", false, "with --delete, every kept copy of the fleet")
	cmd.MarkFlagsMutuallyExclusive("delete", "output")

	cmd.RunE = func(cmd *cobra.Command, names []string) error {
		filter.Names = names
		switch {
		case *all && !filter.IsEmpty():
			return errors.New("--all takes no name, --namespace or --member")
		case *deletes && !*all && filter.IsEmpty():
			return errors.New("--delete needs a name, --namespace, --member or --all")
		}
		client, err := clusterFlags.connect()
		if err != nil {
			return err
		}
		copies, err := kept.List(cmd.Context(), client, filter)
		if err != nil {
			return wrongCluster(err)
		}
		if len(copies) == 0 && format.value == "table" {
			fmt.Fprintln(cmd.ErrOrStderr(), "Found no kept copy.")
			return nil
		}
		if err := printKept(cmd.OutOrStdout(), format, copies); err != nil || !*deletes {
			return err
		}
		return deleteKept(cmd, client, copies, *yes)
	}
	return cmd
}

func printKept(out io.Writer, format *choice, copies []kept.Copy) error {
	rows := newReport(out, format, "copies", []string{"OBJECT", "KEPT ON", "IN USE ON", "SINCE"}, func(c kept.Copy) []string {
		return []string{objectName(c.Kind, c.Namespace, c.Name), c.Member, cmp.Or(strings.Join(c.InUseOn, ","), "no member"), c.Since}
	})
	for _, c := range copies {
		rows.add(c)
	}
	return rows.close()
}

func deleteKept(cmd *cobra.Command, client *cluster.Client, copies []kept.Copy, yes bool) error {
	out := cmd.OutOrStdout()
	fmt.Fprintln(out, "Each of these will be deleted on the member that keeps it, with its data. This cannot be undone.")
	if slices.ContainsFunc(copies, func(c kept.Copy) bool { return c.Kind != "PersistentVolumeClaim" }) {
		fmt.Fprintln(out, "A Namespace takes all that is in it, a CRD every object of its kind, and a StatefulSet the claims that it owns.")
	}
	if !yes && !confirmed(cmd) {
		return errDeclined
	}
	for _, c := range copies {
		name := objectName(c.Kind, c.Namespace, c.Name)
		switch deleted, err := kept.Delete(cmd.Context(), client, c); {
		case err != nil:
			return fmt.Errorf("delete %s on %s: %w", name, c.Member, err)
		case deleted && c.Preserved:
			fmt.Fprintf(out, "%s has preserveResourcesOnDeletion, so Karmada only stops managing it on %s. Delete it there.\n", name, c.Member)
		case deleted:
			fmt.Fprintf(out, "Karmada now deletes %s on %s.\n", name, c.Member)
		default:
			fmt.Fprintf(out, "Left %s on %s alone, since it is no longer a kept copy.\n", name, c.Member)
		}
	}
	return nil
}
