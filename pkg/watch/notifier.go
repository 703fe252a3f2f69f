package watch

import (
	"context"
	"sync"
)

// Notifier passes word of a change to whoever needs to queue work for it.
type Notifier struct{ subscribers sync.Map }

// Subscribe calls enqueue now, and at each change until ctx ends. It must not block.
func (n *Notifier) Subscribe(ctx context.Context, enqueue func()) {
	n.subscribers.Store(&enqueue, nil)
	context.AfterFunc(ctx, func() { n.subscribers.Delete(&enqueue) })
	enqueue()
}

// Notify may be called from any goroutine.
func (n *Notifier) Notify() {
	for enqueue := range n.subscribers.Range {
		(*enqueue.(*func()))()
	}
}
