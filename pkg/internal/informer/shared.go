package informer

import (
	"context"
	"log/slog"
	"slices"
	"sync"
)

// Shared is one Informer for any number of subscribers. It runs only while it has some,
// so the guard needs neither rights nor memory for what its config does not use.
type Shared[T any] struct {
	what  string
	build func() *Informer[T]

	mu      sync.Mutex
	current *Informer[T]
	stop    context.CancelFunc
	// subscribers is replaced and never edited, since it is read without the lock.
	subscribers []*func(key string)
}

// Share takes the words for the objects in the log, and a function that returns a new Informer.
func Share[T any](what string, build func() *Informer[T]) *Shared[T] {
	return &Shared[T]{what: what, build: build, current: build()}
}

// Current returns the running Informer or, while nobody subscribes, one that has listed nothing.
func (s *Shared[T]) Current() *Informer[T] {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.current
}

// Subscribe keeps the Informer running until ctx ends. It calls changed as Informer.Run does,
// and once with "" before it returns. changed must not block.
func (s *Shared[T]) Subscribe(ctx context.Context, log *slog.Logger, changed func(key string)) {
	s.add(log, &changed)
	context.AfterFunc(ctx, func() { s.remove(&changed) })
	changed("")
}

func (s *Shared[T]) add(log *slog.Logger, subscriber *func(string)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.subscribers) == 0 {
		ctx, stop := context.WithCancel(context.Background())
		s.stop = stop
		go s.current.RunAndLog(ctx, log, s.what, s.notify)
	}
	s.subscribers = append(slices.Clone(s.subscribers), subscriber)
}

func (s *Shared[T]) remove(subscriber *func(string)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.subscribers = slices.DeleteFunc(slices.Clone(s.subscribers), func(other *func(string)) bool { return other == subscriber })
	if len(s.subscribers) == 0 {
		s.stop()
		s.current = s.build()
	}
}

func (s *Shared[T]) notify(key string) {
	s.mu.Lock()
	subscribers := s.subscribers
	s.mu.Unlock()
	for _, changed := range subscribers {
		(*changed)(key)
	}
}
