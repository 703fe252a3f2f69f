package informer

import (
	"context"
	"maps"
	"reflect"
	"slices"
	"sync"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/tools/cache"
)

// store implements cache.ReflectorStore.
type store[T any] struct {
	summarise func(metav1.Object) T
	changed   func(key string)
	report    func(error)

	mu    sync.Mutex
	items map[string]T
	err   error
	// counts has the number of summaries for each key that index gives.
	index  func(T) []string
	counts map[string]int
}

// listed takes a summary through the Reflector, in place of its object.
type listed[T any] struct {
	runtime.Object
	key     string
	summary T
}

func keyOf(o metav1.Object) string { return cache.MetaObjectToName(o).String() }

func (s *store[T]) locked(access func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	access()
}

// Err is nil while the summaries are current.
func (s *store[T]) Err() (err error) {
	s.locked(func() { err = s.err })
	return err
}

// Listed is true once a list has succeeded.
func (s *store[T]) Listed() (listed bool) {
	s.locked(func() { listed = s.items != nil })
	return listed
}

// ByName returns the summaries in a new map.
func (s *store[T]) ByName() (items map[string]T) {
	s.locked(func() { items = maps.Clone(s.items) })
	return items
}

// Items returns the summaries in no particular order.
func (s *store[T]) Items() (items []T) {
	s.locked(func() { items = slices.Collect(maps.Values(s.items)) })
	return items
}

// Get returns one summary, or the zero value.
func (s *store[T]) Get(key string) (item T) {
	s.locked(func() { item = s.items[key] })
	return item
}

// IndexBy must come before Run.
func (s *store[T]) IndexBy(index func(T) []string) { s.index = index }

// Count returns how many summaries have that key in the index.
func (s *store[T]) Count(indexKey string) (count int) {
	s.locked(func() { count = s.counts[indexKey] })
	return count
}

// count adds a stored summary to the index, or takes it out.
func (s *store[T]) count(key string, by int) {
	if item, stored := s.items[key]; stored && s.index != nil {
		for _, indexKey := range s.index(item) {
			if s.counts[indexKey] += by; s.counts[indexKey] == 0 {
				delete(s.counts, indexKey)
			}
		}
	}
}

func (s *store[T]) change(key string, edit func()) error {
	s.locked(func() {
		s.count(key, -1)
		edit()
		s.count(key, 1)
	})
	s.changed(key)
	return nil
}

func (s *store[T]) setError(ctx context.Context, err error) {
	if ctx.Err() == nil {
		s.locked(func() { s.err = err })
		s.report(err)
	}
}

func (s *store[T]) Add(object any) error {
	o := object.(metav1.Object)
	return s.change(keyOf(o), func() { s.items[keyOf(o)] = s.summarise(o) })
}

func (s *store[T]) Update(object any) error {
	if o := object.(metav1.Object); reflect.DeepEqual(s.Get(keyOf(o)), s.summarise(o)) {
		return nil
	}
	return s.Add(object)
}

func (s *store[T]) Delete(object any) error {
	key := keyOf(object.(metav1.Object))
	return s.change(key, func() { delete(s.items, key) })
}

func (s *store[T]) Replace(list []any, _ string) error {
	items := make(map[string]T, len(list))
	for _, item := range list {
		items[item.(*listed[T]).key] = item.(*listed[T]).summary
	}
	s.locked(func() {
		s.items, s.counts = items, map[string]int{}
		for key := range items {
			s.count(key, 1)
		}
	})
	for key := range items {
		s.changed(key)
	}
	s.changed("")
	return nil
}

func (s *store[T]) Resync() error { return nil }
