package server

import (
	"cmp"
	"context"
	"log/slog"
	"reflect"
	"sync"
	"sync/atomic"
	"time"

	"github.com/karmada-guard/karmada-guard/pkg/cluster"
	"github.com/karmada-guard/karmada-guard/pkg/config"
	"github.com/karmada-guard/karmada-guard/pkg/internal/informer"
	"github.com/karmada-guard/karmada-guard/pkg/internal/queue"
	"github.com/karmada-guard/karmada-guard/pkg/logging"
	"github.com/karmada-guard/karmada-guard/pkg/policy"
)

// livePolicy joins the config file with what discovery has found.
type livePolicy struct {
	// current changes only when the policy does, so others compare pointers.
	current atomic.Pointer[policy.Policy]
	// stale is true while the file is bad, and an earlier config is in force.
	stale  atomic.Bool
	client *cluster.Client
	log    *slog.Logger
	// reloaded tells of a new config, and changed of that or of newly discovered names.
	reloaded, changed queue.Notifier
	queue             queue.Queue[string]

	mu   sync.Mutex
	file *config.Reloader
	// These two are nil while the config does not ask for discovery, or for trees.
	discovery                     *cluster.Discovery
	namespaces                    *informer.Informer[*policy.Object]
	stopDiscovery, stopNamespaces context.CancelFunc
	// recalledTrees stand in until the namespaces have been listed.
	recalledTrees policy.Trees
}

// startPolicy loads the config, and discovers until ctx ends.
func startPolicy(ctx context.Context, path string, client *cluster.Client, log *slog.Logger) (*livePolicy, error) {
	file, err := config.NewReloader(path)
	if err != nil {
		return nil, err
	}
	l := &livePolicy{file: file, client: client, log: log, queue: queue.New[string](0, 0)}
	l.switchDiscovery(ctx)
	l.publish()
	return l, nil
}

// Current implements registration.Source.
func (l *livePolicy) Current() *policy.Policy { return l.current.Load() }

// Recall implements registration.Source.
func (l *livePolicy) Recall(annotation string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.discovery != nil {
		l.discovery.Recall(annotation)
	}
	if l.namespaces != nil && !l.namespaces.Listed() {
		l.recalledTrees = cluster.ParseDiscovered(annotation).Trees
	}
	l.publish()
}

// discoveryBatch gathers the changes of a burst, since each new policy is a write of the registration.
const discoveryBatch = 200 * time.Millisecond

// The two reasons to work out the policy again.
const pollFile, newNames = "file", "discovery"

func (l *livePolicy) discovered() { l.queue.AddAfter(newNames, discoveryBatch) }

func (l *livePolicy) follow(ctx context.Context) {
	trouble := logging.Trouble{Log: l.log, Failing: "cannot reload the config; the last good one stays in force", Recovered: "the config is valid again"}
	l.queue.Add(pollFile)
	l.queue.Run(ctx, func(ctx context.Context, reason string) error {
		l.mu.Lock()
		defer l.mu.Unlock()
		if reason == pollFile {
			err := l.file.Poll()
			trouble.Report(err)
			l.stale.Store(err != nil)
			l.queue.AddAfter(pollFile, pollPeriod)
		}
		if reason == newNames || l.file.Policy().Hash != l.Current().Hash {
			l.switchDiscovery(ctx)
			l.publish()
		}
		return nil
	})
}

// switchDiscovery starts and stops the watches, as the config asks.
func (l *livePolicy) switchDiscovery(ctx context.Context) {
	switch wanted := l.file.Policy().Discovers(); {
	case wanted && l.discovery == nil:
		l.discovery = l.client.NewDiscovery()
		watching, stop := context.WithCancel(ctx)
		l.discovery.Changed.Subscribe(watching, l.discovered)
		l.stopDiscovery = stop
		go l.discovery.Run(watching, l.log)
	case !wanted && l.discovery != nil:
		l.stopDiscovery()
		l.discovery = nil
	}
	switch wanted := l.file.Policy().HasTrees(); {
	case wanted && l.namespaces == nil:
		l.namespaces = l.client.NamespaceInformer()
		ctx, l.stopNamespaces = context.WithCancel(ctx)
		go l.namespaces.RunAndLog(ctx, l.log, "namespaces", func(string) { l.discovered() })
	case !wanted && l.namespaces != nil:
		l.stopNamespaces()
		l.namespaces, l.recalledTrees = nil, policy.Trees{}
	}
}

func (l *livePolicy) publish() {
	next := *l.file.Policy()
	if l.discovery != nil {
		next.Discovered = l.discovery.Names()
	}
	if next.Discovered.Trees = l.recalledTrees; l.namespaces != nil && l.namespaces.Listed() {
		next.Discovered.Trees = next.TreesOf(l.namespaces.ByName())
	}
	previous := cmp.Or(l.current.Load(), &policy.Policy{})
	reloaded, discovered := next.Hash != previous.Hash, !reflect.DeepEqual(next.Discovered, previous.Discovered)
	if reloaded {
		l.log.Info("loaded the config", "hash", next.Hash, "site", next.Site)
		if next.Exclusions.Idle {
			l.log.Warn(policy.IdleWarning)
		}
	}
	if discovered {
		l.log.Info("discovered namespaces, besides those in the config", "install", policy.Enumerate(next.Discovered.Install), "cluster", policy.Enumerate(next.Discovered.Cluster),
			"inheriting", len(next.Discovered.Inherited))
	}
	if reloaded || discovered {
		l.current.Store(&next)
		l.changed.Notify()
	}
	if reloaded {
		l.reloaded.Notify()
	}
}
