package override

import (
	"context"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/client-go/dynamic"

	"github.com/karmada-guard/karmada-guard/pkg/internal/informer"
	"github.com/karmada-guard/karmada-guard/pkg/policy"
)

// Watch follows the override policies. It is not in the shared cache, since it remembers
// of the other policies only which of the keys they mention, which keeps it small.
type Watch struct {
	client  dynamic.Interface
	changed func()

	own *informer.Informer[*unstructured.Unstructured]
	// others is by kind.
	others     map[string]*informer.Informer[[]policy.Key]
	sought     []policy.Key
	stopOthers context.CancelFunc
}

// NewWatch makes no request before the first Read. It calls changed whenever Read may give another answer.
func NewWatch(client dynamic.Interface, changed func()) *Watch {
	return &Watch{client: client, changed: changed, stopOthers: func() {}}
}

// Started is true after the first Read.
func (w *Watch) Started() bool { return w.own != nil }

// Read returns the guard's own policy, if there is one, and which of the keys the others contest.
// The watches that it starts run until ctx ends. With an error, own is the last that was known.
func (w *Watch) Read(ctx context.Context, keys []policy.Key) (own *unstructured.Unstructured, contested Contested, err error) {
	if !w.Started() {
		w.own = informer.New(w.client.Resource(ClusterPolicies), Name, (*unstructured.Unstructured).DeepCopy)
		go w.own.Run(ctx, w.onChange, w.onAttempt)
	}
	if err := w.own.Err(); err != nil {
		w.watchOthers(ctx, nil)
		return w.own.Get(Name), nil, err
	}
	w.watchOthers(ctx, keys)
	own, contested = w.own.Get(Name), Contested{}
	for _, kind := range sortedKinds {
		others, watched := w.others[kind]
		if !watched {
			continue
		}
		if err := others.Err(); err != nil {
			return own, nil, err
		}
		for name, mentioned := range others.ByName() {
			contested.add(kind, name, mentioned)
		}
	}
	return own, contested, nil
}

// AwaitChange follows a write of the guard's own policy.
func (w *Watch) AwaitChange(ctx context.Context, replaced *unstructured.Unstructured) {
	informer.AwaitChange(ctx, w.own, Name, replaced)
}

func (w *Watch) onChange(string) { w.changed() }
func (w *Watch) onAttempt(error) { w.changed() }

// watchOthers lists the other policies again whenever the keys have changed.
func (w *Watch) watchOthers(ctx context.Context, keys []policy.Key) {
	if slices.Equal(keys, w.sought) {
		return
	}
	w.stopOthers()
	w.sought, w.others = keys, map[string]*informer.Informer[[]policy.Key]{}
	if len(keys) == 0 {
		return
	}
	ctx, w.stopOthers = context.WithCancel(ctx)
	for kind, resource := range kinds {
		w.others[kind] = informer.New(w.client.Resource(resource), "", Mentions(keys))
		go w.others[kind].Run(ctx, w.onChange, w.onAttempt)
	}
}
