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
	"github.com/karmada-guard/karmada-guard/pkg/registration"
)

// livePolicy joins the config in force with what discovery has found. That is the one that the leader
// has published, since a kubelet gives the replicas a new file a minute apart. Until there is one, it is the file.
type livePolicy struct {
	// current changes only when the policy does, so others compare pointers.
	current  atomic.Pointer[policy.Policy]
	fromFile atomic.Pointer[policy.Policy]
	// stale is true while the file is bad, and an earlier config is in force.
	stale  atomic.Bool
	client *cluster.Client
	log    *slog.Logger
	// reloaded tells of a new config in force, and changed of that, of a new file, or of newly discovered names.
	reloaded, changed queue.Notifier
	queue             queue.Queue[string]

	mu   sync.Mutex
	file *config.Reloader
	// published stays when the registration goes, so that the replicas still agree.
	published *policy.Policy
	unusable  logging.Trouble
	// These two are nil while the config does not ask for discovery, or for trees.
	discovery                     *cluster.Discovery
	namespaces                    *informer.Informer[*policy.Object]
	stopDiscovery, stopNamespaces context.CancelFunc
	// recalled is the stored annotation, and standIn what it says, for as long as there has been no list.
	recalled string
	standIn  policy.Discovered
}

// startPolicy loads the config, and discovers until ctx ends.
func startPolicy(ctx context.Context, path string, client *cluster.Client, log *slog.Logger) (*livePolicy, error) {
	file, err := config.NewReloader(path)
	if err != nil {
		return nil, err
	}
	l := &livePolicy{file: file, client: client, log: log, queue: queue.New[string](0, 0)}
	l.unusable = logging.Trouble{Log: log, Failing: "cannot use the published config; judging by the file", Recovered: "using the published config again"}
	l.useFile()
	l.switchDiscovery(ctx)
	l.update()
	return l, nil
}

// Current implements registration.Source.
func (l *livePolicy) Current() *policy.Policy { return l.current.Load() }

// File returns what the leader publishes.
func (l *livePolicy) File() *policy.Policy { return l.fromFile.Load() }

func (l *livePolicy) useFile() {
	if p := l.file.Policy(); l.fromFile.Swap(p) != p {
		l.log.Info("loaded the config", "hash", p.Hash, "site", p.Site)
		if p.Exclusions.Idle {
			l.log.Warn(policy.IdleWarning)
		}
		l.changed.Notify()
	}
}

func (l *livePolicy) inForce() *policy.Policy { return cmp.Or(l.published, l.File()) }

// adopt takes up the config that a mutating configuration's annotations hold.
func (l *livePolicy) adopt(ctx context.Context, annotations map[string]string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	settings, hash := annotations[registration.ConfigAnnotation], annotations[registration.HashAnnotation]
	if l.published != nil && l.published.Hash == hash && l.published.Settings == settings {
		return
	}
	l.published = nil
	if settings != "" {
		// A newer release may publish settings that this one lacks.
		p, err := config.FromSettings(settings)
		if l.unusable.Report(err); err == nil && p.Hash == hash {
			l.published = p
		}
	}
	if l.inForce().Hash != l.Current().Hash {
		l.switchDiscovery(ctx)
		l.update()
	}
}

// Recall implements registration.Source.
func (l *livePolicy) Recall(annotation string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if annotation == l.recalled {
		return
	}
	l.recalled, l.standIn = annotation, cluster.ParseDiscovered(annotation)
	if l.discovery != nil {
		l.discovery.Recall(annotation)
	}
	l.update()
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
			l.useFile()
			l.queue.AddAfter(pollFile, pollPeriod)
		}
		if reason == newNames || l.inForce().Hash != l.Current().Hash {
			l.switchDiscovery(ctx)
			l.update()
		}
		return nil
	})
}

// switchDiscovery starts and stops the watches, as the config asks.
func (l *livePolicy) switchDiscovery(ctx context.Context) {
	switch wanted := l.inForce().Discovers(); {
	case wanted && l.discovery == nil:
		l.discovery = l.client.NewDiscovery()
		l.discovery.Recall(l.recalled)
		watching, stop := context.WithCancel(ctx)
		l.discovery.Changed.Subscribe(watching, l.discovered)
		l.stopDiscovery = stop
		go l.discovery.Run(watching, l.log)
	case !wanted && l.discovery != nil:
		l.stopDiscovery()
		l.discovery = nil
	}
	switch wanted := l.inForce().HasTrees(); {
	case wanted && l.namespaces == nil:
		ctx, l.stopNamespaces = context.WithCancel(ctx)
		l.namespaces = l.client.WatchTrees(ctx, l.log, l.discovered)
	case !wanted && l.namespaces != nil:
		l.stopNamespaces()
		l.namespaces = nil
	}
}

func (l *livePolicy) update() {
	next := *l.inForce()
	if l.discovery != nil {
		if next.Discovered = l.discovery.Names(); !l.discovery.Listed() {
			next.Discovered.Omitted = l.standIn.Omitted
		}
	}
	if l.namespaces != nil && l.namespaces.Listed() {
		next.Discovered.Trees = next.TreesOf(l.namespaces.ByName())
	} else if l.namespaces != nil {
		next.Discovered.Trees, next.Discovered.Omitted = l.standIn.Trees, l.standIn.Omitted
	}
	previous := cmp.Or(l.current.Load(), &policy.Policy{})
	reloaded, discovered := next.Hash != previous.Hash, !reflect.DeepEqual(next.Discovered, previous.Discovered)
	if reloaded {
		l.log.Info("the config is in force", "hash", next.Hash)
		if oversized := next.Oversized(); len(oversized) > 0 {
			l.log.Warn(describeOversized(oversized))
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
