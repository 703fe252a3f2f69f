package webhook

import (
	"container/list"
	"sync"
	"time"
)

// places is a semaphore that admits the newest waiter first. Under overload, the oldest
// is the one whose caller is about to give up, so serving in order would answer none in time.
type places struct {
	mu   sync.Mutex
	free int
	// waiters holds a chan struct{} for each, which is closed to admit it.
	waiters list.List
}

func (p *places) take(deadline time.Time) (admitted bool) {
	p.mu.Lock()
	if p.free > 0 {
		p.free--
		p.mu.Unlock()
		return true
	}
	turn := make(chan struct{})
	waiter := p.waiters.PushBack(turn)
	p.mu.Unlock()

	select {
	case <-turn:
		return true
	case <-time.After(time.Until(deadline)):
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	select {
	case <-turn: // It was admitted just as its time ran out.
		return true
	default:
		p.waiters.Remove(waiter)
		return false
	}
}

func (p *places) release() {
	p.mu.Lock()
	defer p.mu.Unlock()
	if newest := p.waiters.Back(); newest != nil {
		close(p.waiters.Remove(newest).(chan struct{}))
	} else {
		p.free++
	}
}
