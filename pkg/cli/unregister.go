package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/karmada-guard/karmada-guard/pkg/cluster"
	"github.com/karmada-guard/karmada-guard/pkg/karmada"
	"github.com/karmada-guard/karmada-guard/pkg/kept"
	"github.com/karmada-guard/karmada-guard/pkg/message"
	"github.com/karmada-guard/karmada-guard/pkg/override"
	"github.com/karmada-guard/karmada-guard/pkg/registration"
)

func newUnregisterCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "unregister",
		Short: "Remove the webhook configurations",
		Long: `Remove both webhook configurations and the Lease, as after an uninstall. A running
guard puts them back, so stop every replica first. To switch the guard off for a
while, use pause instead.

The labels on namespaces stay. So do the override policies and their admission
policy, unless you give --purge: deleting them puts the excluded keys back on
every copy at once.

Data is no longer kept from then on, but no copy that is kept already is deleted.`,
		Example: "  karmada-guard unregister --kubeconfig karmada.config --wait 1m",
		Args:    cobra.NoArgs,
	}
	u := unregistering{clusterFlags: addClusterFlags(cmd), leaseNamespace: addLeaseFlag(cmd)}
	flags := cmd.Flags()
	flags.DurationVar(&u.wait, "wait", 0, "wait this long for the last replica to stop, and fail if it does not")
	flags.BoolVar(&u.ignoreGone, "ignore-gone", false, "succeed if the kubeconfig's folder is empty, as for a deleted Secret, or the API server's name no longer exists")
	flags.BoolVar(&u.ignoreUnreachable, "ignore-unreachable", false, "succeed if the kubeconfig file is missing, or the API server does not answer for whatever reason")
	flags.BoolVar(&u.skipIfRunning, "skip-if-running", false, "change nothing, and succeed, if a replica is still running when --wait ends")
	flags.StringVar(&u.installedFile, "installed-file", "", "have --skip-if-running apply only while this file exists, as a sign that the guard is still installed")
	flags.BoolVar(&u.requireKubeconfig, "require-kubeconfig", false, "fail if the kubeconfig file is missing, whatever the two --ignore flags say")
	flags.BoolVar(&u.purge, "purge", false, "delete the two override policies and their admission policy too, after the webhooks")
	flags.BoolVar(&u.dryRun, "dry-run", false, "only check that the API server answers, and would allow the removal")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error { return u.run(cmd) }
	return cmd
}

type unregistering struct {
	*clusterFlags
	leaseNamespace                               *string
	installedFile                                string
	wait                                         time.Duration
	ignoreGone, ignoreUnreachable, purge, dryRun bool
	skipIfRunning, requireKubeconfig             bool
}

func (u *unregistering) run(cmd *cobra.Command) error {
	client, err := u.connect()
	if err != nil && u.kubeconfig == "" {
		return err
	}
	if *u.leaseNamespace == "" && err == nil {
		*u.leaseNamespace = publishedLeaseNamespace(cmd, client)
	}
	*u.leaseNamespace = cmp.Or(*u.leaseNamespace, metav1.NamespaceSystem)
	isMissing := errors.Is(err, fs.ErrNotExist)
	if isMissing && u.requireKubeconfig {
		return fmt.Errorf("%w\nNothing was changed. Without it the guard's webhooks cannot be removed, and they refuse some writes while no guard runs. "+
			"Put the kubeconfig Secret back, and manage it apart from this release. If Karmada is gone for good, run helm uninstall with --no-hooks. "+
			"Or stop the guard, and run this against the guarded API server:\n%s", err, u.commands())
	}
	ignored := isMissing && (u.ignoreUnreachable || u.ignoreGone && isEmptyVolume(filepath.Dir(u.kubeconfig)))
	if err == nil {
		if replica := u.awaitLastReplica(cmd.Context(), client); replica != "" {
			fmt.Fprintf(cmd.OutOrStdout(), "replica %q is still running, so nothing was changed, and the guard stays in force\n"+
				"Once no replica runs, remove its webhooks by running this against the guarded API server:\n%s\n", replica, u.commands())
			return nil
		}
		err = u.removeWebhooks(cmd, client)
		ignored = u.canIgnore(err) && cmd.Context().Err() == nil
	}
	if ignored {
		fmt.Fprintf(cmd.ErrOrStderr(), "warning: %v\nIf that API server comes back, run unregister again.\n", err)
		return nil
	}
	if err == nil && !u.dryRun {
		err = u.removeRest(cmd, client)
	}
	switch {
	case err == nil:
		return nil
	case u.dryRun:
		return fmt.Errorf("%w\nNothing was changed. Try again when the API server answers. If it is gone for good, run helm uninstall with --no-hooks", err)
	}
	return fmt.Errorf("%w\nTo finish, make sure that no replica runs, and run this against the guarded API server:\n%s", err, u.commands())
}

