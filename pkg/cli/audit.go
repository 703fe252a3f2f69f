package cli

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/karmada-guard/karmada-guard/pkg/cluster"
	"github.com/karmada-guard/karmada-guard/pkg/inspect"
)

func newAuditCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "audit",
		Short: "Find what is wrong with the stored objects, and repair it",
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
	fix := cmd.Flags().Bool("fix", false, "repair labels, excluded keys in Works, and lost ownerReferences")
	members := cmd.Flags().Bool("members", false, "also look for excluded keys on the members' copies, through Karmada's Cluster proxy")
	rate := cmd.Flags().Float64("rate", cluster.DefaultRepairRate, "the maximum number of repairs per second")

	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		if !(*rate > 0) {
			return errors.New("--rate must be above 0")
		}
		client, p, err := clusterFlags.connectWithFile(*configFile)
		if err == nil {
			p, err = configFor(cmd.Context(), client, p)
		}
		if err != nil {
			return err
		}
		if *members && !p.OnControlPlane() {
			return errors.New("--members needs a Karmada control plane, and this config has site: " + string(p.Site))
		}
		progress := newProgress(cmd.ErrOrStderr())
		findings := newReport(progress.before(cmd.OutOrStdout()), format, "findings", []string{"PROBLEM", "OBJECT", "DETAIL", "REMEDY"}, findingRow)
		var fixed, failed, unknown int
		var notes []string
		pass := inspect.Audit{
			Client: client, Policy: p, Members: *members,
			Report: func(f inspect.Finding) {
				findings.add(auditOutput{f.Problem, f.Kind, f.Namespace, f.Name, f, f.Fixed, f.FixError})
				switch {
				case f.Problem == inspect.Unknown:
					unknown++
				case f.Fixed:
					fixed++
				case f.FixError != "":
					failed++
				}
			},
			Note: func(note string) { notes = append(notes, note) },
			Progress: func(resource string, count int) {
				progress.show(fmt.Sprintf("Read %d %s; %s, %d fixed", count, resource, counted(findings.count, "finding"), fixed))
			},
		}
		if *fix {
			pass.Repairs = cluster.NewPacer(*rate)
		}
		err = pass.Run(cmd.Context())
		progress.clear()

		if err := findings.close(); err != nil {
			return err
		}
		printNotes(cmd, notes...)

		left := findings.count - unknown - fixed
		summary := counted(left+fixed, "finding")
		if *fix {
			summary += fmt.Sprintf(", %d fixed, %d left", fixed, left)
		}
		if failed > 0 {
			return errors.Join(err, fmt.Errorf("%s; %s failed, each for the reason shown", summary, counted(failed, "repair")))
		}
		if err = conclude(err, left, summary+"."); err == nil {
			fmt.Fprintln(cmd.ErrOrStderr(), summary+".")
		}
		return err
	}
	return cmd
}

// auditOutput always has a kind, a name and fixed. status leaves them out where they are empty.
type auditOutput struct {
	Problem   string `json:"problem"`
	Kind      string `json:"kind"`
	Namespace string `json:"namespace,omitempty"`
	Name      string `json:"name"`
	inspect.Finding
	Fixed    bool   `json:"fixed"`
	FixError string `json:"fixError,omitempty"`
}

func findingRow(f auditOutput) []string {
	remedy := f.Remedy
	if f.Fixed {
		remedy = "fixed"
	} else if f.FixError != "" {
		remedy = "NOT FIXED: " + f.FixError
	}
	return []string{f.Problem, f.Object(), f.Detail, remedy}
}
