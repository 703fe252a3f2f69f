package cli

import (
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/spf13/cobra"
	"sigs.k8s.io/yaml"

	"github.com/karmada-guard/karmada-guard/pkg/config"
	"github.com/karmada-guard/karmada-guard/pkg/inspect"
)

func newStatusCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "status",
		Short: "Show what is protected now, and what needs attention",
		Long: `Show whether a guard is alive and registered, each rule's mode, the protected
namespaces and the excluded keys; then whatever needs attention in the guard or
the fleet, each with its remedy. It only reads. The last line says what it did
not check, and which command does.

The exit code is 1 if something needs attention. Otherwise it is 2 if a check
could not run, for any reason but a lack of rights.`,
		Example: `  karmada-guard status --kubeconfig karmada.config
  karmada-guard status -o wide`,
		Args: cobra.NoArgs,
	}
	configFile, clusterFlags := addPublishedConfigFlag(cmd), addClusterFlags(cmd)
	format := addChoiceFlag(cmd, "output", "o", "output format; wide lists everything that table groups", "table", "wide", "json", "yaml")
	leaseNamespace := addLeaseFlag(cmd)

	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		ctx := cmd.Context()
		client, stored, err := clusterFlags.connectToGuard(ctx)
		if err != nil {
			return err
		}
		// Without a config, status says so, and reports on the guard alone.
		p, _ := stored.Config()
		if *configFile != "" {
			if p, err = config.Load(*configFile); err != nil {
				return err
			}
		}
		snapshot, err := inspect.ReadWithGuard(ctx, client, stored, p, *leaseNamespace)
		if err != nil {
			return err
		}
		s, err := inspect.StatusOf(ctx, snapshot)
		if err := printStatus(cmd, s, format.value); err != nil {
			return err
		}
		known := slices.DeleteFunc(s.Attention, func(f inspect.Finding) bool { return f.Problem == inspect.Unknown })
		return conclude(err, len(known), counted(len(known), "thing")+" to attend to.")
	}
	return cmd
}

func printStatus(cmd *cobra.Command, s *inspect.Status, format string) error {
	if format == "table" || format == "wide" {
		printNotes(cmd, s.Notes...)
		return statusTable{s, format == "wide"}.write(cmd.OutOrStdout())
	}
	text, err := json.Marshal(s, jsontext.WithIndent("  "), jsontext.AllowInvalidUTF8(true))
	if text = append(text, '\n'); err == nil && format == "yaml" {
		text, err = yaml.JSONToYAML(text)
	}
	if err == nil {
		_, err = cmd.OutOrStdout().Write(text)
	}
	return err
}
