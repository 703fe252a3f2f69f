package cli

import (
	"errors"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/karmada-guard/karmada-guard/pkg/detach"
	"github.com/karmada-guard/karmada-guard/pkg/karmada"
	"github.com/karmada-guard/karmada-guard/pkg/policy"
)

func newDetachCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "detach NAMESPACE",
		Short: "Stop Karmada managing a namespace's copies, without deleting them",
		Long: `Stop Karmada managing the copies of a namespace that it has propagated. The
copies stay on the members, with all that is in them.

Deleting the namespace's Works by hand would delete those copies. This sets the
skip label, marks each Work to preserve its resources, and deletes only that
version of it.

The exit code is 1 if it stops because going on would be unsafe, or you decline.`,
		Example: `  karmada-guard detach platform --kubeconfig karmada.config --dry-run
  karmada-guard detach platform --kubeconfig karmada.config`,
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: cobra.NoFileCompletions,
	}
	clusterFlags := addClusterFlags(cmd)
	yes := addYesFlag(cmd)
	dryRun := cmd.Flags().Bool("dry-run", false, "show the plan, and change nothing")

	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		client, err := clusterFlags.connect()
		if err != nil {
			return err
		}
		out, progress := cmd.OutOrStdout(), newProgress(cmd.ErrOrStderr())
		plan, err := detach.NewPlan(cmd.Context(), client, args[0], func(count int) { progress.show(fmt.Sprintf("Read %d works", count)) })
		progress.clear()
		if err != nil {
			return stopped(err)
		}
		if len(plan.Works) == 0 {
			fmt.Fprintf(out, "No Work delivers namespace %q; there is nothing to detach.\n", plan.Namespace)
			return nil
		}
		showPlan(out, plan)
		if *dryRun {
			fmt.Fprintln(out, "Dry run: nothing was changed.")
			return nil
		}
		if !*yes && !confirmed(cmd) {
			return errDeclined
		}
		return stopped(plan.Run(cmd.Context(), func(work *policy.Object, finished bool) {
			switch {
			case work.Conflicted:
				fmt.Fprintf(out, "Deleted the Work for %s, which has its own namespace of that name.\n", work.Member())
			case finished && work.Unapplied:
				fmt.Fprintf(out, "Deleted the Work for %s, which has no copy that Karmada could release.\n", work.Member())
			case finished:
				fmt.Fprintf(out, "Released the copy on %s.\n", work.Member())
			default:
				fmt.Fprintf(out, "Deleted the Work for %s; Karmada releases the copy when it next reaches that member.\n", work.Member())
			}
		}))
	}
	return cmd
}

func stopped(err error) error {
	if unsafe, found := errors.AsType[*detach.UnsafeError](err); found {
		return verdict("Stopped: " + unsafe.Error())
	}
	return err
}

func showPlan(out io.Writer, plan *detach.Plan) {
	fmt.Fprintf(out, "Plan for namespace %q:\n", plan.Namespace)
	if plan.NeedsLabel {
		fmt.Fprintf(out, "  label it %s=true\n", karmada.SkipLabel)
	}
	for _, work := range plan.Works {
		fmt.Fprintf(out, "  set preserveResourcesOnDeletion on %s, then delete it\n", work)
		if work.Conflicted {
			fmt.Fprintln(out, "    and remove its finalizer, since Karmada never applied it")
		}
	}
	fmt.Fprintf(out, "The namespace and its contents stay on %s.\n", counted(len(plan.Works), "member"))
}
