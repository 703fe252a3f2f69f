package registration

import (
	"sync"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/karmada-guard/karmada-guard/pkg/cluster"
)

const (
	firstRepairDelay, maxRepairDelay = 250 * time.Millisecond, time.Minute
	// After so long without a repair, the next is made at once.
	repairMemory = 2 * maxRepairDelay
	// So many in a row are no longer someone's slip.
	repairsInAFight = 6
)

// repairs paces the writes that undo someone else's edit. Each makes every API server compile the conditions again.
type repairs struct {
	mu     sync.Mutex
	count  int
	last   time.Time
	writer string
}

// wait returns how long the next one must.
func (r *repairs) wait(now time.Time) time.Duration {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.count == 0 {
		return 0
	}
	return r.last.Add(min(firstRepairDelay<<min(r.count-1, 16), maxRepairDelay)).Sub(now)
}

func (r *repairs) made(now time.Time, writer string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if now.Sub(r.last) > repairMemory {
		r.count = 0
	}
	r.count, r.last, r.writer = r.count+1, now, writer
}

// rival returns the field manager that keeps editing, or "".
func (r *repairs) rival(now time.Time) string {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.count < repairsInAFight || now.Sub(r.last) > repairMemory {
		return ""
	}
	return r.writer
}

// otherWriter names the field manager that wrote last, the guard aside. One that only removes leaves no trace.
func (r Registration) otherWriter() string {
	var entries []metav1.ManagedFieldsEntry
	if r.complete() {
		entries = append(append(entries, r.Mutating.ManagedFields...), r.Validating.ManagedFields...)
	}
	latest := metav1.ManagedFieldsEntry{Manager: "unknown", Time: &metav1.Time{}}
	for _, entry := range entries {
		if entry.Manager != cluster.Name && latest.Time.Before(entry.Time) {
			latest = entry
		}
	}
	return latest.Manager
}
