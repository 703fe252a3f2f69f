package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"

	"github.com/karmada-guard/karmada-guard/test/harness"
)

const (
	otherPolicies = 5_000
	instanceLabel = "argocd.argoproj.io/instance"
)

// overrides measures a leader among other override policies.
func (b *bench) overrides(ctx context.Context) error {
	header("Other override policies", "Peak RSS, MiB", "A key leaves ours, ms at worst", "It returns, ms at worst")
	for _, count := range []int{0, otherPolicies} {
		var creations errgroup.Group
		creations.SetLimit(8)
		for i := range count {
			creations.Go(func() error { return b.createOverridePolicy(ctx, fmt.Sprint("policy-", i), fmt.Sprint("app-", i)) })
		}
		if err := creations.Wait(); err != nil {
			return err
		}
		// By default, the API server would refuse the policy that contests a key.
		g, err := b.startGuard(ctx, baseConfig+"exclusions: {conflicts: Warn}", true)
		if err != nil {
			return err
		}
		took, err := b.giveWay(ctx)
		row(fmt.Sprint(count), "%.0f", memory(g.PID(), peak), took[0], took[1])
		if err := errors.Join(err, g.Stop()); err != nil {
			return err
		}
	}
	return nil
}

// giveWay adds and removes a mention with no pause, so that each change finds the guard just after a write.
func (b *bench) giveWay(ctx context.Context) (worst [2]float64, err error) {
	changes := [2]func() error{
		func() error { return b.createOverridePolicy(ctx, "rival", instanceLabel) },
		func() error {
			return b.api.Dynamic.Resource(harness.OverridePolicies).Namespace("default").Delete(ctx, "rival", metav1.DeleteOptions{})
		},
	}
	for i := range 22 {
		start := time.Now()
		err := errors.Join(changes[i%2](), harness.Await(ctx, harness.Patience, func() error {
			stored, err := b.api.OverridePolicy(ctx)
			if err != nil {
				return err
			}
			if labels, _ := stored.Removes(); slices.Contains(labels, instanceLabel) == (i%2 == 0) {
				return errors.New("the policy has not followed")
			}
			return nil
		}))
		if err != nil {
			return worst, err
		}
		// The first round waits for the guard's first list.
		if i >= 2 {
			worst[i%2] = max(worst[i%2], time.Since(start).Seconds()*1000)
		}
	}
	return worst, nil
}

// createOverridePolicy makes one of about 5 KB, as kubectl apply would leave it.
func (b *bench) createOverridePolicy(ctx context.Context, name, selectedLabel string) error {
	rule := `{targetCluster: {clusterNames: [tokyo, oslo]}, overriders: {imageOverrider: [{component: Registry, operator: replace, value: registry.example.com}],
  plaintext: [{path: /spec/replicas, operator: replace, value: 3}, {path: /spec/template/spec/containers/0/env/-, operator: add, value: {name: REGION, value: east}}]}},`
	text, err := yaml.YAMLToJSON(fmt.Appendf(nil, `{apiVersion: policy.karmada.io/v1alpha1, kind: OverridePolicy, metadata: {name: %s}, spec: {
  resourceSelectors: [{apiVersion: apps/v1, kind: Deployment, labelSelector: {matchLabels: {%s: shop}}}], overrideRules: [%s]}}`, name, selectedLabel, strings.Repeat(rule, 5)))
	var policy unstructured.Unstructured
	if err = errors.Join(err, policy.UnmarshalJSON(text)); err != nil {
		return err
	}
	policy.SetAnnotations(map[string]string{"kubectl.kubernetes.io/last-applied-configuration": string(text)})
	_, err = b.api.Dynamic.Resource(harness.OverridePolicies).Namespace("default").Create(ctx, &policy, metav1.CreateOptions{})
	return err
}
