package cli

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/util/wait"

	"github.com/karmada-guard/karmada-guard/pkg/cluster"
	"github.com/karmada-guard/karmada-guard/pkg/policy"
	"github.com/karmada-guard/karmada-guard/pkg/rules"
	"github.com/karmada-guard/karmada-guard/pkg/verify"
)

func newVerifyCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "verify",
		Short: "Check with dry runs that the installed guard works",
		Long: `Prove with server-side dry runs that each rule of the config is in force, and
name the likely cause if one is not. Nothing is stored.

The exit code is 1 if a check fails. Otherwise it is 2 if one is unknown, which
means that it could not run, for any reason but a lack of rights.`,
		Example: `  karmada-guard verify --kubeconfig karmada.config
  karmada-guard verify --config config.yaml --wait 3m`,
		Args: cobra.NoArgs,
	}
	configFile, clusterFlags, format := addPublishedConfigFlag(cmd), addClusterFlags(cmd), addOutputFlag(cmd)
	timeout := cmd.Flags().Duration("wait", 0, "keep trying for this long, as after an install or a config change")

	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		// A mistake in the file or the kubeconfig would not go away, so it is not waited for.
		client, fromFile, err := clusterFlags.connectWithFile(*configFile)
		if err != nil {
			return err
		}

		var results []verify.Result
		var p *policy.Policy
		start := time.Now()
		// An interruption shows the last results.
		interruption := wait.PollUntilContextCancel(cmd.Context(), 2*time.Second, true, func(ctx context.Context) (bool, error) {
			nextPolicy, next, nextErr := verifyOnce(ctx, client, fromFile)
			if ctx.Err() != nil {
				return false, ctx.Err()
			}
			p, results, err = nextPolicy, next, nextErr
			return err == nil && conclusion(results) == nil || time.Since(start) >= *timeout, nil
		})
		if results == nil {
			return cmp.Or(err, interruption)
		}

		checks := newReport(cmd.OutOrStdout(), format, "checks", []string{"CHECK", "STATUS", "DETAIL"}, func(r verify.Result) []string {
			return []string{r.Check, string(r.Status), r.Detail}
		})
		for _, result := range results {
			checks.add(result)
		}
		if err := checks.close(); err != nil {
			return err
		}
		if err = conclusion(results); err == nil {
			printNotes(cmd, unenforcedNote(p, results)...)
		}
		printNotes(cmd, missingRightsNote(results)...)
		return err
	}
	return cmd
}

// verifyOnce takes nil for the published config.
func verifyOnce(ctx context.Context, client *cluster.Client, p *policy.Policy) (*policy.Policy, []verify.Result, error) {
	p, err := configFor(ctx, client, p)
	if err != nil {
		return nil, nil, err
	}
	results, err := verify.Run(ctx, client, p)
	return p, results, err
}

func conclusion(results []verify.Result) error {
	if causes := causesOf(results, verify.Failed); len(causes) > 0 {
		return verdict("Likely cause: " + strings.Join(causes, "\nLikely cause: "))
	}
	if causes := causesOf(results, verify.Unknown); len(causes) > 0 {
		return errors.New("some checks could not run: " + strings.Join(causes, "\n"))
	}
	return nil
}

func missingRightsNote(results []verify.Result) []string {
	var checks []string
	for _, result := range results {
		if result.Status == verify.Unknown && result.Cause == "" {
			checks = append(checks, result.Check)
		}
	}
	if checks == nil {
		return nil
	}
	return []string{counted(len(checks), "check") + " could not run for lack of rights: " + strings.Join(checks, ", ")}
}

// causesOf returns each cause once, with the API server's words for its first occurrence.
func causesOf(results []verify.Result, status verify.Status) []string {
	var causes []string
	for _, result := range results {
		gist, _, _ := strings.Cut(result.Cause, " (")
		isListed := slices.ContainsFunc(causes, func(cause string) bool { return strings.HasPrefix(cause, gist) })
		if result.Status == status && gist != "" && !isListed {
			causes = append(causes, result.Cause)
		}
	}
	return causes
}

// unenforcedNote keeps a row of passed checks from being taken for protection.
func unenforcedNote(p *policy.Policy, results []verify.Result) []string {
	var warning []string
	for _, rule := range rules.Names {
		if rules.Enabled(p, rule) && rules.ActionOf(p, rule) == policy.Warn {
			warning = append(warning, string(rule))
		}
	}
	enforces := slices.ContainsFunc(results, func(r verify.Result) bool {
		action := rules.ActionOf(p, policy.Rule(r.Check))
		return r.Status == verify.Passed && (action == policy.Deny || action == policy.Strip)
	})
	const nothing = "nothing is enforced: no deletion was refused, and no key was kept off a copy"
	switch inWarnMode := "in Warn mode, and letting every write through: " + strings.Join(warning, ", "); {
	case enforces && warning == nil:
		return nil
	case enforces:
		return []string{inWarnMode}
	case warning == nil:
		return []string{nothing}
	default:
		return []string{nothing, inWarnMode}
	}
}
