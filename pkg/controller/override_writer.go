package controller

import (
	"cmp"
	"context"
	"errors"
	"log/slog"

	"golang.org/x/time/rate"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/karmada-guard/karmada-guard/pkg/override"
	"github.com/karmada-guard/karmada-guard/pkg/policy"
	"github.com/karmada-guard/karmada-guard/pkg/watch"
)

// overrideWriter holds what one term of leadership knows.
type overrideWriter struct {
	Shared
	changed   func(key string)
	writes    *rate.Limiter
	contested override.Contested

	// own has a watch for each, since a guard that keeps no policy may watch only those. Each starts when it is first needed.
	own            map[override.Own]*watch.Informer[*unstructured.Unstructured]
	others         []*watch.Informer[*policy.Object]
	watchingOthers toggle
}

func newOverrideWriter(shared Shared, changed func()) *overrideWriter {
	w := &overrideWriter{
		Shared:  shared,
		changed: func(string) { changed() },
		writes:  rate.NewLimiter(rate.Every(overrideWritePeriod/2), len(override.AllOwn)),
		own:     map[override.Own]*watch.Informer[*unstructured.Unstructured]{},
	}
	for _, resource := range override.Resources {
		policies := shared.Client.Dynamic.Resource(resource.GVR())
		w.others = append(w.others, watch.NewInformer(resource.Name, policies, "", summariseIfDependent))
	}
	return w
}

func (w *overrideWriter) reconcile(ctx context.Context, p *policy.Policy) (override.State, error) {
	if !p.OnControlPlane() && len(w.own) == 0 {
		return override.Off, nil
	}
	state := override.Current
	if len(p.OverriddenKeys()) == 0 {
		state = override.Off
	}
	// The admission policy comes first, so that no conflict is written in between.
	// If it cannot be written, Karmada must still remove the keys.
	var admissionErr error
	for _, wanted := range override.AdmissionPolicy(p) {
		err := w.write(ctx, wanted)
		if errors.Is(err, watch.ErrNotListed) {
			return state, err
		}
		admissionErr = cmp.Or(admissionErr, err)
	}
	return state, cmp.Or(w.writeOverridePolicies(ctx, p), admissionErr)
}

func (w *overrideWriter) writeOverridePolicies(ctx context.Context, p *policy.Policy) error {
	contested, err := w.findContested(ctx, p)
	if err != nil {
		return err
	}
	w.logNewlyContested(contested)
	first := override.Manifest(contested.Without(p.OverriddenKeys()))
	if err := w.write(ctx, override.Wanted{Own: override.OwnPolicy, Manifest: first}); err != nil {
		return err
	}
	// The second policy is made from the first as it is now stored, and so always comes after it.
	first, _ = w.stored(ctx, override.OwnPolicy) // A failure since the last call shows in the next round.
	return w.write(ctx, override.Wanted{Own: override.OwnNamespacesPolicy, Manifest: override.NamespacesManifest(first)})
}

func (w *overrideWriter) logNewlyContested(contested override.Contested) {
	for key := range contested {
		if w.contested[key] == nil {
			w.Log.Warn("another override policy needs an excluded key, so only the guard removes it",
				"field", key.Field, "key", key.Name, "policies", contested.Policies(key))
		}
	}
	w.contested = contested
}

func (w *overrideWriter) write(ctx context.Context, wanted override.Wanted) error {
	stored, err := w.stored(ctx, wanted.Own)
	// To have no such object needs no rights, unless there is known to be one.
	if err != nil && wanted.Manifest == nil && (stored == nil || apierrors.IsNotFound(err)) {
		return nil
	}
	if err != nil {
		return err
	}
	wrote, err := override.Store(ctx, w.Client.Dynamic, stored, wanted)
	if !wrote {
		return err
	}
	w.Log.Info("changed a policy", "kind", wanted.Kind, "name", wanted.Name, "deleted", wanted.Manifest == nil)
	watch.AwaitChange(ctx, w.own[wanted.Own], wanted.Name, stored)
	return w.writes.Wait(ctx)
}

// unlogged is for these watches. The controller explains their errors, and knows which of them do not matter.
var unlogged = slog.New(slog.DiscardHandler)

// stored returns one of the guard's objects, if it is there. With an error, it is the last that was known.
func (w *overrideWriter) stored(ctx context.Context, own override.Own) (*unstructured.Unstructured, error) {
	if w.own[own] == nil {
		objects := w.Client.Dynamic.Resource(own.Resource.GVR())
		w.own[own] = watch.NewInformer(own.Kind, objects, own.Name, (*unstructured.Unstructured).DeepCopy)
		w.own[own].Subscribe(ctx, unlogged, w.changed)
	}
	err := w.own[own].Err()
	return w.own[own].Get(own.Name), err
}

// findContested returns the keys that the other policies keep out of the guard's own.
func (w *overrideWriter) findContested(ctx context.Context, p *policy.Policy) (override.Contested, error) {
	w.watchingOthers.set(ctx, override.WhyNone(p) == "", func(ctx context.Context) {
		for _, others := range w.others {
			others.Subscribe(ctx, unlogged, w.changed)
		}
	})
	contested := override.Contested{}
	if !w.watchingOthers.isOn() {
		return contested, nil
	}
	for _, others := range w.others {
		if err := others.Err(); err != nil {
			return nil, err
		}
		for _, other := range others.Items() {
			if other != nil {
				contested.Add(p, other)
			}
		}
	}
	return contested, nil
}

// summariseIfDependent keeps nothing of most policies.
func summariseIfDependent(stored *unstructured.Unstructured) *policy.Object {
	if summary := override.Summarise(stored); len(summary.DependsOn()) > 0 {
		return summary
	}
	return nil
}
