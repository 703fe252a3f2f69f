package cli

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"
	"sigs.k8s.io/yaml"

	"github.com/karmada-guard/karmada-guard/pkg/policy"
	"github.com/karmada-guard/karmada-guard/pkg/rules"
	"github.com/karmada-guard/karmada-guard/pkg/translate"
)

func newPrintAccurateCommand() *cobra.Command {
	return printSettings(&cobra.Command{
		Use:     "accurate",
		Short:   "Write the exclusion list as values for Accurate's Helm chart",
		Example: "  karmada-guard print accurate --config config.yaml > accurate-excludes.yaml",
	}, func(p *policy.Policy) (text string, notes []string, err error) {
		var values struct {
			Controller struct {
				Config map[string][]string `json:"config"`
			} `json:"controller"`
		}
		values.Controller.Config = map[string][]string{}
		for _, field := range policy.Fields {
			globs, more := translate.Accurate(&p.Exclusions, field)
			values.Controller.Config[rules.AccurateSetting(field)], notes = globs, append(notes, more...)
		}
		if !p.NotInherited.Empty() {
			notes = append(notes, "notInherited: Accurate has no such setting; the guard handles it")
		}
		content, err := yaml.Marshal(values)
		return string(content), notes, err
	})
}

func newPrintHNCCommand() *cobra.Command {
	return printSettings(&cobra.Command{
		Use:     "hnc",
		Short:   "Write the exclusion list as flags for HNC's manager, one on each line",
		Example: "  karmada-guard print hnc --config config.yaml",
	}, func(p *policy.Policy) (string, []string, error) {
		flags, notes := translate.HNC(p)
		return strings.Join(flags, "\n") + "\n", notes, nil
	})
}

func printSettings(cmd *cobra.Command, settings func(*policy.Policy) (text string, notes []string, err error)) *cobra.Command {
	configFile, clusterFlags := addPublishedConfigFlag(cmd), addClusterFlags(cmd)
	cmd.Args = cobra.NoArgs
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		p, err := clusterFlags.loadConfig(cmd.Context(), *configFile)
		if err != nil {
			return err
		}
		text, notes, err := settings(p)
		if err != nil {
			return err
		}
		printNotes(cmd, notes...)
		_, err = fmt.Fprint(cmd.OutOrStdout(), text)
		return err
	}
	return cmd
}
