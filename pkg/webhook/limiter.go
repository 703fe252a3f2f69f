package webhook

import (
	"sync"
	"time"
)

// A body must deliver stepBytes in each stepTime to keep its slot.
const (
	stepBytes = 128 << 10
	stepTime  = 100 * time.Millisecond
)

// limiter bounds memory by letting only a few large bodies be read at a time.
// The others wait in their sockets, which costs the process nothing.
type limiter struct {
	slots   chan struct{}
	buffers sync.Pool
}

var (
	largeBodies = &limiter{slots: make(chan struct{}, 6)}
	hugeBodies  = &limiter{slots: make(chan struct{}, 2)}
)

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
	limiter *limiter
	buffer  *[]byte
	release func()
	stall   *time.Timer
}

func (l *limiter) acquire() slot {
	l.slots <- struct{}{}
	buffer, reused := l.buffers.Get().(*[]byte)
	if !reused {
		buffer = new([]byte)
	}
	release := sync.OnceFunc(func() { <-l.slots })
	return slot{limiter: l, buffer: buffer, release: release, stall: time.AfterFunc(stepTime, release)}
}

func (s slot) progressed() { s.stall.Reset(stepTime) }
func (s slot) arrived()    { s.stall.Stop() }

func (s slot) end() {
	s.stall.Stop()
	s.limiter.buffers.Put(s.buffer)
	s.release()
}
