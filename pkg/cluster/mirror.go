package cluster

import (
	"context"
	"fmt"
	"log/slog"
	"maps"
	"reflect"
	"slices"
	"sync"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/apimachinery/pkg/watch"

	"github.com/karmada-guard/karmada-guard/pkg/logging"
)

const (
	retryPeriod  = 2 * time.Second
	relistPeriod = 10 * time.Minute
	pageSize     = 200
)

// Source is the part of a client-go client that lists and watches.
type Source[L runtime.Object] interface {
	List(context.Context, metav1.ListOptions) (L, error)
	Watch(context.Context, metav1.ListOptions) (watch.Interface, error)
}

// Mirror keeps a summary of each object of a cluster-scoped resource. An error
// leaves the last state in place. Unlike an informer it does not back off, so
// it is current again two seconds after an outage.
type Mirror[T any] struct {
	what   string
	follow func(ctx context.Context, listed func()) error

	mu       sync.Mutex
	items    map[string]T
	revision uint64
}

// NewMirror mirrors the object of that name or, if name is empty, all of them.
func NewMirror[L runtime.Object, O metav1.Object, T any](what string, source Source[L], name string, summarise func(O) T) *Mirror[T] {
	m := &Mirror[T]{what: what}
	var selector string
	if name != "" {
		selector = fields.OneTermEqualSelector("metadata.name", name).String()
	}
	m.follow = func(ctx context.Context, listed func()) error {
		items := map[string]T{}
		version, err := listPages(ctx, source, selector, func(o O) { items[o.GetName()] = summarise(o) })
		if err != nil {
			return err
		}
		m.replace(items)

		ctx, cancel := context.WithTimeout(ctx, relistPeriod)
		defer cancel()
		changes, err := source.Watch(ctx, metav1.ListOptions{FieldSelector: selector, ResourceVersion: version})
		if err != nil {
			return err
		}
		defer changes.Stop()
		listed()
		for event := range changes.ResultChan() {
			if event.Type == watch.Error {
				if err := apierrors.FromObject(event.Object); ctx.Err() == nil && !apierrors.IsResourceExpired(err) {
					return err
				}
				break
			}
			o := event.Object.(O)
			m.update(o.GetName(), summarise(o), event.Type == watch.Deleted)
		}
		return nil
	}
	return m
}

func listPages[L runtime.Object, O metav1.Object](ctx context.Context, source Source[L], selector string, visit func(O)) (version string, err error) {
	options := metav1.ListOptions{FieldSelector: selector, Limit: pageSize}
	for {
		pageCtx, cancel := context.WithTimeout(ctx, RequestTimeout)
		page, err := source.List(pageCtx, options)
		cancel()
		if err != nil {
			return "", err
		}
		err = meta.EachListItem(page, func(o runtime.Object) error {
			visit(o.(O))
			return nil
		})
		list, isList := runtime.Object(page).(metav1.ListInterface)
		if err != nil || !isList {
			return "", fmt.Errorf("%T is not a list", page)
		}
		if options.Continue = list.GetContinue(); options.Continue == "" {
			return list.GetResourceVersion(), nil
		}
	}
}

// Run keeps the mirror current until ctx ends.
func (m *Mirror[T]) Run(ctx context.Context, log *slog.Logger) {
	trouble := logging.Trouble{Log: log, Failing: "cannot watch " + m.what + "; keeping what is known", Recovered: "watching " + m.what + " again"}
	wait.UntilWithContext(ctx, func(ctx context.Context) {
		if err := m.follow(ctx, func() { trouble.Report(nil) }); err != nil && ctx.Err() == nil {
			trouble.Report(err)
		}
	}, retryPeriod)
}

// Revision grows whenever a summary changes. It is 0 until the first list succeeds.
func (m *Mirror[T]) Revision() uint64 {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.revision
}

// Items returns the summaries in no particular order.
func (m *Mirror[T]) Items() []T {
	m.mu.Lock()
	defer m.mu.Unlock()
	return slices.Collect(maps.Values(m.items))
}

// ByName returns the summaries in a new map.
func (m *Mirror[T]) ByName() map[string]T {
	m.mu.Lock()
	defer m.mu.Unlock()
	return maps.Clone(m.items)
}

// Get returns one summary, or the zero value.
func (m *Mirror[T]) Get(name string) T {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.items[name]
}

func (m *Mirror[T]) replace(items map[string]T) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.items = items
	m.revision++
}

func (m *Mirror[T]) update(name string, item T, deleted bool) {
	m.mu.Lock()
	defer m.mu.Unlock()
	switch previous, found := m.items[name]; {
	case deleted:
		delete(m.items, name)
	case found && reflect.DeepEqual(previous, item):
		return
	default:
		m.items[name] = item
	}
	m.revision++
}
