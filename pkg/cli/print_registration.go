package cli

import (
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/karmada-guard/karmada-guard/pkg/config"
	"github.com/karmada-guard/karmada-guard/pkg/registration"
)

func newPrintRegistrationCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "registration",
		Short:   "Write the webhook configurations that serve would apply",
		Example: "  karmada-guard print registration --config config.yaml --url https://guard.example.com --ca-file ca.crt",
		Args:    cobra.NoArgs,
	}
	configFile, endpointFlags := addConfigFlag(cmd), addEndpointFlags(cmd)
	caFile := cmd.Flags().String("ca-file", "", "PEM file for the caBundle; without it, the bundle is left for you to inject")

	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		p, err := config.Load(*configFile)
		if err != nil {
			return err
		}
		endpoint, err := endpointFlags.parse()
		if err != nil {
			return err
		}
		var bundle registration.Bundle
		if *caFile != "" {
			text, err := os.ReadFile(*caFile)
			if err != nil {
				return fmt.Errorf("--ca-file: %w", err)
			}
			if bundle = registration.ParseBundle(text); len(bundle) == 0 {
				return fmt.Errorf("--ca-file: %s holds no PEM certificate", *caFile)
			}
		}
		if p.Discovers() || p.HasTrees() {
			printNotes(cmd, "serve also adds the namespaces that it discovers, and the ancestors of managed sub-namespaces; this output lacks them")
		}
		r := registration.Build(p, endpoint, registration.FormatBundle(bundle))
		return printManifests(cmd.OutOrStdout(), r.Mutating, r.Validating)
	}
	return cmd
}
