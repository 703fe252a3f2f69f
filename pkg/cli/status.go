package cli

import (
	"context"
	"fmt"
	"runtime/debug"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/spf13/cobra"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/yaml"

	"github.com/karmada-guard/karmada-guard/pkg/config"
	"github.com/karmada-guard/karmada-guard/pkg/inspect"
	"github.com/karmada-guard/karmada-guard/pkg/policy"
)

func newStatusCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "status",
		Short: "Show what is protected now, and what needs attention",
		Long: `Show whether a guard is alive and registered, each rule's mode, the protected
namespaces and objects, and the excluded keys; then whatever needs attention in
the guard or the fleet, the most urgent first, each with its remedy. It only
reads. The last line says what it did not check, and which command does.

With --namespace it reports on that namespace's workloads, and needs only the
rights of the role "view" there.

The exit code is 1 if something needs attention. Otherwise it is 2 if a check
could not run, for any reason but a lack of rights.`,
		Example: `  karmada-guard status --kubeconfig karmada.config
  karmada-guard status -o wide
  karmada-guard status --namespace shop`,
		Args: cobra.NoArgs,
	}
	configFile, clusterFlags := addPublishedConfigFlag(cmd), addClusterFlags(cmd)
	format := addChoiceFlag(cmd, "output", "o", "output format; wide lists everything that table groups", "table", "wide", "json", "yaml")
	leaseNamespace := addLeaseFlag(cmd)
	namespace := cmd.Flags().StringP("namespace", "n", "", "report on this namespace alone")

	read := func(ctx context.Context, p *policy.Policy) (*inspect.Snapshot, error) {
		if *namespace != "" {
			client, err := clusterFlags.connect()
			if err != nil {
				return nil, err
			}
			return inspect.ReadNamespace(ctx, client, *namespace, p, *leaseNamespace)
		}
		client, stored, err := clusterFlags.connectToGuard(ctx)
		if apierrors.IsForbidden(err) {
			return nil, fmt.Errorf("%w. With rights in one namespace only, give --namespace", err)
		} else if err != nil {
			return nil, err
		}
		if p == nil {
			// Without a config, status says so, and reports on the guard alone.
			p, _ = stored.Config()
		}
		return inspect.ReadWithGuard(ctx, client, stored, p, *leaseNamespace)
	}
	cmd.RunE = func(cmd *cobra.Command, _ []string) (err error) {
		// Every finding is held until all are sorted. By default, the heap would grow to twice their size.
		debug.SetGCPercent(50)
		var p *policy.Policy
		if *configFile != "" {
			if p, err = config.Load(*configFile); err != nil {
				return err
			}
		}
		snapshot, err := read(cmd.Context(), p)
		if err != nil {
			return err
		}
		s, err := inspect.StatusOf(cmd.Context(), snapshot)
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
