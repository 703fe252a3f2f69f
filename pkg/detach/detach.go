// Package detach makes Karmada let go of a namespace's copies without deleting them.
//
// The skip label alone leaves the Works, and deleting a Work deletes the member's
// namespace with all that is in it, unless the Work says to preserve it.
package detach

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/util/retry"

	"github.com/karmada-guard/karmada-guard/pkg/cluster"
	"github.com/karmada-guard/karmada-guard/pkg/karmada"
	"github.com/karmada-guard/karmada-guard/pkg/policy"
)

const (
	preservePatch = `{"spec":{"preserveResourcesOnDeletion":true}}`
	skipPatch     = `{"metadata":{"labels":{"` + karmada.SkipLabel + `":"true"}}}`
	finishPatch   = `[{"op":"test","path":"/spec/preserveResourcesOnDeletion","value":true},` +
		`{"op":"test","path":"/metadata/finalizers/0","value":"` + karmada.ExecutionFinalizer + `"},{"op":"remove","path":"/metadata/finalizers/0"}]`

	attempts   = 10
	retryDelay = 200 * time.Millisecond
	// reconcileTime lets a reconcile that began before the skip label finish.
	reconcileTime = 2 * time.Second
)

// UnsafeError says why going on could delete a member's namespace, or be undone.
type UnsafeError struct{ reason string }

func (e *UnsafeError) Error() string { return e.reason }

func unsafe(format string, args ...any) error { return &UnsafeError{fmt.Sprintf(format, args...)} }

// Plan is what Run will do.
type Plan struct {
	Namespace string
	// NeedsLabel is true if the namespace lacks the skip label.
	NeedsLabel bool
	Works      []*policy.Object

	client            *cluster.Client
	namespaces, works cluster.Objects
}

// NewPlan finds the namespace's Works, and tries both patches as dry runs.
func NewPlan(ctx context.Context, client *cluster.Client, name string, progress func(count int)) (*Plan, error) {
	p := &Plan{Namespace: name, client: client, namespaces: client.Objects(karmada.Namespaces), works: client.Objects(karmada.Works)}
	namespace, err := p.namespaces.Get(ctx, "", name)
	if err != nil {
		return nil, err
	}
	p.NeedsLabel = !skipped(namespace)
	if p.Works, err = p.find(ctx, progress); err != nil || len(p.Works) == 0 {
		return p, err
	}

	if err := p.label(ctx, p.namespaces.DryRun()); err != nil {
		return nil, err
	}
	for _, work := range p.Works {
		if _, err := preserve(ctx, p.works.DryRun(), work); err != nil && !apierrors.IsNotFound(err) {
			return nil, err
		}
	}
	return p, nil
}

// find lists the namespace's Works, with those that an earlier run left and Karmada cannot finish.
func (p *Plan) find(ctx context.Context, progress func(count int)) (found []*policy.Object, err error) {
	count := 0
	var pending []*policy.Object
	err = p.works.Each(ctx, "", func(work *policy.Object) {
		count++
		live := *work
		if live.Terminating = false; slices.Contains(work.DeliveredNamespaces(), p.Namespace) {
			found = append(found, work)
		} else if slices.Contains(live.DeliveredNamespaces(), p.Namespace) {
			pending = append(pending, work)
		}
	}, func() error {
		progress(count)
		return nil
	})
	return append(found, slices.DeleteFunc(pending, func(work *policy.Object) bool { return !p.stuck(ctx, work) })...), err
}

// Run calls deleted for each Work, saying whether Karmada has finished with it. It can be stopped and run again.
func (p *Plan) Run(ctx context.Context, deleted func(work *policy.Object, finished bool)) error {
	if err := p.label(ctx, p.namespaces); err != nil {
		return err
	}
	if err := p.releaseAll(ctx, p.Works, deleted); err != nil {
		return err
	}
	// A member may have joined since the plan was made. With the label set, no later one gets a Work.
	newcomers, err := p.find(ctx, func(int) {})
	newcomers = slices.DeleteFunc(newcomers, func(work *policy.Object) bool {
		return slices.ContainsFunc(p.Works, func(planned *policy.Object) bool { return planned.UID == work.UID })
	})
	if err != nil || len(newcomers) == 0 {
		return err
	}
	return p.releaseAll(ctx, newcomers, deleted)
}

