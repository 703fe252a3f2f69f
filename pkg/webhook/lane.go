package webhook

import (
	"sync"
	"time"
)

// A body must deliver stepBytes in each stepTime to keep its turn.
const (
	stepBytes = 128 << 10
	stepTime  = 100 * time.Millisecond
)

// lane bounds memory by letting only a few large bodies be read at a time.
// The others wait in their sockets, which costs the process nothing.
type lane struct {
	turns   chan struct{}
	buffers sync.Pool
}

var (
	largeLane = &lane{turns: make(chan struct{}, 6)}
	hugeLane  = &lane{turns: make(chan struct{}, 2)}
)

// laneFor takes an unknown length, which the API server never sends, for the worst.
func laneFor(contentLength int64) *lane {
	if contentLength < 0 || contentLength > 4<<20 {
		return hugeLane
	}
	return largeLane
}

// turn is one body's place in a lane. A body that falls behind is still read,
// but gives its place up, so that stalled clients cannot starve the rest.
type turn struct {
	lane   *lane
	buffer *[]byte
	yield  func()
	stall  *time.Timer
}

func (l *lane) await() turn {
	l.turns <- struct{}{}
	buffer, reused := l.buffers.Get().(*[]byte)
	if !reused {
		buffer = new([]byte)
	}
	yield := sync.OnceFunc(func() { <-l.turns })
	return turn{lane: l, buffer: buffer, yield: yield, stall: time.AfterFunc(stepTime, yield)}
}

func (t turn) progressed() { t.stall.Reset(stepTime) }
func (t turn) arrived()    { t.stall.Stop() }

func (t turn) end() {
	t.stall.Stop()
	t.lane.buffers.Put(t.buffer)
	t.yield()
}
