package cli

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"

	"github.com/karmada-guard/karmada-guard/pkg/cluster"
	"github.com/karmada-guard/karmada-guard/pkg/config"
	"github.com/karmada-guard/karmada-guard/pkg/karmada"
	"github.com/karmada-guard/karmada-guard/pkg/policy"
	"github.com/karmada-guard/karmada-guard/pkg/registration"
)

type clusterFlags struct{ kubeconfig, context string }

func addClusterFlags(cmd *cobra.Command) *clusterFlags {
	var f clusterFlags
	cmd.Flags().StringVar(&f.kubeconfig, "kubeconfig", "", "kubeconfig of the guarded API server (default $KUBECONFIG, ~/.kube/config or the pod's ServiceAccount)")
	cmd.Flags().StringVar(&f.context, "context", "", "the kubeconfig context to use")
	return &f
}

func (f *clusterFlags) areSet() bool { return f.kubeconfig != "" || f.context != "" }

func (f *clusterFlags) connect() (*cluster.Client, error) {
	access, err := f.loadKubeconfig()
	if err != nil {
		return nil, err
	}
	return cluster.New(access)
}

func (f *clusterFlags) loadKubeconfig() (*rest.Config, error) {
	rules := clientcmd.NewDefaultClientConfigLoadingRules()
	rules.ExplicitPath = f.kubeconfig
	access, err := clientcmd.NewNonInteractiveDeferredLoadingClientConfig(rules, &clientcmd.ConfigOverrides{CurrentContext: f.context}).ClientConfig()
	if clientcmd.IsEmptyConfig(err) {
		return nil, errors.New("found no kubeconfig; give --kubeconfig or set KUBECONFIG")
	}
	if err != nil {
		return nil, fmt.Errorf("load the kubeconfig: %w", err)
	}
	access.UserAgent = cluster.Name + "/" + releaseVersion()
	return access, nil
}

func wrongCluster(err error) error {
	return fmt.Errorf("%w\nCheck that --kubeconfig and --context lead to the guarded API server", err)
}

// connectToGuard also reads what the guard has stored in its webhook configurations.
func (f *clusterFlags) connectToGuard(ctx context.Context) (client *cluster.Client, stored registration.Registration, err error) {
	if client, err = f.connect(); err != nil {
		return nil, stored, err
	}
	if stored, err = registration.Read(ctx, client); err != nil {
		return nil, stored, wrongCluster(err)
	}
	return client, stored, nil
}

// connectWithFile makes no request. The policy is nil if there is no file.
func (f *clusterFlags) connectWithFile(file string) (client *cluster.Client, p *policy.Policy, err error) {
	if file != "" {
		if p, err = config.Load(file); err != nil {
			return nil, nil, err
		}
	}
	if client, err = f.connect(); err != nil && file == "" {
		err = fmt.Errorf(needsCluster, err)
	}
	return client, p, err
}

const needsCluster = "without --config, the config is read from the cluster: %w"

// loadConfig reads the file or, without one, the config that is published in the cluster.
func (f *clusterFlags) loadConfig(ctx context.Context, file string) (*policy.Policy, error) {
	if file != "" {
		return config.Load(file)
	}
	client, _, err := f.connectWithFile("")
	if err != nil {
		return nil, err
	}
	return publishedConfig(ctx, client)
}

func publishedConfig(ctx context.Context, client *cluster.Client) (*policy.Policy, error) {
	stored, err := registration.Read(ctx, client)
	if err != nil {
		return nil, fmt.Errorf(needsCluster, wrongCluster(err))
	}
	p, err := stored.Config()
	if err != nil {
		return nil, wrongCluster(fmt.Errorf("%w; give --config", err))
	}
	return p, nil
}

// configFor returns the file's config or, if that is nil, the published one.
// Either way it makes sure that the API server answers, so that a wrong kubeconfig gets one clear error.
func configFor(ctx context.Context, client *cluster.Client, fromFile *policy.Policy) (*policy.Policy, error) {
	if fromFile == nil {
		return publishedConfig(ctx, client)
	}
	if _, err := client.Objects(karmada.Namespaces).Get(ctx, "", metav1.NamespaceDefault); err != nil {
		return nil, wrongCluster(err)
	}
	return fromFile, nil
}

// publishedLeaseNamespace does without the registration if that cannot be read, and says so.
func publishedLeaseNamespace(cmd *cobra.Command, client *cluster.Client) string {
	namespace, err := registration.ReadLeaseNamespace(cmd.Context(), client)
	if err != nil {
		printNotes(cmd, fmt.Sprintf("taking the Lease to be in %s, since the registration cannot be read (%v); --%s sets that",
			namespace, err, leaseFlag))
	}
	return namespace
}
