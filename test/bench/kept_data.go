package main

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/karmada-guard/karmada-guard/test/harness"
)

const (
	dataBindings     = 5000
	workloadBindings = 5000
)

// keptData installs the guard on a fleet whose claims are delivered already.
func (b *bench) keptData(ctx context.Context) error {
	clusters := b.api.StartClusterAPI()
	clusters.Add("member1", "", "")
	for _, name := range []string{"demo", "shop", "karmada-es-member1"} {
		if _, err := b.api.CreateNamespace(ctx, name, nil); err != nil {
			return err
		}
	}
	var creations errgroup.Group
	creations.SetLimit(8)
	for i := range workloadBindings {
		creations.Go(func() error {
			_, err := b.createBinding(ctx, fmt.Sprint("web-", i))
			return err
		})
	}
	for i := range dataBindings {
		creations.Go(func() error { return b.createClaimBinding(ctx, i) })
	}
	if err := errors.Join(creations.Wait(), clusters.Register(ctx, "demo")); err != nil {
		return err
	}

	start := time.Now()
	g, err := b.startGuard(ctx, "", true)
	if err != nil {
		return err
	}
	err = harness.Await(ctx, 15*time.Minute, func() error {
		time.Sleep(time.Second)
		exported, err := g.Metrics(ctx)
		if !strings.Contains(exported, `bindings_at_risk{reason="unkept-data"} 0`+"\n") {
			return errors.Join(errors.New("some claims are not kept yet"), err)
		}
		return nil
	})
	took := time.Since(start)
	if err = errors.Join(err, b.checkAllListed(ctx)); err != nil {
		return err
	}
	header("Installed on", "All listed after, s", "Peak RSS, MiB")
	row("5,000 bindings of claims, and 5,000 of workloads", "%.0f", took.Seconds(), memory(g.PID(), peak))
	return nil
}

// createClaimBinding keeps the recorded binding's metadata, which is most of its size.
func (b *bench) createClaimBinding(ctx context.Context, i int) error {
	var binding, rest unstructured.Unstructured
	spec := fmt.Sprintf(`{"kind":"ResourceBinding","spec":{`+
		`"resource":{"apiVersion":"v1","kind":"PersistentVolumeClaim","namespace":"shop","name":"data-%d"},`+
		`"requiredBy":[{"namespace":"shop","name":"web-%[1]d","clusters":[{"name":"member1","replicas":1}]}]}}`, i)
	if err := errors.Join(binding.UnmarshalJSON([]byte(storedBinding)), rest.UnmarshalJSON([]byte(spec))); err != nil {
		return err
	}
	binding.Object["spec"] = rest.Object["spec"]
	binding.SetName(fmt.Sprint("data-", i))
	binding.SetResourceVersion("")
	_, err := b.api.Dynamic.Resource(shopBindings).Namespace("shop").Create(ctx, &binding, metav1.CreateOptions{})
	return err
}

// checkAllListed does not take the guard's word for it.
func (b *bench) checkAllListed(ctx context.Context) error {
	list, err := b.api.Dynamic.Resource(shopBindings).Namespace("shop").List(ctx, metav1.ListOptions{})
	if err != nil {
		return err
	}
	listed := 0
	for _, binding := range list.Items {
		if entries, _, _ := unstructured.NestedSlice(binding.Object, "spec", "requiredBy"); len(entries) == 2 {
			listed++
		}
	}
	if listed != dataBindings {
		return fmt.Errorf("%d of %d bindings have the guard's entry", listed, dataBindings)
	}
	return nil
}
