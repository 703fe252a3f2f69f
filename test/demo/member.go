package main

import (
	"context"
	"fmt"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/karmada-guard/karmada-guard/pkg/karmada"
	"github.com/karmada-guard/karmada-guard/test/harness"
)

const executionSpace = karmada.ExecutionPrefix + "tokyo"

func (t *tour) joinAndSlip(ctx context.Context) error {
	t.clusters = t.api.StartClusterAPI()
	if err := t.clusters.Register(ctx, "demo"); err != nil {
		return err
	}
	t.clusters.Add("tokyo", "karmada-cluster", "karmada-cluster")
	if _, err := t.api.CreateNamespace(ctx, executionSpace, map[string]string{karmada.SystemLabel: "true"}); err != nil {
		return err
	}
	return t.refuse(ctx, executionSpace)
}

func (t *tour) deleteWorks(ctx context.Context) error {
	shop, err := t.api.CreateNamespace(ctx, "shop", nil)
	if err != nil {
		return err
	}
	work := harness.NewWork(executionSpace, "shop", nil, nil)
	work.Manifest().SetKind("Namespace")
	work.OwnerReferences = []metav1.OwnerReference{{APIVersion: "v1", Kind: "Namespace", Name: shop.Name, UID: shop.UID}}
	if _, err := t.api.CreateWork(ctx, work); err != nil {
		return err
	}
	asKubectl := metav1.DeleteOptions{PropagationPolicy: new(metav1.DeletePropagationBackground)}
	return showRefusal(t.api.Dynamic.Resource(harness.Works).Namespace(executionSpace).Delete(ctx, work.Name, asKubectl))
}

func (t *tour) unjoin(ctx context.Context) error {
	t.clusters.Terminate("tokyo")
	namespaces := t.api.CoreV1().Namespaces()
	if err := namespaces.Delete(ctx, executionSpace, metav1.DeleteOptions{}); err != nil {
		return err
	}
	namespace, err := namespaces.Get(ctx, executionSpace, metav1.GetOptions{})
	if err != nil {
		return err
	}
	fmt.Printf("   Allowed: %s is %s.\n", namespace.Name, namespace.Status.Phase)
	return nil
}
