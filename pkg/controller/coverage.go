package controller

import (
	"context"
	"fmt"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"

	"github.com/karmada-guard/karmada-guard/pkg/logging"
	"github.com/karmada-guard/karmada-guard/pkg/policy"
	"github.com/karmada-guard/karmada-guard/pkg/rules"
)

const coveragePeriod = 10 * time.Second

// Coverage counts the managed namespaces, on the leader, and logs those that no match condition holds. It writes nothing.
type Coverage struct{ Shared }

// NamespaceCounts is what Coverage sees.
type NamespaceCounts struct {
	Managed map[policy.Role]int
	// Unlabelled and Ancestors are as in policy.Policy.Uncovered.
	Unlabelled, Ancestors int
}

// Run implements Controller.
func (c *Coverage) Run(ctx context.Context) {
	c.Client.Cache.Namespaces.Subscribe(ctx, c.Log, func(string) {})
	retries := logging.RetryLogger{
		Log: c.Log, Failing: "the match conditions cannot hold every discovered name", Recovered: "every managed namespace is covered again",
	}
	wait.UntilWithContext(ctx, func(context.Context) {
		var err error
		if counts := c.Counts(); counts != nil && counts.Unlabelled+counts.Ancestors > 0 {
			err = fmt.Errorf("%d managed namespaces are open until they are labelled, and %d ancestors while the guard is down; "+
				"a pattern in the config can replace many names", counts.Unlabelled, counts.Ancestors)
		}
		retries.Report(err)
	}, coveragePeriod)
}

// Counts is nil until the namespaces have been listed.
func (c *Coverage) Counts() *NamespaceCounts {
	cached := c.Client.Cache.Namespaces
	if !cached.Listed() {
		return nil
	}
	p, namespaces := c.Config.Current(), cached.Items()
	managed := map[policy.Role]int{policy.InstallRole: 0, policy.ClusterRole: 0, policy.ExecutionRole: 0}
	for _, namespace := range namespaces {
		if role, _ := p.Role(namespace); role != "" {
			managed[role]++
		}
	}
	unlabelled, ancestors := rules.Uncovered(p, namespaces)
	return &NamespaceCounts{Managed: managed, Unlabelled: len(unlabelled), Ancestors: len(ancestors)}
}
