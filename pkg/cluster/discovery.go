package cluster

import (
	"context"
	"encoding/json"
	"log/slog"
	"slices"
	"sync"

	"k8s.io/apimachinery/pkg/util/wait"

	"github.com/karmada-guard/karmada-guard/pkg/internal/informer"
	"github.com/karmada-guard/karmada-guard/pkg/internal/queue"
	"github.com/karmada-guard/karmada-guard/pkg/karmada"
	"github.com/karmada-guard/karmada-guard/pkg/policy"
)

// DiscoveredAnnotation keeps discovered names on the validating configuration, through restarts.
const DiscoveredAnnotation = "karmada-guard.io/discovered"

// maxDiscoveredBytes leaves room within the 256 KiB that an object's annotations may take.
const maxDiscoveredBytes = 200 << 10

// FormatDiscovered returns the value of DiscoveredAnnotation. An oversized one would block every write
// of the registration, so it then leaves names out, and says so. Those of a Fitted policy never are.
func FormatDiscovered(names policy.Discovered) string {
	text, _ := json.Marshal(names) // Lists of strings always encode.
	if len(text) > maxDiscoveredBytes {
		text, _ = json.Marshal(policy.Discovered{Install: names.Install, Omitted: policy.Omitted{Names: true, Ancestors: len(names.Cascading) > 0}})
	}
	return string(text)
}

// ParseDiscovered takes a damaged annotation for an empty one. The leader rewrites it.
func ParseDiscovered(annotation string) policy.Discovered {
	var names policy.Discovered
	if json.Unmarshal([]byte(annotation), &names) != nil {
		return policy.Discovered{}
	}
	names.Install, names.Cluster = sortedSet(names.Install), sortedSet(names.Cluster)
	return names
}

// Discovery finds the namespaces that a Karmada control plane refers to.
type Discovery struct {
	// Changed tells that Names may have.
	Changed *queue.Notifier

	install, cluster *source
	clusters         *informer.Shared[*karmada.Cluster]

	mu       sync.Mutex
	recalled string
}

// source learns names from a watch or from the annotation, but forgets one only
// when a fresh lookup succeeds without it: a watch can be stale and not know.
type source struct {
	subscribe func(ctx context.Context, log *slog.Logger, changed func(key string))
	watched   func() []string
	lookUp    func(context.Context) ([]string, error)

	mu    sync.Mutex
	known []string
}

// NewDiscovery returns a Discovery that knows nothing until it runs, or recalls.
func (c *Client) NewDiscovery() *Discovery {
	return &Discovery{
		Changed:  new(queue.Notifier),
		clusters: c.Cache.Clusters,
		install: &source{
			subscribe: c.Cache.InstallNamespace.Subscribe,
			watched:   func() []string { return sortedSet(c.Cache.InstallNamespace.Current().Items()...) },
			lookUp:    c.findInstallNamespace,
		},
		cluster: &source{
			subscribe: c.Cache.Clusters.Subscribe,
			watched:   func() []string { return secretNamespaces(c.Cache.Clusters.Current().Items()...) },
			lookUp:    c.findClusterNamespaces,
		},
	}
}

// Run discovers until ctx ends.
func (d *Discovery) Run(ctx context.Context, log *slog.Logger) {
	var tasks sync.WaitGroup
	defer tasks.Wait()
	for _, s := range []*source{d.install, d.cluster} {
		s.subscribe(ctx, log, func(string) { d.Changed.Notify() })
		tasks.Go(func() {
			wait.UntilWithContext(ctx, func(ctx context.Context) { s.prune(ctx, d.Changed.Notify) }, informer.RetryPeriod)
		})
	}
}

// Listed is true once the Clusters have been.
func (d *Discovery) Listed() bool { return d.clusters.Current().Listed() }

// Names returns all that is known.
func (d *Discovery) Names() policy.Discovered {
	return policy.Discovered{Install: d.install.learn(nil), Cluster: d.cluster.learn(nil)}
}

// Recall adds the names in a DiscoveredAnnotation. Each value counts once, or a
// name could never be forgotten.
func (d *Discovery) Recall(annotation string) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if annotation != d.recalled {
		d.recalled = annotation
		names := ParseDiscovered(annotation)
		d.install.learn(names.Install)
		d.cluster.learn(names.Cluster)
	}
}

func (s *source) learn(names []string) (known []string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.known = sortedSet(s.watched(), s.known, names)
	return s.known
}

func (s *source) prune(ctx context.Context, changed func()) {
	before := s.learn(nil)
	if slices.Equal(before, s.watched()) {
		return
	}
	current, err := s.lookUp(ctx)
	if err != nil {
		return // The informer logs the cause.
	}
	defer changed()
	s.mu.Lock()
	defer s.mu.Unlock()
	// A name learnt during the lookup may be newer than its answer.
	s.known = slices.DeleteFunc(slices.Clone(s.known), func(name string) bool {
		_, wasKnown := slices.BinarySearch(before, name)
		_, stillThere := slices.BinarySearch(current, name)
		return wasKnown && !stillThere
	})
}
