package watch

import (
	"context"
	"fmt"
	"reflect"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/tools/cache"

	"github.com/karmada-guard/karmada-guard/pkg/logging"
)

// store implements cache.ReflectorStore, for one run of an Informer. Only the Reflector writes it, under the Informer's lock.
type store[T any] struct {
	informer *Informer[T]
	retries  logging.RetryLogger

	items map[string]T
	err   error
	// counts has the number of summaries for each key of the index.
	counts map[string]int
}

func newStore[T any](i *Informer[T]) *store[T] { return &store[T]{informer: i, err: ErrNotListed} }

// listed takes a summary through the Reflector, in place of its object.
type listed[T any] struct {
	runtime.Object
	key     string
	summary T
}

func keyOf(o metav1.Object) string { return cache.MetaObjectToName(o).String() }

// count adds a stored summary to the index, or takes it out.
func (s *store[T]) count(key string, by int) {
	if item, stored := s.items[key]; stored && s.informer.index != nil {
		for _, indexKey := range s.informer.index(item) {
			if s.counts[indexKey] += by; s.counts[indexKey] == 0 {
				delete(s.counts, indexKey)
			}
		}
	}
}

func (s *store[T]) change(key string, edit func()) error {
	s.informer.locked(func() {
		s.count(key, -1)
		edit()
		s.count(key, 1)
	})
	s.informer.notify(key)
	return nil
}

func (s *store[T]) setError(ctx context.Context, err error) {
	if ctx.Err() != nil {
		return
	}
	var previous error
	s.informer.locked(func() { previous, s.err = s.err, err })
	s.retries.Report(err)
	if fmt.Sprint(previous) != fmt.Sprint(err) {
		s.informer.notify("")
	}
}

func (s *store[T]) Add(object any) error {
	o := object.(metav1.Object)
	summary := s.informer.summarise(o)
	if stored, found := s.items[keyOf(o)]; found && reflect.DeepEqual(stored, summary) {
		return nil
	}
	return s.change(keyOf(o), func() { s.items[keyOf(o)] = summary })
}

func (s *store[T]) Update(object any) error { return s.Add(object) }

func (s *store[T]) Delete(object any) error {
	key := keyOf(object.(metav1.Object))
	return s.change(key, func() { delete(s.items, key) })
}

func (s *store[T]) Replace(list []any, _ string) error {
	items := make(map[string]T, len(list))
	for _, item := range list {
		items[item.(*listed[T]).key] = item.(*listed[T]).summary
	}
	s.informer.locked(func() {
		s.items, s.counts = items, map[string]int{}
		for key := range items {
			s.count(key, 1)
		}
	})
	for key := range items {
		s.informer.notify(key)
	}
	s.informer.notify("")
	return nil
}

func (s *store[T]) Resync() error { return nil }
