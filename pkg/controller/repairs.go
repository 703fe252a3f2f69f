package controller

import (
	"sync"
	"time"

	"k8s.io/client-go/util/workqueue"

	"github.com/karmada-guard/karmada-guard/pkg/cluster"
)

const (
	firstRepairDelay, maxRepairDelay = 250 * time.Millisecond, time.Minute
	// After so long without a repair, the next is made at once.
	repairMemory = 2 * maxRepairDelay
	// So many in a row are no longer someone's slip.
	repairsUntilContested = 6
)

// repairs paces the writes that undo someone else's edit. Each makes every API server compile the conditions again.
type repairs struct {
	delays workqueue.TypedRateLimiter[string]

	mu         sync.Mutex
	last, next time.Time
	writer     string
}

func newRepairs() *repairs {
	return &repairs{delays: workqueue.NewTypedItemExponentialFailureRateLimiter[string](firstRepairDelay, maxRepairDelay)}
}

// wait returns how long the next one must.
func (r *repairs) wait(now time.Time) time.Duration {
	r.mu.Lock()
	defer r.mu.Unlock()
	return max(0, r.next.Sub(now))
}

func (r *repairs) made(now time.Time, writer string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if now.Sub(r.last) > repairMemory {
		r.delays.Forget(cluster.Name)
	}
	r.last, r.next, r.writer = now, now.Add(r.delays.When(cluster.Name)), writer
}

// competingWriter returns the field manager that keeps editing, or "".
func (r *repairs) competingWriter(now time.Time) string {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.delays.NumRequeues(cluster.Name) < repairsUntilContested || now.Sub(r.last) > repairMemory {
		return ""
	}
	return r.writer
}
