package cli

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/tools/clientcmd"

	"github.com/karmada-guard/karmada-guard/pkg/cluster"
	"github.com/karmada-guard/karmada-guard/pkg/config"
	"github.com/karmada-guard/karmada-guard/pkg/policy"
)

type clusterFlags struct{ kubeconfig, context string }

func addClusterFlags(cmd *cobra.Command) *clusterFlags {
	var f clusterFlags
	cmd.Flags().StringVar(&f.kubeconfig, "kubeconfig", "", "kubeconfig of the guarded API server (default $KUBECONFIG, ~/.kube/config or the pod's ServiceAccount)")
	cmd.Flags().StringVar(&f.context, "context", "", "the kubeconfig context to use")
	return &f
}

func (f *clusterFlags) connect() (*cluster.Client, error) {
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
	return cluster.New(access)
}

// connectAndDiscover connects, and loads the config with the names that a guard would discover.
func (f *clusterFlags) connectAndDiscover(cmd *cobra.Command, configFile string) (client *cluster.Client, p *policy.Policy, undiscovered, err error) {
	if p, err = config.Load(configFile); err != nil {
		return nil, nil, nil, err
	}
	if client, err = f.connect(); err != nil {
		return nil, nil, nil, err
	}
	if _, err := client.Objects(cluster.Namespaces).Get(cmd.Context(), "", metav1.NamespaceDefault); err != nil {
		return nil, nil, nil, fmt.Errorf("%w\nCheck that --kubeconfig and --context lead to the guarded API server", err)
	}
	if p.Discovers() {
		if p.Discovered, err = client.Discover(cmd.Context()); err != nil {
			undiscovered = fmt.Errorf("could not discover every namespace, so some may have been missed; try again, or list them and set namespaces.discover: false: %w", err)
		}
	}
	return client, p, undiscovered, nil
}
