package cli

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/karmada-guard/karmada-guard/pkg/audit"
)

func newAuditCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "audit",
		Short: "Find what predates the guard, and repair it",
		Long: `Find managed namespaces that lack their labels or were propagated, copies that
hold excluded keys, join credentials that were delivered, unlocks left in place,
and what Karmada is missing. Without --fix it changes nothing, and with --config
it needs no guard. Notes on standard error change no exit code.

--fix repairs labels and Karmada's copies with empty patches, which a running
guard fills in. It never deletes, and can be interrupted and run again.

The exit code is 1 if findings remain, and 2 if a repair failed.`,
		Example: `  karmada-guard audit --config config.yaml --kubeconfig karmada.config
  karmada-guard audit --fix --rate 5`,
		Args: cobra.NoArgs,
	}
	configFile, clusterFlags, format := addPublishedConfigFlag(cmd), addClusterFlags(cmd), addOutputFlag(cmd)
	fix := cmd.Flags().Bool("fix", false, "repair what an empty patch can")
	rate := cmd.Flags().Float64("rate", audit.DefaultRate, "the most repairs a second")

	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		if !(*rate > 0) {
			return errors.New("--rate must be above 0")
		}
		client, p, undiscovered, err := clusterFlags.connectAndDiscover(cmd, *configFile)
		if err != nil {
			return err
		}
		progress := newProgress(cmd.ErrOrStderr())
		findings := newReport(progress.before(cmd.OutOrStdout()), format, "findings", []string{"PROBLEM", "OBJECT", "DETAIL", "REMEDY"}, findingRow)
		var fixed, failed int
		var notes []string
		pass := audit.Audit{
			Client: client, Policy: p,
			Report: func(finding audit.Finding) {
				if findings.add(finding); finding.Fixed {
					fixed++
				} else if finding.FixError != "" {
					failed++
				}
			},
			Note: func(note string) { notes = append(notes, note) },
			Progress: func(resource string, count int) {
				progress.show(fmt.Sprintf("Read %d %s; %s, %d fixed", count, resource, counted(findings.count, "finding"), fixed))
			},
		}
		if *fix {
			pass.Repairer = audit.NewRepairer(*rate)
		}
		err = pass.Run(cmd.Context())
		progress.clear()

		summary := counted(findings.count, "finding")
		if *fix {
			summary += fmt.Sprintf(", %d fixed, %d left", fixed, findings.count-fixed)
		}
		err = errors.Join(err, findings.close(), undiscovered)
		printNotes(cmd, notes...)
		switch {
		case err != nil:
			return err
		case failed > 0:
			return fmt.Errorf("%s; %s failed, each for the reason shown", summary, counted(failed, "repair"))
		case findings.count > fixed:
			return verdict(summary + ".")
		}
		fmt.Fprintln(cmd.ErrOrStderr(), summary+".")
		return nil
	}
	return cmd
}

func findingRow(f audit.Finding) []string {
	remedy := f.Remedy
	if f.Fixed {
		remedy = "fixed"
	} else if f.FixError != "" {
		remedy = "NOT FIXED: " + f.FixError
	}
	return []string{string(f.Problem), objectName(f.Kind, f.Namespace, f.Name), f.Detail, remedy}
}
