package controller

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"strings"
	"sync"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/karmada-guard/karmada-guard/pkg/cluster"
	"github.com/karmada-guard/karmada-guard/pkg/karmada"
	"github.com/karmada-guard/karmada-guard/pkg/logging"
	"github.com/karmada-guard/karmada-guard/pkg/policy"
	"github.com/karmada-guard/karmada-guard/pkg/watch"
)

// Members records, on the leader, when a member's hold begins and ends. The record is an annotation on its execution space.
type Members struct {
	Shared
	// lastSeen holds each *karmada.Cluster by name. A Cluster can be gone before its hold is recorded.
	lastSeen sync.Map
}

// everyMember is the key for a new config, or a new list.
const everyMember = ""

// Run implements Controller.
func (c *Members) Run(ctx context.Context) {
	defer c.lastSeen.Clear()
	q := watch.NewQueue[string](250*time.Millisecond, watch.RetryPeriod)
	namespaces, clusters := c.Client.Cache.Namespaces, c.Client.Cache.Clusters
	namespaces.Subscribe(ctx, c.Log, func(name string) {
		if member, isSpace := strings.CutPrefix(name, karmada.ExecutionPrefix); isSpace {
			q.Add(member)
		}
	})
	c.Config.Subscribe(ctx, func() { q.Add(everyMember) })
	onCluster := func(name string) {
		if seen := clusters.Get(name); seen != nil {
			c.lastSeen.Store(name, seen)
		}
		q.Add(name)
	}

	var watching toggle
	retries := logging.RetryLogger{Log: c.Log, Failing: "cannot record a member's hold", Recovered: "recording holds again"}
	q.Run(ctx, func(ctx context.Context, member string) error {
		if member == everyMember {
			watching.set(ctx, c.Config.Current().HoldsMembers(), func(ctx context.Context) { clusters.Subscribe(ctx, c.Log, onCluster) })
			for _, namespace := range namespaces.Items() {
				if member, isSpace := strings.CutPrefix(namespace.Name, karmada.ExecutionPrefix); isSpace {
					onCluster(member)
				}
			}
			return nil
		}
		recheckAfter, err := c.reconcile(ctx, member)
		if recheckAfter > 0 {
			q.AddAfter(member, recheckAfter)
		}
		if ctx.Err() == nil && (err != nil || q.NumRequeues(member) > 0) {
			retries.Report(err)
		}
		return err
	})
}

func (c *Members) reconcile(ctx context.Context, member string) (recheckAfter time.Duration, err error) {
	p, clusters := c.Config.Current(), c.Client.Cache.Clusters
	space, cached := c.Client.Cache.Namespaces.Get(karmada.ExecutionPrefix+member), clusters.Get(member)
	if space == nil {
		if cached == nil {
			c.lastSeen.Delete(member)
		}
		return 0, nil
	}
	switch state := p.HoldState(space, cached); {
	case !p.HoldsMembers() && space.Has(policy.Annotations, policy.HoldAnnotation):
		return 0, c.end(ctx, member)
	case !p.HoldsMembers():
	case clusters.Listed() && (state == policy.ClusterMissing || state == policy.ClusterTerminating):
		return 0, c.begin(ctx, member, cached)
	// An unlock does not keep the record of a member that is back from being removed.
	case space.Has(policy.Annotations, policy.HoldAnnotation) && cached != nil && !cached.Terminating:
		joined, _ := time.Parse(time.RFC3339, cached.Created) // The guard has formatted it.
		if left := joined.Add(karmada.NewClusterMinutes * time.Minute).Sub(c.Client.Now()); left > 0 {
			return left, nil
		}
		return 0, c.endIfBack(ctx, member)
	}
	return 0, nil
}

// begin asks the API server again, unless the cache itself shows the deletion. It may have yet to see a join.
func (c *Members) begin(ctx context.Context, member string, cached *karmada.Cluster) error {
	lookups := c.Client.Lookups(ctx, cluster.RequestTimeout)
	if cached == nil {
		if isLive, err := lookups.ClusterIsLive(member); isLive || err != nil {
			return err
		}
	}
	seen, _ := c.lastSeen.Load(member)
	deleted, _ := seen.(*karmada.Cluster)
	// If the Works cannot be listed, it is enough to have seen the Cluster.
	hasWorks, err := lookups.HasWorks(karmada.ExecutionPrefix + member)
	if !hasWorks && (err == nil || deleted == nil) {
		return err
	}
	if err := c.annotate(ctx, member, new(policy.HeldClusterOf(cmp.Or(cached, deleted)).String())); err != nil {
		return err
	}
	c.Log.Warn("a Cluster was deleted, and its member is held; karmada-guard status gives the ways out", "member", member)
	return nil
}

var errStaleCache = errors.New("the Cluster has been deleted since the cache saw it")

func (c *Members) endIfBack(ctx context.Context, member string) error {
	if isLive, err := c.Client.Lookups(ctx, cluster.RequestTimeout).ClusterIsLive(member); !isLive {
		return cmp.Or(err, errStaleCache)
	}
	return c.end(ctx, member)
}

func (c *Members) end(ctx context.Context, member string) error {
	if err := c.annotate(ctx, member, nil); err != nil {
		return err
	}
	c.Log.Info("a member's hold has ended", "member", member)
	return nil
}

// annotate removes the record if it is nil. It returns once the cache shows the result.
func (c *Members) annotate(ctx context.Context, member string, record *string) error {
	var patch struct {
		Metadata struct {
			Annotations map[string]*string `json:"annotations"`
		} `json:"metadata"`
	}
	patch.Metadata.Annotations = map[string]*string{policy.HoldAnnotation: record}
	text, _ := json.Marshal(patch) // Strings always encode.
	name, namespaces := karmada.ExecutionPrefix+member, c.Client.Cache.Namespaces
	before := namespaces.Get(name)
	if _, err := c.Client.Objects(karmada.Namespaces).Patch(ctx, "", name, string(text)); err != nil && !apierrors.IsNotFound(err) {
		return err
	}
	watch.AwaitChange(ctx, namespaces, name, before)
	return nil
}

// Held counts the members that wait for a decision. It is nil unless that is known.
func (c *Members) Held() *int {
	p := c.Config.Current()
	clusters, namespaces := c.Client.Cache.Clusters, c.Client.Cache.Namespaces
	if !p.HoldsMembers() || !namespaces.Listed() {
		return nil
	}
	count := 0
	for _, space := range namespaces.Items() {
		cached := clusters.Get(strings.TrimPrefix(space.Name, karmada.ExecutionPrefix))
		if state := p.HoldState(space, cached); state == policy.ClusterTerminating || state == policy.Held {
			count++
		}
	}
	return &count
}
