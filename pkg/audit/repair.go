package audit

import (
	"context"
	"errors"
	"fmt"

	"golang.org/x/time/rate"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/karmada-guard/karmada-guard/pkg/cluster"
	"github.com/karmada-guard/karmada-guard/pkg/policy"
)

// DefaultRate is in repairs a second. Each one also makes Karmada write to a member.
const DefaultRate = 20

const (
	// A patch may reach a replica that has yet to load the config.
	attempts = 3
	// So many failures in a row mean that the rest would fail too, slowly.
	maxFailuresInARow = 10
)

var (
	errUnchanged = errors.New("an empty patch changed nothing; a guard must be running with this config, which karmada-guard verify checks")
	errGaveUp    = fmt.Errorf("not tried, after %d failures in a row", maxFailuresInARow)
)

// Repairer paces repairs. A repair is an empty patch, so that admission makes
// the change and field ownership stays as it is. It never deletes.
type Repairer struct {
	limiter        *rate.Limiter
	failuresInARow int
}

// NewRepairer allows that many patches a second.
func NewRepairer(perSecond float64) *Repairer {
	return &Repairer{limiter: rate.NewLimiter(rate.Limit(perSecond), 1)}
}

func (r *Repairer) pace(ctx context.Context, apply func(context.Context) error) error {
	if r.failuresInARow >= maxFailuresInARow {
		return errGaveUp
	}
	err := errUnchanged
	for i := 0; i < attempts && errors.Is(err, errUnchanged); i++ {
		if err = r.limiter.Wait(ctx); err == nil {
			err = apply(ctx)
		}
	}
	switch {
	case err == nil:
		r.failuresInARow = 0
	case !apierrors.IsForbidden(err) && !apierrors.IsInvalid(err):
		// A refusal of one object says nothing about the next.
		r.failuresInARow++
	}
	return err
}

// RepairNamespace returns nil once the namespace has its labels, or is gone.
func RepairNamespace(ctx context.Context, client *cluster.Client, p *policy.Policy, name string) error {
	patch := emptyPatch
	if role, _ := p.Role(&policy.Object{Name: name}); role != "" && !p.Fits() {
		// The conditions may lack this name. The label makes the API server call the guard, which adds the others.
		patch = fmt.Sprintf(`{"metadata":{"labels":{%q:%q}}}`, policy.RoleLabel, role)
	}
	return sendPatch(ctx, client.Objects(cluster.Namespaces), "", name, patch, p.LabelEdits)
}

const emptyPatch = "{}"

func sendPatch(ctx context.Context, objects cluster.Objects, namespace, name, patch string, remaining func(*policy.Object) []policy.Edit) error {
	patched, err := objects.Patch(ctx, namespace, name, patch)
	switch {
	case apierrors.IsNotFound(err):
		return nil
	case err == nil && len(remaining(patched.Object)) > 0:
		return errUnchanged
	}
	return err
}
