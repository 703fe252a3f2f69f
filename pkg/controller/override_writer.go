package controller

import (
	"context"
	"log/slog"

	"golang.org/x/time/rate"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/karmada-guard/karmada-guard/pkg/karmada"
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

	// own is by name, since a guard that keeps no policy may watch only those. Each starts when it is first needed.
	own            map[string]*watch.Informer[*unstructured.Unstructured]
	others         []*watch.Informer[*policy.Object]
	watchingOthers toggle
}

func newOverrideWriter(shared Shared, changed func()) *overrideWriter {
	w := &overrideWriter{
		Shared:  shared,
		changed: func(string) { changed() },
		writes:  rate.NewLimiter(rate.Every(overrideWritePeriod/2), len(override.Names)),
		own:     map[string]*watch.Informer[*unstructured.Unstructured]{},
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
	keys, state := p.OverriddenKeys(), override.Current
	if len(keys) == 0 {
		state = override.Off
	}
	stored, err := w.stored(ctx, override.Name)
	// Turning the policy off needs no rights, unless there is known to be one.
	isOff := func(stored *unstructured.Unstructured, err error) bool {
		return err != nil && state == override.Off && (stored == nil || apierrors.IsNotFound(err))
	}
	if isOff(stored, err) {
		return override.Off, nil
	}
	if err != nil {
		return state, err
	}
	contested, err := w.findContested(ctx, p)
	if err != nil {
		return state, err
	}
	w.logNewlyContested(contested)
	if err := w.write(ctx, override.Name, stored, override.Manifest(contested.Without(keys))); err != nil {
		return state, err
	}

	// The second policy is made from the first as it is now stored, and so always comes after it.
	first, _ := w.stored(ctx, override.Name) // A failure since the last call shows in the next round.
	stored, err = w.stored(ctx, override.NamespacesName)
	if isOff(stored, err) {
		return override.Off, nil
	}
	if err == nil {
		err = w.write(ctx, override.NamespacesName, stored, override.NamespacesManifest(first))
	}
	return state, err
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

func (w *overrideWriter) write(ctx context.Context, name string, stored, want *unstructured.Unstructured) error {
	wrote, err := override.Store(ctx, w.Client.Dynamic, stored, want)
	if !wrote {
		return err
	}
	w.Log.Info("changed an override policy", "name", name, "deleted", want == nil)
	watch.AwaitChange(ctx, w.own[name], name, stored)
	return w.writes.Wait(ctx)
}

// unlogged is for these watches. The controller explains their errors, and knows which of them do not matter.
var unlogged = slog.New(slog.DiscardHandler)

// stored returns one of the guard's policies, if it is there. With an error, it is the last that was known.
func (w *overrideWriter) stored(ctx context.Context, name string) (*unstructured.Unstructured, error) {
	if w.own[name] == nil {
		policies := w.Client.Dynamic.Resource(karmada.ClusterOverridePolicies.GVR())
		w.own[name] = watch.NewInformer(name, policies, name, (*unstructured.Unstructured).DeepCopy)
		w.own[name].Subscribe(ctx, unlogged, w.changed)
	}
	err := w.own[name].Err()
	return w.own[name].Get(name), err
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
