// Package informer keeps a summary of each object of a resource, with client-go's
// Reflector. A stock informer would hold a whole list before it summarises any
// of it, would back off for up to a minute after an outage, and would not notice
// that etcd was restored.
package informer

import (
	"context"
	"errors"
	"log/slog"
	"time"

	"github.com/go-logr/logr"
	"k8s.io/apimachinery/pkg/api/meta"
	metainternal "k8s.io/apimachinery/pkg/apis/meta/internalversion"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/tools/cache"

	"github.com/karmada-guard/karmada-guard/pkg/logging"
)

const (
	// RetryPeriod is the time from one attempt to the next, however many have failed.
	RetryPeriod = 2 * time.Second

	pageSize    = 100
	pageTimeout = 15 * time.Second
)

// ErrNotListed is an Informer's error until its first attempt has ended.
var ErrNotListed = errors.New("not listed yet")

// Source is the part of a client-go client that lists and watches.
type Source[L runtime.Object] interface {
	List(context.Context, metav1.ListOptions) (L, error)
	Watch(context.Context, metav1.ListOptions) (watch.Interface, error)
}

// Informer holds the summaries, by name or namespace/name. An error leaves them as they were.
type Informer[T any] struct {
	store[T]
	listWatch cache.ListWatch
}

// pagedListWatch opts out of streamed lists, which the Reflector gathers whole.
type pagedListWatch struct{ *cache.ListWatch }

func (pagedListWatch) IsWatchListSemanticsUnSupported() bool { return true }

// New follows the object of that name or, if name is empty, all of them.
func New[L runtime.Object, O metav1.Object, T any](source Source[L], name string, summarise func(O) T) *Informer[T] {
	i := &Informer[T]{store: store[T]{err: ErrNotListed, summarise: func(o metav1.Object) T { return summarise(o.(O)) }}}
	var selector string
	if name != "" {
		selector = fields.OneTermEqualSelector("metadata.name", name).String()
	}
	i.listWatch = cache.ListWatch{
		// The Reflector's own options would accept a stale answer, in one page.
		ListWithContextFunc: func(ctx context.Context, _ metav1.ListOptions) (_ runtime.Object, err error) {
			var list metainternal.List
			list.ResourceVersion, err = Each(ctx, source, selector, func(o O) {
				list.Items = append(list.Items, &listed[T]{key: keyOf(o), summary: summarise(o)})
			})
			if err != nil {
				i.setError(ctx, err)
			}
			return &list, err
		},
		WatchFuncWithContext: func(ctx context.Context, options metav1.ListOptions) (watch.Interface, error) {
			options.FieldSelector = selector
			changes, err := source.Watch(ctx, options)
			i.setError(ctx, err)
			return changes, err
		},
	}
	return i
}

// Run keeps the summaries current until ctx ends. It calls changed with the key of each one that
// is listed or changes, and with "" at the end of a list. It calls report after each attempt to list or watch.
func (i *Informer[T]) Run(ctx context.Context, changed func(key string), report func(error)) {
	i.changed, i.report = changed, report
	// The Reflector would log every retry.
	wait.NonSlidingUntilWithContext(logr.NewContext(ctx, logr.Discard()), i.listAndWatch, RetryPeriod)
}

var errWatchEnded = errors.New("the watch has ended")

// listAndWatch never resumes a watch. After a restore of etcd, the resourceVersion to resume
// from lies in the future, and the API server accepts such a watch and then sends nothing.
func (i *Informer[T]) listAndWatch(ctx context.Context) {
	once, watched := i.listWatch, false
	once.WatchFuncWithContext = func(ctx context.Context, options metav1.ListOptions) (watch.Interface, error) {
		if watched {
			return nil, errWatchEnded
		}
		watched = true
		return i.listWatch.WatchWithContext(ctx, options)
	}
	options := cache.ReflectorOptions{Backoff: &wait.Backoff{Duration: RetryPeriod}}
	// The list and the watch have reported their own errors.
	_ = cache.NewReflectorWithOptions(pagedListWatch{&once}, nil, &i.store, options).ListAndWatchWithContext(ctx)
}

// AwaitChange follows a write, so that the next decision is not made on what it replaced. It waits for RetryPeriod at most.
func AwaitChange[T comparable](ctx context.Context, i *Informer[T], key string, replaced T) {
	// At worst, the next write meets a conflict.
	_ = wait.PollUntilContextTimeout(ctx, 5*time.Millisecond, RetryPeriod, true, func(context.Context) (bool, error) {
		return i.Get(key) != replaced, nil
	})
}

// RunAndLog is Run, with failures going to the log.
func (i *Informer[T]) RunAndLog(ctx context.Context, log *slog.Logger, what string, changed func(key string)) {
	retries := logging.RetryLogger{Log: log, Failing: "cannot watch " + what + "; keeping what is known", Recovered: "watching " + what + " again"}
	i.Run(ctx, changed, retries.Report)
}

// Each visits the objects that a field selector selects, a page at a time.
// client-go's pager does too, but does not return the list's version.
func Each[L runtime.Object, O metav1.Object](ctx context.Context, source Source[L], selector string, visit func(O)) (version string, err error) {
	for options := (metav1.ListOptions{FieldSelector: selector, Limit: pageSize}); ; {
		pageCtx, cancel := context.WithTimeout(ctx, pageTimeout)
		page, err := source.List(pageCtx, options)
		cancel()
		if err == nil {
			err = meta.EachListItem(page, func(o runtime.Object) error {
				visit(o.(O))
				return nil
			})
		}
		if err != nil {
			return "", err
		}
		list := runtime.Object(page).(metav1.ListInterface)
		if options.Continue = list.GetContinue(); options.Continue == "" {
			return list.GetResourceVersion(), nil
		}
	}
}
