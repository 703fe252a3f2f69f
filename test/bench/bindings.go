package main

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"

	"github.com/karmada-guard/karmada-guard/pkg/cluster"
	"github.com/karmada-guard/karmada-guard/pkg/karmada"
	"github.com/karmada-guard/karmada-guard/test/harness"
)

const (
	keptBindings = 1000
	retryRounds  = 6
)

var shopBindings = karmada.Bindings.For("shop").GVR()

// createBinding stores the recorded binding, scheduled to member1.
func (b *bench) createBinding(ctx context.Context, name string) (*unstructured.Unstructured, error) {
	var binding unstructured.Unstructured
	if err := binding.UnmarshalJSON([]byte(storedBinding)); err != nil {
		return nil, err
	}
	binding.SetName(name)
	binding.SetResourceVersion("")
	if err := unstructured.SetNestedSlice(binding.Object, []any{map[string]any{"name": "member1"}}, "spec", "clusters"); err != nil {
		return nil, err
	}
	return b.api.Dynamic.Resource(shopBindings).Namespace("shop").Create(ctx, &binding, metav1.CreateOptions{})
}

// bindingWrite is Karmada's update of a binding after each edit of its template.
func (b *bench) bindingWrite(ctx context.Context) (func(revision string) error, error) {
	binding, err := b.createBinding(ctx, "web")
	return func(revision string) (err error) {
		if err = unstructured.SetNestedField(binding.Object, revision, "spec", "resource", "resourceVersion"); err == nil {
			binding, err = b.api.Dynamic.Resource(shopBindings).Namespace("shop").Update(ctx, binding, metav1.UpdateOptions{})
		}
		return err
	}, err
}

// retries has the placement of many bindings kept again and again, and meanwhile times a refused deletion that needs a lookup too.
func (b *bench) retries(ctx context.Context) error {
	clusters := b.api.StartClusterAPI()
	clusters.Add("member1", "", "")
	for _, name := range []string{"demo", "shop", "karmada-es-member1"} {
		if _, err := b.api.CreateNamespace(ctx, name, nil); err != nil {
			return err
		}
	}
	for i := range keptBindings {
		if _, err := b.createBinding(ctx, fmt.Sprint("web-", i)); err != nil {
			return err
		}
	}
	if err := clusters.Register(ctx, "demo"); err != nil {
		return err
	}
	g, err := b.startGuard(ctx, "", true)
	if err != nil {
		return err
	}
	if err := b.api.AwaitConfig(ctx, g.ConfigFile); err != nil {
		return err
	}

	header("1,000 kept bindings, each emptied 6 times", "Updates a second",
		"Slowest other review, ms", "Slowest deletion through the API server, ms", "Log lines", "Events")
	for _, inFlight := range []int{10, 100, keptBindings} {
		linesBefore, start := linesAboutBindings(g), time.Now()
		var deletion time.Duration
		reviewMillis, err := b.probed(ctx, g.CertDir, g.WebhookAddress, func() (err error) {
			deletion, err = b.whileRetrying(ctx, inFlight)
			return err
		})
		took := time.Since(start)
		events, listErr := b.api.CoreV1().Events("").List(ctx, metav1.ListOptions{FieldSelector: "source=" + cluster.Name})
		if err := errors.Join(err, listErr); err != nil {
			return err
		}
		row(fmt.Sprint(inFlight, " requests in flight"), "%.0f", keptBindings*retryRounds/took.Seconds(),
			float64(reviewMillis), float64(deletion.Milliseconds()), float64(linesAboutBindings(g)-linesBefore), float64(len(events.Items)))
	}
	return nil
}

func hasMembers(binding *unstructured.Unstructured) bool {
	members, _, _ := unstructured.NestedSlice(binding.Object, "spec", "clusters")
	return len(members) > 0
}

// linesAboutBindings counts all lines but those for the timed deletion.
func linesAboutBindings(g *harness.Guard) int {
	output := g.Output()
	return strings.Count(output, "\n") - strings.Count(output, "rule=namespace-deletion")
}

func (b *bench) whileRetrying(ctx context.Context, inFlight int) (slowest time.Duration, err error) {
	done := make(chan error, 1)
	go func() {
		var retries errgroup.Group
		retries.SetLimit(inFlight)
		for i := range keptBindings * retryRounds {
			retries.Go(func() error {
				patched, err := b.api.Dynamic.Resource(shopBindings).Namespace("shop").Patch(ctx, fmt.Sprint("web-", i%keptBindings),
					types.MergePatchType, []byte(`{"spec":{"clusters":null}}`), metav1.PatchOptions{})
				// An update that times out keeps the placement too.
				if err == nil && !hasMembers(patched) {
					return errors.New("a binding was emptied")
				}
				return nil
			})
		}
		done <- retries.Wait()
	}()
	for {
		select {
		case err := <-done:
			return slowest, err
		case <-time.After(50 * time.Millisecond):
		}
		start := time.Now()
		err := b.api.CoreV1().Namespaces().Delete(ctx, "karmada-es-member1", metav1.DeleteOptions{DryRun: []string{metav1.DryRunAll}})
		if slowest = max(slowest, time.Since(start)); err == nil || apierrors.IsNotFound(err) {
			return 0, errors.Join(errors.New("the execution space was not protected"), <-done)
		}
	}
}
