package watch

import (
	"context"
	"time"

	"k8s.io/client-go/util/workqueue"
)

// Queue holds the keys that need reconciling.
type Queue[K comparable] struct {
	workqueue.TypedRateLimitingInterface[K]
}

// NewQueue returns a Queue that retries a failed key after first, and then doubles the delay up to longest.
func NewQueue[K comparable](first, longest time.Duration) Queue[K] {
	return Queue[K]{workqueue.NewTypedRateLimitingQueue(workqueue.NewTypedItemExponentialFailureRateLimiter[K](first, longest))}
}

// Run reconciles one key at a time, until ctx ends.
func (q Queue[K]) Run(ctx context.Context, reconcile func(context.Context, K) error) {
	context.AfterFunc(ctx, q.ShutDown)
	for key, closed := q.Get(); !closed && ctx.Err() == nil; key, closed = q.Get() {
		if reconcile(ctx, key) == nil {
			q.Forget(key)
		} else {
			q.AddRateLimited(key)
		}
		q.Done(key)
	}
}

// Delay is for what the guard cannot observe, such as another process's cache. It returns early if ctx ends.
func Delay(ctx context.Context, duration time.Duration) {
	select {
	case <-ctx.Done():
	case <-time.After(duration):
	}
}
