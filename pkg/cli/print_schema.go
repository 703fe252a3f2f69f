package cli

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/karmada-guard/karmada-guard/pkg/config"
)

func newPrintSchemaCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "schema",
		Short:   "Write the config file's JSON Schema, for editors and Helm",
		Example: "  karmada-guard print schema > config.schema.json",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			schema, err := config.Schema()
			if err != nil {
				return err
			}
			_, err = fmt.Fprintf(cmd.OutOrStdout(), "%s\n", schema)
			return err
		},
	}
}
