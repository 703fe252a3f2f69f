package cluster

import (
	"context"
	"encoding/json"
	"fmt"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/client-go/util/retry"

	"github.com/karmada-guard/karmada-guard/pkg/karmada"
	"github.com/karmada-guard/karmada-guard/pkg/policy"
)

// ReleaseWork removes Karmada's finalizer from a Work, so that its deletion leaves the member's copy.
func (c *Client) ReleaseWork(ctx context.Context, work *policy.Object) error {
	finalizer := fmt.Sprint("/metadata/finalizers/", work.ExecutionFinalizer-1)
	return c.sendOperations(ctx, karmada.Works, work.Reference(), []policy.PatchOperation{
		policy.NewPatchOperation("test", "/metadata/uid", work.UID),
		policy.NewPatchOperation("test", finalizer, karmada.ExecutionFinalizer),
		{Op: "remove", Path: finalizer},
	})
}

// PatchBinding reads the binding, and sends what patchFor makes of it, unless that is empty.
// If the binding has changed in between, it starts again. One that is gone or terminating is left alone.
func (c *Client) PatchBinding(
	ctx context.Context, at karmada.Reference, patchFor func(binding *policy.Object) ([]policy.PatchOperation, error),
) error {
	resource := karmada.Bindings.For(at.Namespace)
	return retry.RetryOnConflict(retry.DefaultBackoff, func() error {
		binding, err := c.Objects(resource).Get(ctx, at.Namespace, at.Name)
		switch {
		case isGone(err, at.Name):
			return nil
		case err != nil:
			return err
		case binding.Terminating || binding.Binding == nil:
			return nil
		}
		patch, err := patchFor(binding)
		if err != nil || len(patch) == 0 {
			return err
		}
		// A test of the version would fail too, but not as a conflict.
		sameVersion := policy.NewPatchOperation("replace", "/metadata/resourceVersion", binding.ResourceVersion)
		return c.sendOperations(ctx, resource, at, append(patch, sameVersion))
	})
}

// TouchDeletedBinding changes a field of the spec that has no effect on a deleted binding, unless that has changed since it was read.
func (c *Client) TouchDeletedBinding(ctx context.Context, binding *policy.Object) error {
	err := c.sendOperations(ctx, karmada.Bindings.For(binding.Namespace), binding.Reference(), []policy.PatchOperation{
		policy.NewPatchOperation("add", "/spec/rescheduleTriggeredAt", c.Now().UTC().Format(time.RFC3339)),
		policy.NewPatchOperation("replace", "/metadata/resourceVersion", binding.ResourceVersion),
	})
	if apierrors.IsConflict(err) {
		return nil
	}
	return err
}

func (c *Client) sendOperations(ctx context.Context, resource karmada.Resource, at karmada.Reference, patch []policy.PatchOperation) error {
	text, _ := json.Marshal(patch) // Its values are JSON already.
	_, err := c.Objects(resource).JSONPatch(ctx, at.Namespace, at.Name, string(text))
	if apierrors.IsNotFound(err) {
		return nil
	}
	return err
}
