package server

import (
	"context"
	"log/slog"
	"reflect"
	"slices"
	"sync"
	"sync/atomic"

	"k8s.io/apimachinery/pkg/util/wait"

	"github.com/karmada-guard/karmada-guard/pkg/cluster"
	"github.com/karmada-guard/karmada-guard/pkg/config"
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

	mu   sync.Mutex
	file *config.Reloader
	// discovery is nil while the config does not ask for it.
	discovery     *cluster.Discovery
	stopDiscovery context.CancelFunc
	trees         treeWatch
	subscribers   []subscriber
}

type subscriber struct {
	ctx      context.Context
	reloaded func()
}

// startPolicy loads the config, and discovers until ctx ends.
func startPolicy(ctx context.Context, path string, client *cluster.Client, log *slog.Logger) (*livePolicy, error) {
	file, err := config.NewReloader(path)
	if err != nil {
		return nil, err
	}
	l := &livePolicy{file: file, client: client, log: log}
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
	l.trees.recall(annotation)
	l.publish()
}

// onReload calls a function now, and after each change of config until ctx ends. It must not block.
func (l *livePolicy) onReload(ctx context.Context, reloaded func()) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.subscribers = append(l.subscribers, subscriber{ctx, reloaded})
	reloaded()
}

func (l *livePolicy) follow(ctx context.Context) {
	trouble := logging.Trouble{Log: l.log, Failing: "cannot reload the config; the last good one stays in force", Recovered: "the config is valid again"}
	wait.UntilWithContext(ctx, func(ctx context.Context) {
		l.mu.Lock()
		defer l.mu.Unlock()
		err := l.file.Poll()
		trouble.Report(err)
		l.stale.Store(err != nil)
		l.switchDiscovery(ctx)
		l.publish()
	}, pollPeriod)
}

func (l *livePolicy) switchDiscovery(ctx context.Context) {
	l.trees.switchTo(ctx, l.file.Policy().HasTrees(), l.client, l.log)
	switch wanted := l.file.Policy().Discovers(); {
	case wanted && l.discovery == nil:
		l.discovery = l.client.NewDiscovery()
		ctx, l.stopDiscovery = context.WithCancel(ctx)
		go l.discovery.Run(ctx, l.log)
	case !wanted && l.discovery != nil:
		l.stopDiscovery()
		l.discovery = nil
	}
}

func (l *livePolicy) publish() {
	next := *l.file.Policy()
	if l.discovery != nil {
		next.Discovered = l.discovery.Names()
	}
	next.Discovered.Trees = l.trees.of(&next)
	previous := l.current.Load()
	if previous == nil {
		previous = &policy.Policy{}
	}
	reloaded, discovered := next.Hash != previous.Hash, !reflect.DeepEqual(next.Discovered, previous.Discovered)
	if reloaded {
		l.log.Info("loaded the config", "hash", next.Hash, "site", next.Site)
	}
	if discovered {
		l.log.Info("discovered namespaces, besides those in the config", "install", policy.Enumerate(next.Discovered.Install), "cluster", policy.Enumerate(next.Discovered.Cluster),
			"inheriting", len(next.Discovered.Inherited))
	}
	if reloaded || discovered {
		l.current.Store(&next)
	}
	l.subscribers = slices.DeleteFunc(l.subscribers, func(s subscriber) bool { return s.ctx.Err() != nil })
	for _, s := range l.subscribers {
		if reloaded {
			s.reloaded()
		}
	}
}
