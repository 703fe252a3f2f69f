package override

import (
	"context"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/client-go/dynamic"

	"github.com/karmada-guard/karmada-guard/pkg/internal/informer"
	"github.com/karmada-guard/karmada-guard/pkg/karmada"
	"github.com/karmada-guard/karmada-guard/pkg/policy"
)

// Watch follows the override policies. It is not in the shared cache, since its caller needs to hear of each failed attempt.
// Each of its watches starts when it is first needed, and runs until that call's context ends.
type Watch struct {
	client  dynamic.Interface
	changed func()

	// own is by name, since a guard that keeps no policy may watch only those.
	own        map[string]*informer.Informer[*unstructured.Unstructured]
	others     []*informer.Informer[*policy.Object]
	stopOthers context.CancelFunc
}

// NewWatch calls changed whenever it may give another answer.
func NewWatch(client dynamic.Interface, changed func()) *Watch {
	return &Watch{client: client, changed: changed, own: map[string]*informer.Informer[*unstructured.Unstructured]{}, stopOthers: func() {}}
}

// Started is true after the first call of Own.
func (w *Watch) Started() bool { return len(w.own) > 0 }

// Own returns one of the guard's policies, if it is there. With an error, it is the last that was known.
func (w *Watch) Own(ctx context.Context, name string) (*unstructured.Unstructured, error) {
	if w.own[name] == nil {
		w.own[name] = informer.New(w.client.Resource(karmada.ClusterOverridePolicies.GVR()), name, (*unstructured.Unstructured).DeepCopy)
		go w.own[name].Run(ctx, w.onChange, w.onAttempt)
	}
	err := w.own[name].Err()
	return w.own[name].Get(name), err
}

// Contested returns the keys that the other policies keep out of the guard's own.
func (w *Watch) Contested(ctx context.Context, p *policy.Policy) (Contested, error) {
	switch needed := WhyNone(p) == ""; {
	case !needed:
		w.stopOthers()
		w.others = nil
	case w.others == nil:
		ctx, w.stopOthers = context.WithCancel(ctx)
		for _, resource := range bothKinds {
			others := informer.New(w.client.Resource(resource.GVR()), "", summariseIfDependent)
			go others.Run(ctx, w.onChange, w.onAttempt)
			w.others = append(w.others, others)
		}
	}
	contested := Contested{}
	for _, others := range w.others {
		if err := others.Err(); err != nil {
			return nil, err
		}
		for _, other := range others.Items() {
			if other != nil {
				contested.add(p, other)
			}
		}
	}
	return contested, nil
}

// summariseIfDependent keeps nothing of most policies.
func summariseIfDependent(stored *unstructured.Unstructured) *policy.Object {
	if summary := summarise(stored); len(summary.DependsOn()) > 0 {
		return summary
	}
	return nil
}

// AwaitChange follows a write of one of the guard's policies.
func (w *Watch) AwaitChange(ctx context.Context, name string, replaced *unstructured.Unstructured) {
	informer.AwaitChange(ctx, w.own[name], name, replaced)
}

func (w *Watch) onChange(string) { w.changed() }
func (w *Watch) onAttempt(error) { w.changed() }
