// Package repair has admission correct a stored object. A repair is an empty patch, so that
// the guard's webhook makes the change and field ownership stays as it is. It never deletes.
package repair

import (
	"context"
	"errors"
	"fmt"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/karmada-guard/karmada-guard/pkg/cluster"
	"github.com/karmada-guard/karmada-guard/pkg/karmada"
	"github.com/karmada-guard/karmada-guard/pkg/policy"
	"github.com/karmada-guard/karmada-guard/pkg/rules"
)

const emptyPatch = "{}"

var errUnchanged = errors.New("an empty patch changed nothing; a guard must be running with this config, which karmada-guard verify checks")

// Namespace returns nil once the namespace has its labels, or is gone.
func Namespace(ctx context.Context, client *cluster.Client, p *policy.Policy, name string) error {
	patch := emptyPatch
	if role, _ := p.Role(&policy.Object{Name: name}); role != "" && !rules.NamesFit(p) {
		// The conditions may lack this name. The label makes the API server call the guard, which adds the others.
		patch = fmt.Sprintf(`{"metadata":{"labels":{%q:%q}}}`, policy.RoleLabel, role)
	}
	remaining := func(namespace *policy.Object) []policy.Edit { return rules.LabelEdits(p, namespace) }
	return send(ctx, client.Objects(karmada.Namespaces), karmada.Reference{Name: name}, patch, remaining)
}

// Work returns nil once the Work has no excluded key, or is gone.
func Work(ctx context.Context, client *cluster.Client, p *policy.Policy, work karmada.Reference) error {
	return send(ctx, client.Objects(karmada.Works), work, emptyPatch, p.ExcludedKeys)
}

func send(ctx context.Context, objects cluster.Objects, to karmada.Reference, patch string, remaining func(*policy.Object) []policy.Edit) error {
	patched, err := objects.Patch(ctx, to.Namespace, to.Name, patch)
	switch {
	case apierrors.IsNotFound(err):
		return nil
	case err == nil && len(remaining(patched.Object)) > 0:
		return errUnchanged
	}
	return err
}