// awaitLastReplica returns the replica that is still running, if that is a reason to do nothing.
func (u *unregistering) awaitLastReplica(ctx context.Context, client *cluster.Client) (replica string) {
	if u.dryRun {
		return ""
	}
	if u.wait > 0 {
		client.AwaitFreeLease(ctx, *u.leaseNamespace, u.wait)
	}
	if !u.skipIfRunning || u.isUninstalled() {
		return ""
	}
	return client.RunningLeader(ctx, *u.leaseNamespace)
}

// isUninstalled is true if a replica that still runs is about to be stopped.
func (u *unregistering) isUninstalled() bool {
	_, err := os.Stat(u.installedFile)
	return u.installedFile != "" && err != nil
}

// isEmptyVolume leaves aside the entries that a kubelet keeps for itself.
func isEmptyVolume(folder string) bool {
	entries, err := os.ReadDir(folder)
	return (err == nil || errors.Is(err, fs.ErrNotExist)) && !slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return !strings.HasPrefix(e.Name(), "..") })
}

func (u *unregistering) canIgnore(err error) bool {
	if lookup, found := errors.AsType[*net.DNSError](err); found && lookup.IsNotFound && u.ignoreGone {
		return true
	}
	// Any answer but a load balancer's 503 comes from a server that is there, and that still has the webhooks.
	_, answered := errors.AsType[*apierrors.StatusError](err)
	return u.ignoreUnreachable && err != nil && (!answered || apierrors.IsServiceUnavailable(err))
}

func (u *unregistering) commands() string {
	commands := "  kubectl delete --ignore-not-found validatingwebhookconfiguration,mutatingwebhookconfiguration " + cluster.Name +
		"\n  kubectl delete --ignore-not-found --namespace " + message.ShellWord(*u.leaseNamespace) + " lease " + cluster.Name
	if u.purge {
		commands += "\n  kubectl delete --ignore-not-found clusteroverridepolicy " + override.Name + " " + override.NamespacesName +
			"\n  kubectl delete --ignore-not-found validatingadmissionpolicybinding,validatingadmissionpolicy " + override.Name
	}
	return commands
}

func (u *unregistering) removeRest(cmd *cobra.Command, client *cluster.Client) error {
	ctx, cancel := context.WithTimeout(cmd.Context(), unregisterTimeout)
	defer cancel()
	leaseErr := removeLease(ctx, client, *u.leaseNamespace)
	if leaseErr != nil && u.wait > 0 {
		return leaseErr
	}
	if leaseErr != nil {
		fmt.Fprintln(cmd.ErrOrStderr(), "warning:", leaseErr)
	}
	if !u.purge {
		noteOverridePolicy(ctx, cmd, client)
	} else if err := removeOverridePolicies(ctx, cmd, client); err != nil {
		return err
	}
	// A guard that may still run would only list the members again.
	if leaseErr == nil {
		stopKeeping(cmd, client)
	}
	return nil
}

