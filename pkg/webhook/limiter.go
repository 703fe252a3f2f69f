package webhook

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/semaphore"
)

const (
	// A body must deliver stepBytes in each stepTime to keep its slot.
	stepBytes = 128 << 10
	stepTime  = 100 * time.Millisecond
	// These many bodies are read at a time.
	largePlaces, hugePlaces = 6, 2
	// maxWaiting bounds the memory of waiting connections. It is high, since a review
	// that is turned away only brings the next one, with a new TLS handshake.
	maxWaiting = 2048
	// answerTime is what a review needs once it has a place. With less time left, its caller would give up first.
	answerTime = 500 * time.Millisecond
	// longQueue is about what two cores answer in a third of a second.
	longQueue     = 128
	stalledBudget = 56 << 20
	// For overloadTime after a review was turned away, a body that misses maxStalls steps in a row is dropped.
	overloadTime = 2 * time.Second
	maxStalls    = 3
)

// limiter bounds memory by letting only a few large bodies be read at a time. The others wait in their sockets.
type limiter struct {
	places  *semaphore.Weighted
	waiting atomic.Int32
	// refusedAt is nil until a review has been turned away.
	refusedAt atomic.Pointer[time.Time]
	buffers   sync.Pool
}

var (
	largeBodies = newLimiter(largePlaces)
	hugeBodies  = newLimiter(hugePlaces)
	// stalledBytes bounds the buffers of the bodies that have given up their slots.
	stalledBytes = semaphore.NewWeighted(stalledBudget)
)

func newLimiter(places int64) *limiter { return &limiter{places: semaphore.NewWeighted(places)} }

// takePlace waits its turn, for as long as an answer could still be in time.
func (l *limiter) takePlace(deadline time.Time) bool {
	if l.places.TryAcquire(1) {
		return true
	}
	ctx, cancel := context.WithDeadline(context.Background(), deadline.Add(-answerTime))
	defer cancel()
	return l.places.Acquire(ctx, 1) == nil
}

// stalledCost counts a large buffer several times over. Slow callers at the start of an overload would otherwise fill the budget, on top of all else.
func stalledCost(buffer []byte) int64 {
	size := int64(cap(buffer))
	if size > 1<<20 {
		return min(4*size, stalledBudget)
	}
	return size
}

// limiterFor takes an unknown length, which the API server never sends, for the worst.
func limiterFor(contentLength int64) *limiter {
	if contentLength < 0 || contentLength > 4<<20 {
		return hugeBodies
	}
	return largeBodies
}

// slot is one body's place in a limiter. A body that falls behind is still read,
// but gives its place up, so that stalled clients cannot starve the rest.
type slot struct {
	limiter  *limiter
	deadline time.Time
	buffer   *[]byte
	stall    *time.Timer
	stalls   atomic.Int32
	// abort makes the read of the body fail.
	abort func()

	mu sync.Mutex
	// size is the buffer's stalledCost, which counts against stalledBytes unless the place is held.
	size        int64
	held, ended bool
}

// acquire returns nil if the queue is full, or if its turn would come too late.
func (l *limiter) acquire(deadline time.Time, abort func()) *slot {
	defer l.waiting.Add(-1)
	if l.waiting.Add(1) > maxWaiting || !l.takePlace(deadline) {
		l.refusedAt.Store(new(time.Now()))
		return nil
	}
	buffer, reused := l.buffers.Get().(*[]byte)
	if !reused {
		buffer = new([]byte)
	}
	s := &slot{limiter: l, deadline: deadline, abort: abort, buffer: buffer, size: stalledCost(*buffer), held: true}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.stall = time.AfterFunc(stepTime, s.giveUp)
	return s
}

func (s *slot) giveUp() {
	s.mu.Lock()
	defer s.mu.Unlock()
	refusedAt := s.limiter.refusedAt.Load()
	switch overloaded := refusedAt != nil && time.Since(*refusedAt) < overloadTime; {
	case s.ended || !s.held:
	case overloaded && s.stalls.Add(1) >= maxStalls:
		s.abort()
	// With a long queue every body is slow, and admitting more would only add to it.
	case !overloaded && s.limiter.waiting.Load() < longQueue && stalledBytes.TryAcquire(s.size):
		s.held = false
		s.limiter.places.Release(1)
	default:
		s.stall.Reset(stepTime)
	}
}

// grow takes a place again first, if the body has given its own up.
func (s *slot) grow(size int) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	if !s.held {
		if s.held = s.limiter.takePlace(s.deadline); !s.held {
			return false
		}
		stalledBytes.Release(s.size)
		s.progressed()
	}
	*s.buffer = append(make([]byte, 0, size), *s.buffer...)
	s.size = stalledCost(*s.buffer)
	return true
}

func (s *slot) progressed() {
	s.stalls.Store(0)
	s.stall.Reset(stepTime)
}

func (s *slot) arrived() { s.stall.Stop() }

func (s *slot) end() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.ended = true
	s.stall.Stop()
	if s.limiter.buffers.Put(s.buffer); s.held {
		s.limiter.places.Release(1)
	} else {
		stalledBytes.Release(s.size)
	}
}
