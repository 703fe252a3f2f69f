package cluster

import (
	"context"
	"log/slog"
	"sync/atomic"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/watch"

	"github.com/karmada-guard/karmada-guard/pkg/internal/informer"
	"github.com/karmada-guard/karmada-guard/pkg/policy"
)

// Source is the part of a client-go client that lists and watches.
//
// Deprecated: only NewMirror takes one.
type Source[L runtime.Object] interface {
	List(context.Context, metav1.ListOptions) (L, error)
	Watch(context.Context, metav1.ListOptions) (watch.Interface, error)
}

// Mirror keeps a summary of each object of a cluster-scoped resource. An error leaves the last state in place.
//
// Deprecated: use a client-go informer.
type Mirror[T any] struct {
	what     string
	informer *informer.Informer[T]
	revision atomic.Uint64
}

// NewMirror mirrors the object of that name or, if name is empty, all of them.
//
// Deprecated: use a client-go informer.
func NewMirror[L runtime.Object, O metav1.Object, T any](what string, source Source[L], name string, summarise func(O) T) *Mirror[T] {
	return &Mirror[T]{what: what, informer: informer.New(source, name, summarise)}
}

// MirrorNamespaces returns a mirror of every namespace's name and labels.
//
// Deprecated: use a client-go informer.
func (c *Client) MirrorNamespaces() *Mirror[*policy.Object] {
	return &Mirror[*policy.Object]{what: "namespaces", informer: c.NamespaceInformer()}
}

// Run keeps the mirror current until ctx ends.
func (m *Mirror[T]) Run(ctx context.Context, log *slog.Logger) {
	m.informer.RunAndLog(ctx, log, m.what, func(string) { m.revision.Add(1) })
}

// Revision grows whenever a summary changes. It is 0 until the first list succeeds.
func (m *Mirror[T]) Revision() uint64 { return m.revision.Load() }

// Items returns the summaries in no particular order.
func (m *Mirror[T]) Items() []T { return m.informer.Items() }

// ByName returns the summaries in a new map.
func (m *Mirror[T]) ByName() map[string]T { return m.informer.ByName() }

// Get returns one summary, or the zero value.
func (m *Mirror[T]) Get(name string) T { return m.informer.Get(name) }