// stopKeeping fails no uninstall. An entry that is left deletes nothing, and only keeps more than it should.
func stopKeeping(cmd *cobra.Command, client *cluster.Client) {
	// A cluster without Karmada's CRDs answers 403 too.
	if served, _, _ := client.Resolve(cmd.Context(), karmada.ResourceBindings); len(served) == 0 {
		return
	}
	switch count, err := kept.Trim(cmd.Context(), client); {
	case apierrors.IsForbidden(err):
		printNotes(cmd, fmt.Sprintf("the guard's entries in Karmada's bindings stay, if there are any, and go on keeping data (%v)", err))
	case err != nil:
		fmt.Fprintf(cmd.ErrOrStderr(), "warning: some of the guard's entries in Karmada's bindings stay; run unregister again: %v\n", err)
	case count > 0:
		printNotes(cmd, fmt.Sprintf("kept copies that stay on their members: %d; to list or delete them, run: karmada-guard kept", count))
	}
	// A failure to list the bindings has just been reported.
	if templates, _ := kept.Placements(cmd.Context(), client); len(templates) > 0 {
		printNotes(cmd, "these run where their placement no longer fits: "+strings.Join(message.List(templates, strings.Clone), ", ")+
			"; Karmada deletes each there at its next edit, and until then an unjoin of its member hangs; correct their placements")
	}
}

const unregisterTimeout = 10 * time.Second

func (u *unregistering) removeWebhooks(cmd *cobra.Command, client *cluster.Client) error {
	if u.dryRun {
		if err := u.tryRemoval(cmd.Context(), client); err != nil {
			return err
		}
		fmt.Fprintln(cmd.OutOrStdout(), "the guard can be unregistered; nothing was changed")
		return nil
	}
	ctx, cancel := context.WithTimeout(cmd.Context(), unregisterTimeout)
	defer cancel()
	removed, err := registration.Remove(ctx, client)
	for _, kind := range removed {
		fmt.Fprintf(cmd.OutOrStdout(), "%s %q deleted\n", kind, cluster.Name)
	}
	if err == nil && len(removed) == 0 {
		fmt.Fprintln(cmd.OutOrStdout(), "the guard was not registered")
	}
	return err
}

func (u *unregistering) tryRemoval(ctx context.Context, client *cluster.Client) error {
	ctx, cancel := context.WithTimeout(ctx, unregisterTimeout)
	defer cancel()
	dryRun := metav1.DeleteOptions{DryRun: []string{metav1.DryRunAll}}
	for _, remove := range []func(context.Context, string, metav1.DeleteOptions) error{
		client.Admission.ValidatingWebhookConfigurations().Delete, client.Admission.MutatingWebhookConfigurations().Delete,
	} {
		if err := remove(ctx, cluster.Name, dryRun); err != nil && !apierrors.IsNotFound(err) {
			return fmt.Errorf("a dry run of deleting the webhook configurations: %w", err)
		}
	}
	_, err := client.Leader(ctx, *u.leaseNamespace)
	return err
}

func removeLease(ctx context.Context, client *cluster.Client, namespace string) error {
	leader, err := client.Leader(ctx, namespace)
	if err != nil {
		return err
	}
	if leader.Name != "" {
		return fmt.Errorf("replica %q still holds the Lease and will register again; stop every replica, then repeat this command", leader.Name)
	}
	return client.DeleteLease(ctx, namespace)
}

func removeOverridePolicies(ctx context.Context, cmd *cobra.Command, client *cluster.Client) error {
	for _, own := range override.AllOwn {
		existed, err := override.Remove(ctx, client.Dynamic, own)
		switch {
		case err != nil:
			return fmt.Errorf("delete %s %q: %w", own.Kind, own.Name, err)
		case existed:
			fmt.Fprintf(cmd.OutOrStdout(), "%s %q deleted\n", own.Kind, own.Name)
		}
	}
	return nil
}

func noteOverridePolicy(ctx context.Context, cmd *cobra.Command, client *cluster.Client) {
	if stored, err := override.Get(ctx, client.Dynamic, override.OwnPolicy); err == nil && stored != nil {
		printNotes(cmd, fmt.Sprintf("%s %q stays, and still removes its keys. %s", override.Kind, override.Name, override.RemovalWarning))
	} else if err != nil {
		// A cluster without Karmada's CRDs answers 403 too.
		if served, _, _ := client.Resolve(ctx, karmada.ClusterOverridePolicies); len(served) > 0 {
			printNotes(cmd, fmt.Sprintf("%s %q stays, if there is one (%v). %s", override.Kind, override.Name, err, override.RemovalWarning))
		}
	}
}
