package cli

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/util/wait"

	"github.com/karmada-guard/karmada-guard/pkg/verify"
)

func newVerifyCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "verify",
		Short: "Prove that the installed guard is in force",
		Long: `Prove with server-side dry runs that each rule of the config is in force, and
name the likely cause if one is not. Nothing is stored.

The exit code is 1 if a check fails.`,
		Example: "  karmada-guard verify --config config.yaml --kubeconfig karmada.config",
		Args:    cobra.NoArgs,
	}
	configFile, clusterFlags, format := addConfigFlag(cmd), addClusterFlags(cmd), addOutputFlag(cmd)
	timeout := cmd.Flags().Duration("wait", 0, "keep trying for this long, as after an install or a config change")

	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		var results []verify.Result
		var causes []string
		start := time.Now()
		err := wait.PollUntilContextCancel(cmd.Context(), 2*time.Second, true, func(ctx context.Context) (bool, error) {
			// A name that could not be discovered only means one namespace fewer to try.
			client, p, _, err := clusterFlags.connectAndDiscover(cmd, *configFile)
			if err == nil {
				results, err = verify.Run(ctx, client, p)
			}
			causes = causesOf(results)
			return len(causes) == 0 || time.Since(start) >= *timeout, err
		})
		// An interruption shows the last results.
		if err != nil && (results == nil || !wait.Interrupted(err)) {
			return err
		}

		checks := newReport(cmd.OutOrStdout(), format, "checks", []string{"CHECK", "STATUS", "DETAIL"}, func(r verify.Result) []string {
			return []string{r.Check, string(r.Status), r.Detail}
		})
		for _, result := range results {
			checks.add(result)
		}
		if err := checks.close(); err != nil || len(causes) == 0 {
			return err
		}
		return verdict("Likely cause: " + strings.Join(causes, "\nLikely cause: "))
	}
	return cmd
}

// causesOf returns each cause once, with the API server's words for its first occurrence.
func causesOf(results []verify.Result) []string {
	var causes []string
	for _, result := range results {
		gist, _, _ := strings.Cut(result.Cause, " (")
		if result.Status == verify.Failed && !slices.ContainsFunc(causes, func(cause string) bool { return strings.HasPrefix(cause, gist) }) {
			causes = append(causes, result.Cause)
		}
	}
	return causes
}
