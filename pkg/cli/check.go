package cli

import (
	"errors"
	"fmt"
	"net/http"
	"strings"

	"github.com/spf13/cobra"

	"github.com/karmada-guard/karmada-guard/pkg/check"
	"github.com/karmada-guard/karmada-guard/pkg/config"
	"github.com/karmada-guard/karmada-guard/pkg/message"
	"github.com/karmada-guard/karmada-guard/pkg/override"
	"github.com/karmada-guard/karmada-guard/pkg/policy"
)

func newCheckCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "check [FILE | FOLDER | -]...",
		Short: "Validate a config, and show what it would do to manifests",
		Long: `Validate a config and, for manifests or AdmissionReviews, show what would be
labelled, stripped or refused, and why. It needs no cluster. A folder with a
kustomization is built first, offline. Notes on standard error say what was not
judged, and which of Karmada's Works would depend on the guard being up.

The exit code is 1 if the config is invalid or anything would be refused, and 2
if some input cannot be read or built, or there is no object in it.`,
		Example: `  karmada-guard check --config config.yaml
  karmada-guard check --values values.yaml manifests/ --exclude '*.tmpl.yaml'
  helm template shop ./chart | karmada-guard check --config config.yaml -`,
	}
	configFile := cmd.Flags().String("config", "", "the config file")
	valuesFiles := cmd.Flags().StringArray("values", nil, "a values file of the Helm chart, to take the config from; repeat it to merge several")
	cmd.MarkFlagsOneRequired("config", "values")
	cmd.MarkFlagsMutuallyExclusive("config", "values")
	must(errors.Join(cmd.MarkFlagFilename("config", "yaml", "yml", "json"), cmd.MarkFlagFilename("values", "yaml", "yml", "json")))
	excluded := cmd.Flags().StringArray("exclude", nil, "a file or folder to leave out, by a shell pattern for its name or path; repeat it for more")
	format := addOutputFlag(cmd)

	cmd.RunE = func(cmd *cobra.Command, paths []string) error {
		if err := check.Patterns(*excluded).Validate(); err != nil {
			return fmt.Errorf("--exclude %w", err)
		}
		flag, files := "--config", []string{*configFile}
		load := func(...string) (*policy.Policy, error) { return config.Load(*configFile) }
		if len(*valuesFiles) > 0 {
			flag, files, load = "--values", *valuesFiles, config.LoadValues
		}
		p, err := load(files...)
		if invalid, found := errors.AsType[*config.InvalidError](err); found {
			return verdict(invalid.Error())
		}
		if err != nil {
			return err
		}
		if faults := check.UnmatchableResources(p); len(faults) > 0 {
			prefix := strings.Join(files, ", ") + ": "
			return verdict(prefix + strings.Join(faults, "\n"+prefix))
		}
		results := newReport(cmd.OutOrStdout(), format, "results", []string{"FILE", "OBJECT", "OUTCOME", "CAUSE", "DETAIL"}, func(r check.Result) []string {
			return []string{r.File, objectName(r.Kind, r.Namespace, r.Name), string(r.Outcome), r.Cause, r.Detail}
		})
		// One of kustomize's built-in plugins could still name a file by its URL.
		// This is never undone, since a build may still be running when an interrupted check returns.
		http.DefaultTransport = noNetwork{}
		refusals, withConfig := 0, flagForEach(flag, files)
		var notes []string
		err = check.Paths(p, paths, *excluded, cmd.InOrStdin(), func(result check.Result) {
			if result.Kind == "" {
				notes = append(notes, cell(result.File+": "+strings.Replace(result.Detail, "--config CONFIG", withConfig, 1)))
			} else if results.add(result); result.Outcome == check.Refused {
				refusals++
			}
		})
		if err != nil {
			err = errors.New(strings.ReplaceAll(err.Error(), "--config CONFIG", withConfig))
		}
		err = errors.Join(err, results.close())
		printNotes(cmd, append(notes, override.Notes(p)...)...)
		if p.Exclusions.Idle {
			fmt.Fprintln(cmd.ErrOrStderr(), "warning:", policy.IdleWarning)
		}
		switch {
		case err != nil:
			return err
		case refusals > 0:
			return verdict(counted(refusals, "write") + " would be refused.")
		case len(paths) == 0 && format.value == "table":
			fmt.Fprintf(cmd.OutOrStdout(), "%s is valid (config %s).\n", strings.Join(files, " with "), p.Hash)
		}
		return nil
	}
	return cmd
}

func flagForEach(flag string, files []string) string {
	var words []string
	for _, file := range files {
		words = append(words, flag, message.ShellWord(file))
	}
	return strings.Join(words, " ")
}

type noNetwork struct{}

func (noNetwork) RoundTrip(*http.Request) (*http.Response, error) {
	return nil, errors.New("it is remote, and check fetches nothing")
}
