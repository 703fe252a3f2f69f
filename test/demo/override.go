package main

import (
	"context"
	"errors"
	"fmt"

	"github.com/karmada-guard/karmada-guard/test/harness"
)

func (t *tour) showOverridePolicy(ctx context.Context) error {
	stored, err := t.api.AwaitOverridePolicy(ctx)
	if err != nil {
		return err
	}
	labels, annotations := stored.Removes()
	fmt.Printf("   ClusterOverridePolicy %q removes:\n", stored.Name)
	showRemoved(labels, annotations)
	return nil
}

func (t *tour) outage(ctx context.Context) error {
	stored, policyErr := t.api.OverridePolicy(ctx)
	work, workErr := harness.RecordedWork("create.deployment-argocd")
	if err := errors.Join(policyErr, workErr, t.guard.Stop()); err != nil {
		return err
	}
	if _, err := t.api.TryWork(ctx, work); err == nil {
		return errors.New("a Work with excluded keys was admitted with the guard stopped")
	}
	fmt.Println("   With its keys: refused, until the guard is back.")
	if err := stored.Render(work); err != nil {
		return err
	}
	if _, err := t.api.TryWork(ctx, work); err != nil {
		return err
	}
	fmt.Println("   As Karmada renders it under the policy: admitted.")
	return t.guard.Start(ctx)
}
