package main

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/yaml"

	"github.com/karmada-guard/karmada-guard/pkg/karmada"
	"github.com/karmada-guard/karmada-guard/test/harness"
)

// claimBinding and moveToOslo are what Karmada's dependencies distributor writes.
const (
	claimBinding = `
apiVersion: work.karmada.io/v1alpha2
kind: ResourceBinding
metadata: {namespace: shop, name: data-persistentvolumeclaim}
spec:
  resource: {apiVersion: v1, kind: PersistentVolumeClaim, namespace: shop, name: data}
  requiredBy: [{namespace: shop, name: db-deployment, clusters: [{name: tokyo}]}]
`
	moveToOslo = `[{"op": "replace", "path": "/spec/requiredBy/0/clusters", "value": [{"name": "oslo"}]}]`
)

func (t *tour) moveClaim(ctx context.Context) error {
	t.clusters.Add("oslo", "karmada-cluster", "karmada-cluster")
	var binding unstructured.Unstructured
	if err := yaml.Unmarshal([]byte(claimBinding), &binding); err != nil {
		return err
	}
	bindings := t.api.Dynamic.Resource(karmada.ResourceBindings.GVR()).Namespace(binding.GetNamespace())
	if _, err := bindings.Create(ctx, &binding, metav1.CreateOptions{}); err != nil {
		return err
	}
	if _, err := bindings.Patch(ctx, binding.GetName(), types.JSONPatchType, []byte(moveToOslo), metav1.PatchOptions{}); err != nil {
		return err
	}
	return t.showCommand(ctx, "tokyo", "kept")
}

func (t *tour) deleteKeptClaim(ctx context.Context) error {
	return t.showCommand(ctx, "Karmada now deletes", "kept", "--delete", "data", "--member=tokyo", "--yes")
}

// showCommand fails unless the command prints what is wanted.
func (t *tour) showCommand(ctx context.Context, want string, args ...string) error {
	binary, err := harness.Binary()
	if err != nil {
		return err
	}
	output, err := harness.Output(exec.CommandContext(ctx, binary, append(args, "--kubeconfig", t.api.Kubeconfig)...))
	if err != nil || !strings.Contains(output, want) {
		return errors.Join(fmt.Errorf("the command printed no %q: %s", want, output), err)
	}
	fmt.Println("   $ karmada-guard", strings.Join(args, " "))
	for line := range strings.Lines(strings.TrimSpace(output) + "\n") {
		fmt.Print("   ", line)
	}
	return nil
}
