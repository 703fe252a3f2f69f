package inspect

import (
	"context"
	"fmt"
	"strings"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/karmada-guard/karmada-guard/pkg/cluster"
	"github.com/karmada-guard/karmada-guard/pkg/karmada"
	"github.com/karmada-guard/karmada-guard/pkg/message"
	"github.com/karmada-guard/karmada-guard/pkg/policy"
)

var _ = register(topic[*corev1.Service]{
	order:   90,
	applies: onControlPlane,
	read:    findClusterAPIService,
	checks: checks[*corev1.Service]{
		{"missing-work-crd", inBoth, missingWorkCRD},
		{"missing-cluster-api", inBoth, missingClusterAPI},
		{"cluster-api-unavailable", inStatus, unavailableClusterAPI},
	},
})

func missingWorkCRD(s *Snapshot, _ *corev1.Service) findings {
	if !s.NoWorks {
		return nil
	}
	return findings{about(&policy.Object{Kind: "CustomResourceDefinition", Name: karmada.WorkCRD},
		"is missing, so Karmada delivers nothing, and what it had delivered is gone",
		"put it back, then "+restartKarmada+"; in the source of your Karmada release, "+
			"run: kubectl apply --server-side -f charts/karmada/_crds/bases/work/work.karmada.io_works.yaml")}
}

func unavailableClusterAPI(s *Snapshot, _ *corev1.Service) findings {
	if s.ClustersErr == nil || apierrors.IsForbidden(s.ClustersErr) {
		return nil
	}
	return problem(fmt.Sprintf("the Clusters cannot be listed (%v), so no member can join or leave, "+
		"and Karmada uses their last known state", s.ClustersErr),
		"bring karmada-aggregated-apiserver back; the cause is in the output of: kubectl describe apiservice "+karmada.ClusterAPIService)
}

func missingClusterAPI(s *Snapshot, service *corev1.Service) findings {
	if !s.NoClusterAPI {
		return nil
	}
	remedy := "have Karmada's installer apply it again"
	if service != nil {
		remedy += ", or run: " + createAPIService(service)
	}
	return findings{about(&policy.Object{Kind: "APIService", Name: karmada.ClusterAPIService},
		"is missing, so Karmada sees no Cluster, and neither schedules nor delivers anything", remedy)}
}

// findClusterAPIService is only for a remedy, so an error is no reason to fail.
func findClusterAPIService(ctx context.Context, s *Snapshot) (*corev1.Service, error) {
	if !s.NoClusterAPI {
		return nil, nil
	}
	ctx, cancel := context.WithTimeout(ctx, cluster.RequestTimeout)
	defer cancel()
	for _, namespace := range s.Namespaces {
		if role, _ := s.Policy.Role(namespace); role != policy.InstallRole || s.Policy.Parent(namespace) != "" {
			continue
		}
		var services corev1.ServiceList
		resource := s.client.Dynamic.Resource(karmada.Services.GVR())
		list, err := resource.Namespace(namespace.Name).List(ctx, metav1.ListOptions{})
		if err != nil || runtime.DefaultUnstructuredConverter.FromUnstructured(list.UnstructuredContent(), &services) != nil {
			break
		}
		for _, service := range services.Items {
			if strings.HasSuffix(service.Name, "aggregated-apiserver") {
				return &service, nil
			}
		}
	}
	return nil, nil
}

// createAPIService relies on every installer signing that server with the control plane's own CA.
func createAPIService(service *corev1.Service) string {
	port := append(service.Spec.Ports, corev1.ServicePort{Port: 443})[0].Port
	// JSON, since kubectl 1.30 reads no YAML that begins with a brace.
	template := fmt.Sprintf(`{"apiVersion":"apiregistration.k8s.io/v1","kind":"APIService","metadata":{"name":%q},`+
		`"spec":{"group":"cluster.karmada.io","version":"v1alpha1","groupPriorityMinimum":2000,"versionPriority":10,`+
		`"service":{"namespace":%q,"name":%q,"port":%d},"caBundle":"{{index .clusters 0 "cluster" "certificate-authority-data"}}"}}`,
		karmada.ClusterAPIService, service.Namespace, service.Name, port)
	return "kubectl config view --minify --flatten --output go-template=" + message.ShellWord(template) + " | kubectl create -f -"
}
