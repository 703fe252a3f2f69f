// Package watch follows the API server: it keeps a summary of each object of a resource, and queues work on a change.
//
// It is built on client-go's Reflector. A stock informer would hold a whole list before it summarises any
// of it, would back off for up to a minute after an outage, and would not notice that etcd was restored.
package watch

import (
	"context"
	"errors"
	"log/slog"
	"maps"
	"slices"
	"sync"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/wait"

	"github.com/karmada-guard/karmada-guard/pkg/logging"
)

// RetryPeriod is the time from one attempt to the next, however many have failed.
const RetryPeriod = 2 * time.Second

// ErrNotListed is an Informer's error until its first attempt has ended.
var ErrNotListed = errors.New("not listed yet")

// Informer holds the summaries, by name or namespace/name. An error leaves them as they were.
//
// It runs only while it has subscribers, so the guard needs neither rights nor memory for
// what its config does not use. Without any, it has listed nothing.
type Informer[T any] struct {
	what      string
	summarise func(metav1.Object) T
	index     func(T) []string
	// follow fills a store until ctx ends.
	follow func(ctx context.Context, s *store[T])

	mu sync.Mutex
	// store is replaced when the last subscriber leaves, since the old watch may still write to it.
	store *store[T]
	stop  context.CancelFunc
	// subscribers is replaced and never edited, since it is read without the lock.
	subscribers []*func(key string)
}

// NewInformer follows the object of that name or, if name is empty, all of them. what names them in the log.
func NewInformer[L runtime.Object, O metav1.Object, T any](what string, source Source[L], name string, summarise func(O) T) *Informer[T] {
	i := &Informer[T]{
		what:      what,
		summarise: func(o metav1.Object) T { return summarise(o.(O)) },
		follow:    func(ctx context.Context, s *store[T]) { follow(ctx, source, name, s) },
	}
	i.store = newStore(i)
	return i
}

// IndexBy gives each summary keys for Count. It must come before the first Subscribe.
func (i *Informer[T]) IndexBy(index func(T) []string) *Informer[T] {
	i.index = index
	return i
}

// Subscribe keeps the Informer running until ctx ends. changed must not block. It gets the key of each summary that
// is listed or changes. It gets "" before Subscribe returns, at the end of a list, and when Err has another answer.
func (i *Informer[T]) Subscribe(ctx context.Context, log *slog.Logger, changed func(key string)) {
	i.add(log, &changed)
	context.AfterFunc(ctx, func() { i.remove(&changed) })
	changed("")
}

func (i *Informer[T]) add(log *slog.Logger, subscriber *func(string)) {
	i.mu.Lock()
	defer i.mu.Unlock()
	if len(i.subscribers) == 0 {
		ctx, stop := context.WithCancel(context.Background())
		i.stop = stop
		i.store.retries = logging.RetryLogger{
			Log: log, Failing: "cannot watch " + i.what + "; keeping what is known", Recovered: "watching " + i.what + " again",
		}
		go i.follow(ctx, i.store)
	}
	i.subscribers = append(slices.Clone(i.subscribers), subscriber)
}

func (i *Informer[T]) remove(subscriber *func(string)) {
	i.mu.Lock()
	defer i.mu.Unlock()
	i.subscribers = slices.DeleteFunc(slices.Clone(i.subscribers), func(other *func(string)) bool { return other == subscriber })
	if len(i.subscribers) == 0 {
		i.stop()
		i.store = newStore(i)
	}
}

func (i *Informer[T]) notify(key string) {
	var subscribers []*func(string)
	i.locked(func() { subscribers = i.subscribers })
	for _, changed := range subscribers {
		(*changed)(key)
	}
}

func (i *Informer[T]) locked(access func()) {
	i.mu.Lock()
	defer i.mu.Unlock()
	access()
}

// Err is nil while the summaries are current.
func (i *Informer[T]) Err() (err error) {
	i.locked(func() { err = i.store.err })
	return err
}

// Listed is true once a list has succeeded.
func (i *Informer[T]) Listed() (listed bool) {
	i.locked(func() { listed = i.store.items != nil })
	return listed
}

// ByName returns the summaries in a new map.
func (i *Informer[T]) ByName() (items map[string]T) {
	i.locked(func() { items = maps.Clone(i.store.items) })
	return items
}

// Items returns the summaries in no particular order.
func (i *Informer[T]) Items() (items []T) {
	i.locked(func() { items = slices.Collect(maps.Values(i.store.items)) })
	return items
}

// Get returns one summary, or the zero value.
func (i *Informer[T]) Get(key string) (item T) {
	i.locked(func() { item = i.store.items[key] })
	return item
}

// Count returns how many summaries have that key in the index.
func (i *Informer[T]) Count(indexKey string) (count int) {
	i.locked(func() { count = i.store.counts[indexKey] })
	return count
}

// AwaitChange follows a write, so that the next decision is not made on what it replaced. It waits for RetryPeriod at most.
func AwaitChange[T comparable](ctx context.Context, i *Informer[T], key string, replaced T) {
	// At worst, the next write meets a conflict.
	_ = wait.PollUntilContextTimeout(ctx, 5*time.Millisecond, RetryPeriod, true, func(context.Context) (bool, error) {
		return i.Get(key) != replaced, nil
	})
}
