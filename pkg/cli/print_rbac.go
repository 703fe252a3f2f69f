package cli

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/spf13/cobra"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/karmada-guard/karmada-guard/pkg/cluster"
	"github.com/karmada-guard/karmada-guard/pkg/controller"
	"github.com/karmada-guard/karmada-guard/pkg/verify"
)

func newPrintRBACCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "rbac",
		Short: "Write the least privileges that serve needs for this config",
		Example: `  karmada-guard print rbac --config config.yaml | kubectl --kubeconfig karmada.config apply -f -
  karmada-guard print rbac --config config.yaml --service-account karmada-system/karmada-guard`,
		Args: cobra.NoArgs,
	}
	configFile, clusterFlags, leaseNamespace := addPublishedConfigFlag(cmd), addClusterFlags(cmd), addLeaseFlag(cmd)
	user := cmd.Flags().String("user", cluster.Name, "the user to grant them to, such as a client certificate's common name")
	account := cmd.Flags().String("service-account", "", "grant them to this NAMESPACE/NAME instead")
	cmd.MarkFlagsMutuallyExclusive("user", "service-account")
	register := cmd.Flags().Bool("register", true, "set to false if serve runs with --register=false, which needs fewer rights")
	forVerify := cmd.Flags().Bool("verify", false, "add what verify needs, which includes deleting namespaces")

	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		p, err := clusterFlags.loadConfig(cmd.Context(), *configFile)
		if err != nil {
			return err
		}
		// With --config alone, the command needs no cluster.
		if *leaseNamespace == "" && (*configFile == "" || clusterFlags.areSet()) {
			client, err := clusterFlags.connect()
			if err != nil {
				return err
			}
			*leaseNamespace = publishedLeaseNamespace(cmd, client)
		}
		subjects := []rbacv1.Subject{{APIGroup: rbacv1.GroupName, Kind: rbacv1.UserKind, Name: *user}}
		if *account != "" {
			namespace, name, _ := strings.Cut(*account, "/")
			if namespace == "" || name == "" {
				return fmt.Errorf("--service-account %q: must look like NAMESPACE/NAME", *account)
			}
			subjects[0] = rbacv1.Subject{Kind: rbacv1.ServiceAccountKind, Namespace: namespace, Name: name}
		}

		clusterRules := controller.ClusterRules(p, *register)
		if *forVerify {
			clusterRules = append(clusterRules, verify.ClusterRules(p)...)
		}
		typed := func(kind string) metav1.TypeMeta {
			return metav1.TypeMeta{APIVersion: rbacv1.SchemeGroupVersion.String(), Kind: kind}
		}
		role := func(kind string) rbacv1.RoleRef {
			return rbacv1.RoleRef{APIGroup: rbacv1.GroupName, Kind: kind, Name: cluster.Name}
		}
		global, local := metav1.ObjectMeta{Name: cluster.Name}, metav1.ObjectMeta{Name: cluster.Name, Namespace: cmp.Or(*leaseNamespace, metav1.NamespaceSystem)}
		return printManifests(cmd.OutOrStdout(),
			&rbacv1.ClusterRole{TypeMeta: typed("ClusterRole"), ObjectMeta: global, Rules: clusterRules},
			&rbacv1.ClusterRoleBinding{TypeMeta: typed("ClusterRoleBinding"), ObjectMeta: global, RoleRef: role("ClusterRole"), Subjects: subjects},
			&rbacv1.Role{TypeMeta: typed("Role"), ObjectMeta: local, Rules: cluster.LeaseRules()},
			&rbacv1.RoleBinding{TypeMeta: typed("RoleBinding"), ObjectMeta: local, RoleRef: role("Role"), Subjects: subjects})
	}
	return cmd
}
