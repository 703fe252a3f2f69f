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
	"github.com/karmada-guard/karmada-guard/pkg/internal/informer"
	"github.com/karmada-guard/karmada-guard/pkg/internal/queue"
	"github.com/karmada-guard/karmada-guard/pkg/internal/report"
	"github.com/karmada-guard/karmada-guard/pkg/logging"
	"github.com/karmada-guard/karmada-guard/pkg/policy"
)

// Members records, on the leader, when a member's hold begins and ends. The record is an annotation on its execution space.
type Members struct {
	Shared
	// lastSeen holds each *policy.Member by name. A Cluster can be gone before its hold is recorded.
	lastSeen sync.Map
}

// everyMember is the key for a new config, or a new list.
const everyMember = ""

// Run implements Controller.
func (c *Members) Run(ctx context.Context) {
	defer c.lastSeen.Clear()
	q := queue.New[string](250*time.Millisecond, informer.RetryPeriod)
	namespaces, clusters := c.Client.Cache.Namespaces, c.Client.Cache.Clusters
	namespaces.Subscribe(ctx, c.Log, func(name string) {
		if member, isSpace := strings.CutPrefix(name, policy.ExecutionPrefix); isSpace {
			q.Add(member)
		}
	})
	c.Config.Subscribe(ctx, func() { q.Add(everyMember) })
	onCluster := func(name string) {
		if seen := clusters.Current().Get(name); seen != nil {
			c.lastSeen.Store(name, seen)
		}
		q.Add(name)
	}

	var watching toggle
	trouble := logging.Trouble{Log: c.Log, Failing: "cannot record a member's hold", Recovered: "recording holds again"}
	q.Run(ctx, func(ctx context.Context, member string) error {
		if member == everyMember {
			watching.set(ctx, canHold(c.Config.Current()), func(ctx context.Context) { clusters.Subscribe(ctx, c.Log, onCluster) })
			for _, namespace := range namespaces.Current().Items() {
				if member, isSpace := strings.CutPrefix(namespace.Name, policy.ExecutionPrefix); isSpace {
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
			trouble.Report(err)
		}
		return err
	})
}

func canHold(p *policy.Policy) bool {
	return p.Site == policy.ControlPlane && p.Protection.Members == policy.Deny
}

func (c *Members) reconcile(ctx context.Context, member string) (recheckAfter time.Duration, err error) {
	p, clusters := c.Config.Current(), c.Client.Cache.Clusters.Current()
	space, cached := c.Client.Cache.Namespaces.Current().Get(policy.ExecutionPrefix+member), clusters.Get(member)
	if space == nil {
		if cached == nil {
			c.lastSeen.Delete(member)
		}
		return 0, nil
	}
	switch isRecorded := space.Has(policy.Annotations, policy.HoldAnnotation); {
	case !isRecorded && clusters.Listed() && p.Holds(space, cached):
		return 0, c.begin(ctx, member, cached)
	case isRecorded && !canHold(p):
		return 0, c.end(ctx, member)
	case isRecorded && cached != nil && !cached.Terminating:
		joined, _ := time.Parse(time.RFC3339, cached.Created) // The guard has formatted it.
		if left := joined.Add(policy.NewClusterMinutes * time.Minute).Sub(c.Client.Now()); left > 0 {
			return left, nil
		}
		return 0, c.endIfBack(ctx, member)
	}
	return 0, nil
}

// begin asks the API server again, unless the cache itself shows the deletion. It may have yet to see a join.
func (c *Members) begin(ctx context.Context, member string, cached *policy.Member) error {
	live := c.Client.Live(ctx, cluster.RequestTimeout)
	if cached == nil {
		if isLive, err := live.ClusterIsLive(member); isLive || err != nil {
			return err
		}
	}
	seen, _ := c.lastSeen.Load(member)
	deleted, _ := seen.(*policy.Member)
	// If the Works cannot be listed, it is enough to have seen the Cluster.
	hasWorks, err := live.(policy.Fleet).HasWorks(policy.ExecutionPrefix + member)
	if !hasWorks && (err == nil || deleted == nil) {
		return err
	}
	if err := c.annotate(ctx, member, new(report.HeldClusterOf(cmp.Or(cached, deleted)).String())); err != nil {
		return err
	}
	c.Log.Warn("a Cluster was deleted, and its member is held; karmada-guard status gives the ways out", "member", member)
	return nil
}

var errStaleCache = errors.New("the Cluster has been deleted since the cache saw it")

func (c *Members) endIfBack(ctx context.Context, member string) error {
	if isLive, err := c.Client.Live(ctx, cluster.RequestTimeout).ClusterIsLive(member); !isLive {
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
	name, namespaces := policy.ExecutionPrefix+member, c.Client.Cache.Namespaces.Current()
	before := namespaces.Get(name)
	if _, err := c.Client.Objects(cluster.Namespaces).Patch(ctx, "", name, string(text)); err != nil && !apierrors.IsNotFound(err) {
		return err
	}
	informer.AwaitChange(ctx, namespaces, name, before)
	return nil
}

// Held counts the members that wait for a decision. It is nil unless that is known.
func (c *Members) Held() *int {
	p := c.Config.Current()
	clusters, namespaces := c.Client.Cache.Clusters.Current(), c.Client.Cache.Namespaces.Current()
	if !canHold(p) || !namespaces.Listed() {
		return nil
	}
	count := 0
	for _, space := range namespaces.Items() {
		cached := clusters.Get(strings.TrimPrefix(space.Name, policy.ExecutionPrefix))
		if p.IsHeld(space, cached) && p.Holds(space, cached) {
			count++
		}
	}
	return &count
}
