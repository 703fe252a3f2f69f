package health

import (
	"context"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/karmada-guard/karmada-guard/pkg/cluster"
	"github.com/karmada-guard/karmada-guard/pkg/policy"
)

const restartKarmada = "restart karmada-controller-manager, which then writes the Works again"

func (c *Check) apis(ctx context.Context) error {
	c.State.Clusters, c.ClustersErr = c.Client.Clusters(ctx)
	noClusters := apierrors.IsNotFound(c.ClustersErr)
	// The default namespace holds no Works, so this costs nothing.
	c.NoWorks = apierrors.IsNotFound(c.Client.Objects(cluster.Works).In(metav1.NamespaceDefault).MetadataOnly().Each(ctx, "", func(*policy.Object) {}, nextPage))
	isSpace := func(namespace *policy.Object) bool { return strings.HasPrefix(namespace.Name, policy.ExecutionPrefix) }
	if c.NoWorks && noClusters && !slices.ContainsFunc(sorted(c.State.Namespaces), isSpace) {
		return ErrNotKarmada
	}
	if c.NoWorks {
		c.Report(Finding{
			Problem: "missing-work-crd", Kind: "CustomResourceDefinition", Name: policy.WorkCRD, Detail: "is missing, so Karmada delivers nothing, and what it had delivered is gone",
			Remedy: "put it back, then " + restartKarmada + "; in the source of your Karmada release, run: kubectl apply --server-side -f charts/karmada/_crds/bases/work/work.karmada.io_works.yaml",
		})
	}
	if noClusters {
		c.ClustersErr = nil
		c.Report(Finding{
			Problem: "missing-cluster-api", Kind: "APIService", Name: policy.ClusterAPIService,
			Detail: "is missing, so Karmada sees no Cluster, and neither schedules nor delivers anything", Remedy: c.restoreClusterAPI(ctx),
		})
	}
	return nil
}

// restoreClusterAPI rebuilds the APIService from its Service. Every installer signs that server with the control plane's own CA.
func (c *Check) restoreClusterAPI(ctx context.Context) string {
	const byInstaller = "have Karmada's installer apply it again"
	ctx, cancel := context.WithTimeout(ctx, cluster.RequestTimeout)
	defer cancel()
	for _, namespace := range sorted(c.State.Namespaces) {
		if role, _ := c.Policy.Role(namespace); role != policy.InstallRole || c.Policy.Parent(namespace) != "" {
			continue
		}
		var services corev1.ServiceList
		list, err := c.Client.Dynamic.Resource(cluster.V1(policy.Resource{Name: "services"})).Namespace(namespace.Name).List(ctx, metav1.ListOptions{})
		if err != nil || runtime.DefaultUnstructuredConverter.FromUnstructured(list.UnstructuredContent(), &services) != nil {
			break
		}
		for _, service := range services.Items {
			if !strings.HasSuffix(service.Name, "aggregated-apiserver") {
				continue
			}
			port := append(service.Spec.Ports, corev1.ServicePort{Port: 443})[0].Port
			// JSON, since kubectl 1.30 reads no YAML that begins with a brace.
			template := fmt.Sprintf(`{"apiVersion":"apiregistration.k8s.io/v1","kind":"APIService","metadata":{"name":%q},"spec":{"group":"cluster.karmada.io","version":"v1alpha1",`+
				`"groupPriorityMinimum":2000,"versionPriority":10,"service":{"namespace":%q,"name":%q,"port":%d},"caBundle":"{{index .clusters 0 "cluster" "certificate-authority-data"}}"}}`,
				policy.ClusterAPIService, service.Namespace, service.Name, port)
			return byInstaller + ", or run: kubectl config view --minify --flatten --output go-template=" + policy.ShellWord(template) + " | kubectl create -f -"
		}
	}
	return byInstaller
}

func (c *Check) unlockedAPIs(ctx context.Context) error {
	err := c.Client.Objects(cluster.V1(policy.CRDResource)).MetadataOnly().Each(ctx, "", func(crd *policy.Object) {
		crd.Kind = "CustomResourceDefinition"
		c.Unlock(ctx, policy.CRDResource, crd)
	}, nextPage)
	apiService, getErr := c.Client.Objects(cluster.V1(policy.APIServiceResource)).Get(ctx, "", policy.ClusterAPIService)
	if getErr == nil {
		c.Unlock(ctx, policy.APIServiceResource, apiService)
	} else if !apierrors.IsNotFound(getErr) {
		return getErr
	}
	return err
}
