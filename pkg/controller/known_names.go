package controller

import (
	"context"
	"maps"
	"slices"
	"sync"

	"k8s.io/apimachinery/pkg/util/sets"
)

// knownNames learns namespaces from a watch or from the registration, but forgets one only
// when a fresh lookup succeeds without it: a watch can be stale and not know.
type knownNames struct {
	watched func() []string
	lookUp  func(context.Context) ([]string, error)

	mu    sync.Mutex
	known sets.Set[string]
}

// learn adds these and the watched ones, and returns all that are known, sorted.
func (n *knownNames) learn(names ...string) []string {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.known = n.known.Union(sets.New(n.watched()...)).Insert(names...)
	return slices.Sorted(maps.Keys(n.known))
}

func (n *knownNames) prune(ctx context.Context, changed func()) {
	before := sets.New(n.learn()...)
	if before.Equal(sets.New(n.watched()...)) {
		return
	}
	current, err := n.lookUp(ctx)
	if err != nil {
		return // The informer logs the cause.
	}
	defer changed()
	n.mu.Lock()
	defer n.mu.Unlock()
	// A name learnt during the lookup may be newer than its answer.
	n.known = n.known.Difference(before.Delete(current...))
}
