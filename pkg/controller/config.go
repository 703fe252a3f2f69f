package controller

import (
	"cmp"
	"context"
	"log/slog"
	"reflect"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/karmada-guard/karmada-guard/pkg/cluster"
	"github.com/karmada-guard/karmada-guard/pkg/config"
	"github.com/karmada-guard/karmada-guard/pkg/logging"
	"github.com/karmada-guard/karmada-guard/pkg/message"
	"github.com/karmada-guard/karmada-guard/pkg/policy"
	"github.com/karmada-guard/karmada-guard/pkg/registration"
	"github.com/karmada-guard/karmada-guard/pkg/rules"
	"github.com/karmada-guard/karmada-guard/pkg/watch"
)

// discoveryBatch gathers the changes of a burst, since each new policy is a write of the registration.
const discoveryBatch = 200 * time.Millisecond

// Config works out the policy in force, on every replica, and writes nothing.
//
// The config is the one that the leader has published, since a kubelet gives the replicas
// a new file a minute apart. Until there is one, it is the file. Discovery adds its names.
type Config struct {
	client           *cluster.Client
	log              *slog.Logger
	file             *configFile
	followsPublished bool

	// current changes only when the policy does, so others compare pointers.
	current atomic.Pointer[policy.Policy]
	paused  atomic.Bool
	changed watch.Notifier
	synced  chan struct{}

	mu sync.Mutex
	// published stays when the registration goes, so that the replicas still agree.
	published         *policy.Policy
	publishedSettings string
	unusable          logging.RetryLogger
	discovery         discovery
}

// NewConfig loads the file, which must be valid. Only a guard that registers itself follows a published config.
func NewConfig(client *cluster.Client, log *slog.Logger, path string, followsPublished bool) (*Config, error) {
	file, err := loadConfigFile(path, log)
	if err != nil {
		return nil, err
	}
	c := &Config{
		client: client, log: log, file: file, followsPublished: followsPublished,
		synced:    make(chan struct{}),
		discovery: discovery{client: client, log: log},
		unusable: logging.RetryLogger{
			Log: log, Failing: "cannot use the published config; judging by the file", Recovered: "using the published config again",
		},
	}
	c.update()
	return c, nil
}

// Current returns the policy in force.
func (c *Config) Current() *policy.Policy { return c.current.Load() }

// File returns the last good policy in the file, which is what the leader publishes.
func (c *Config) File() *policy.Policy { return c.file.policy.Load() }

// FileIsBad is true while the file cannot be loaded.
func (c *Config) FileIsBad() bool { return c.file.bad.Load() }

// Paused is always false for a guard that does not register itself, since it may not watch the registration.
func (c *Config) Paused() bool { return c.paused.Load() }

// Subscribe calls enqueue now, and whenever Current, File or Paused may have changed, until ctx ends. It must not block.
func (c *Config) Subscribe(ctx context.Context, enqueue func()) { c.changed.Subscribe(ctx, enqueue) }

// Synced is closed once Run has read what is published.
func (c *Config) Synced() <-chan struct{} { return c.synced }

// Run may be called only once.
func (c *Config) Run(ctx context.Context) {
	const key = "config"
	q := watch.NewQueue[string](0, 0)
	q.Add(key)
	if c.followsPublished {
		c.client.Cache.Mutating.Subscribe(ctx, c.log, func(string) { q.Add(key) })
		c.client.Cache.Validating.Subscribe(ctx, c.log, func(string) { q.Add(key) })
	}
	go c.file.follow(ctx, func() {
		q.Add(key)
		c.changed.Notify()
	})

	markSynced := sync.OnceFunc(func() { close(c.synced) })
	q.Run(ctx, func(ctx context.Context, _ string) error {
		c.mu.Lock()
		defer c.mu.Unlock()
		synced := !c.followsPublished || c.readRegistration()
		c.discovery.watchFor(ctx, c.inForce(), func() { q.AddAfter(key, discoveryBatch) })
		c.update()
		if synced {
			markSynced()
		}
		return nil
	})
}

// recall takes up the stored cluster.DiscoveredAnnotation.
func (c *Config) recall(annotation string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.discovery.recall(annotation) {
		c.update()
	}
}

func (c *Config) inForce() *policy.Policy { return cmp.Or(c.published, c.File()) }

// readRegistration takes up the config and the names that the leader has stored.
func (c *Config) readRegistration() (listed bool) {
	stored, listed := registration.Cached(c.client.Cache)
	if stored.Mutating != nil {
		c.adopt(stored.Mutating.Annotations[registration.ConfigAnnotation])
	}
	if stored.Validating != nil {
		c.discovery.recall(stored.Discovered())
	}
	c.setPaused(stored.Paused())
	return listed
}

func (c *Config) setPaused(paused bool) {
	if c.paused.Swap(paused) == paused {
		return
	}
	if paused {
		c.log.Warn("the guard is paused, and nothing is protected; karmada-guard resume ends that")
	} else {
		c.log.Info("the guard is no longer paused")
	}
	c.changed.Notify()
}

func (c *Config) adopt(settings string) {
	if settings == c.publishedSettings {
		return
	}
	c.published, c.publishedSettings = nil, settings
	if settings == "" {
		return
	}
	// A newer release may publish settings that this one lacks.
	var err error
	c.published, err = config.FromSettings(settings)
	c.unusable.Report(err)
}

func (c *Config) update() {
	next, previous := c.discovery.addNames(c.inForce()), cmp.Or(c.Current(), &policy.Policy{})
	reloaded, discovered := next.Hash != previous.Hash, !reflect.DeepEqual(next.Discovered, previous.Discovered)
	if reloaded {
		c.log.Info("the config is in force", "hash", next.Hash)
		if oversized := rules.Oversized(next); len(oversized) > 0 {
			c.log.Warn("the match condition of " + message.Enumerate(oversized) +
				" is too long, so the guard is called for every such request, and fails open")
		}
	}
	if discovered {
		c.log.Info("discovered namespaces, besides those in the config",
			"install", message.Enumerate(next.Discovered.Install),
			"cluster", message.Enumerate(next.Discovered.Cluster),
			"inheriting", len(next.Discovered.Inherited))
	}
	if reloaded || discovered || !slices.Equal(next.Held, previous.Held) {
		c.current.Store(next)
		c.changed.Notify()
	}
}
