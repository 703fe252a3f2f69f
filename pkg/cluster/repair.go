package cluster

import (
	"context"
	"errors"
	"fmt"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/karmada-guard/karmada-guard/pkg/karmada"
	"github.com/karmada-guard/karmada-guard/pkg/policy"
	"github.com/karmada-guard/karmada-guard/pkg/rules"
)

// emptyPatch has the guard's webhook make a repair, so that field ownership stays as it is.
const emptyPatch = "{}"

var errUnchanged = errors.New("an empty patch changed nothing; a guard must be running with this config, which karmada-guard verify checks")

// RepairNamespace returns nil once the namespace has its labels, or is gone.
func (c *Client) RepairNamespace(ctx context.Context, p *policy.Policy, name string) error {
	patch := emptyPatch
	if role, _ := p.Role(&policy.Object{Name: name}); role != "" && !rules.NamesFit(p) {
		// The conditions may lack this name. The label makes the API server call the guard, which adds the others.
		patch = fmt.Sprintf(`{"metadata":{"labels":{%q:%q}}}`, policy.RoleLabel, role)
	}
	isDone := func(namespace *policy.Object) bool { return len(rules.LabelEdits(p, namespace)) == 0 }
	return sendRepair(ctx, c.Objects(karmada.Namespaces), karmada.Reference{Name: name}, patch, isDone)
}

// RepairWork returns nil once the Work has no excluded key, or is gone.
func (c *Client) RepairWork(ctx context.Context, p *policy.Policy, work karmada.Reference) error {
	isDone := func(patched *policy.Object) bool { return len(p.ExcludedKeys(patched)) == 0 }
	return sendRepair(ctx, c.Objects(karmada.Works), work, emptyPatch, isDone)
}

// FinishTakeover returns nil once the Work has lost its empty keys with its label, or is gone.
func (c *Client) FinishTakeover(ctx context.Context, work karmada.Reference) error {
	isDone := func(patched *policy.Object) bool { return !patched.Has(policy.Labels, policy.TakeoverLabel) }
	return sendRepair(ctx, c.Objects(karmada.Works), work, emptyPatch, isDone)
}

func sendRepair(ctx context.Context, objects Objects, to karmada.Reference, patch string, isDone func(*policy.Object) bool) error {
	patched, err := objects.Patch(ctx, to.Namespace, to.Name, patch)
	switch {
	case apierrors.IsNotFound(err):
		return nil
	case err == nil && !isDone(patched.Object):
		return errUnchanged
	}
	return err
}
