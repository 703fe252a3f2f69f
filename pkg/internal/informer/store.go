package informer

import (
	"context"
	"maps"
	"reflect"
	"sync"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/tools/cache"
)

// store implements cache.ReflectorStore.
type store[T any] struct {
	summarise func(metav1.Object) T
	changed   func()

	mu    sync.Mutex
	items map[string]T
	err   error
}

// listed takes a summary through the Reflector, in place of its object.
type listed[T any] struct {
	runtime.Object
	key     string
	summary T
}

func keyOf(o metav1.Object) string { return cache.MetaObjectToName(o).String() }

// Err is nil while the summaries are current.
func (s *store[T]) Err() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.err
}

// ByName returns the summaries in a new map, which is nil until a list has succeeded.
func (s *store[T]) ByName() map[string]T {
	s.mu.Lock()
	defer s.mu.Unlock()
	return maps.Clone(s.items)
}

// Get returns one summary, or the zero value.
func (s *store[T]) Get(key string) T {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.items[key]
}

func (s *store[T]) change(edit func()) error {
	s.mu.Lock()
	edit()
	s.mu.Unlock()
	s.changed()
	return nil
}

func (s *store[T]) setError(ctx context.Context, err error) {
	if ctx.Err() == nil {
		_ = s.change(func() { s.err = err })
	}
}

func (s *store[T]) Add(object any) error {
	o := object.(metav1.Object)
	return s.change(func() { s.items[keyOf(o)] = s.summarise(o) })
}

func (s *store[T]) Update(object any) error {
	if o := object.(metav1.Object); reflect.DeepEqual(s.Get(keyOf(o)), s.summarise(o)) {
		return nil
	}
	return s.Add(object)
}

func (s *store[T]) Delete(object any) error {
	return s.change(func() { delete(s.items, keyOf(object.(metav1.Object))) })
}

func (s *store[T]) Replace(list []any, _ string) error {
	items := make(map[string]T, len(list))
	for _, item := range list {
		items[item.(*listed[T]).key] = item.(*listed[T]).summary
	}
	return s.change(func() { s.items = items })
}

func (s *store[T]) Resync() error { return nil }