func (p *Plan) releaseAll(ctx context.Context, works []*policy.Object, deleted func(work *policy.Object, finished bool)) error {
	for _, work := range works {
		if err := p.release(ctx, work); err != nil {
			return err
		}
	}
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(reconcileTime):
	}
	for _, work := range works {
		current, err := p.works.Get(ctx, work.Namespace, work.Name)
		switch {
		case apierrors.IsNotFound(err):
			work.Unapplied = false
			deleted(work, true)
		case err != nil:
			return err
		case !current.Terminating:
			return unsafe("Karmada created %s again, perhaps before it saw the skip label; run detach once more", work)
		case p.stuck(ctx, current):
			if _, err := p.works.JSONPatch(ctx, work.Namespace, work.Name, finishPatch); err != nil && !apierrors.IsNotFound(err) {
				return fmt.Errorf("remove Karmada's finalizer from %s: %w", work, err)
			}
			current.Unapplied = true
			deleted(current, true)
		default:
			deleted(work, false)
		}
	}
	return nil
}

// Karmada compares the label's value without regard to case.
func skipped(namespace *policy.Object) bool {
	return strings.EqualFold(namespace.Labels[karmada.SkipLabel], "true")
}

// label tries an empty patch first, with which a running guard leaves field ownership alone.
func (p *Plan) label(ctx context.Context, namespaces cluster.Objects) error {
	for _, patch := range []string{"{}", skipPatch} {
		patched, err := namespaces.Patch(ctx, "", p.Namespace, patch)
		if err != nil {
			return fmt.Errorf("label namespace %q: %w", p.Namespace, err)
		}
		if skipped(patched.Object) {
			return nil
		}
	}
	return unsafe("the label %s does not stay on namespace %q, so Karmada would create its Works again; "+
		"take it out of namespaces.propagate, or find the webhook that removes the label", karmada.SkipLabel, p.Namespace)
}

// preserve returns a version of the Work that is safe to delete.
func preserve(ctx context.Context, works cluster.Objects, work *policy.Object) (*policy.Object, error) {
	patched, err := works.Patch(ctx, work.Namespace, work.Name, preservePatch)
	switch {
	case err != nil:
		return nil, fmt.Errorf("patch %s: %w", work, err)
	case patched.FromPolicy():
		return nil, unsafe("%s belongs to a propagation policy, which would create it again; "+
			"set preserveResourcesOnDeletion: true on that policy, then delete it or stop it selecting the namespace", work)
	case len(patched.Manifests) != 1:
		return nil, unsafe("%s holds other objects besides the namespace, which would be released with it; split it first", work)
	case !patched.Preserved:
		return nil, unsafe("the API server dropped spec.preserveResourcesOnDeletion from %s, so deleting it would delete the namespace on %s; "+
			"upgrade Karmada to a version that has the field", work, work.Member())
	}
	return patched.Object, nil
}

// release deletes only the very version that it has seen preserved: a reconcile
// that has yet to see the skip label resets the Work's spec.
func (p *Plan) release(ctx context.Context, work *policy.Object) error {
	err := retry.RetryOnConflict(wait.Backoff{Steps: attempts, Duration: retryDelay}, func() error {
		preserved, err := preserve(ctx, p.works, work)
		if err == nil {
			_, err = p.works.Delete(ctx, preserved)
		}
		return err
	})
	switch {
	case apierrors.IsNotFound(err):
		return nil
	case !apierrors.IsConflict(err):
		return err
	}
	return unsafe("%s changed each of the %d times that it was about to be deleted, and was left in place; run detach again", work, attempts)
}
