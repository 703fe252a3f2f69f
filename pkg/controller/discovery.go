package controller

import (
	"context"
	"log/slog"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/wait"

	"github.com/karmada-guard/karmada-guard/pkg/cluster"
	"github.com/karmada-guard/karmada-guard/pkg/karmada"
	"github.com/karmada-guard/karmada-guard/pkg/policy"
	"github.com/karmada-guard/karmada-guard/pkg/watch"
)

// discovery finds the namespaces that Karmada refers to, the trees below them, and the held members.
type discovery struct {
	client *cluster.Client
	log    *slog.Logger

	watchingKarmada, watchingTrees, watchingHolds toggle
	// These two are set while watchingKarmada is on.
	install, cluster *knownNames
	// annotation is the stored one. What it says, remembered, is used until the first list.
	annotation string
	remembered policy.Discovered
}

// watchFor starts and stops the watches, as the config asks.
func (d *discovery) watchFor(ctx context.Context, p *policy.Policy, changed func()) {
	d.watchingKarmada.set(ctx, p.Discovers(), func(ctx context.Context) { d.watchKarmada(ctx, changed) })
	d.watchingTrees.set(ctx, p.HasTrees(), func(ctx context.Context) {
		d.client.Cache.Namespaces.Subscribe(ctx, d.log, func(string) { changed() })
	})
	d.watchingHolds.set(ctx, p.HoldsMembers(), func(ctx context.Context) {
		d.client.Cache.Namespaces.Subscribe(ctx, d.log, func(name string) {
			if name == "" || strings.HasPrefix(name, karmada.ExecutionPrefix) {
				changed()
			}
		})
	})
}

func (d *discovery) watchKarmada(ctx context.Context, changed func()) {
	cache := d.client.Cache
	d.install = &knownNames{
		watched: func() []string { return slices.Concat(cache.InstallNamespace.Items()...) },
		lookUp:  d.client.FindInstallNamespace,
	}
	d.cluster = &knownNames{
		watched: func() []string { return cluster.SecretNamespaces(cache.Clusters.Items()...) },
		lookUp:  d.client.FindClusterNamespaces,
	}
	d.learnRemembered()
	cache.InstallNamespace.Subscribe(ctx, d.log, func(string) { changed() })
	cache.Clusters.Subscribe(ctx, d.log, func(string) { changed() })
	for _, names := range []*knownNames{d.install, d.cluster} {
		go wait.UntilWithContext(ctx, func(ctx context.Context) { names.prune(ctx, changed) }, watch.RetryPeriod)
	}
}

// recall counts each value of the annotation once, or a name could never be forgotten.
func (d *discovery) recall(annotation string) (isNew bool) {
	if annotation == d.annotation {
		return false
	}
	d.annotation, d.remembered = annotation, cluster.ParseDiscovered(annotation)
	if d.watchingKarmada.isOn() {
		d.learnRemembered()
	}
	return true
}

func (d *discovery) learnRemembered() {
	d.install.learn(d.remembered.Install...)
	d.cluster.learn(d.remembered.Cluster...)
}

// addNames returns a copy of the policy, with all that is known.
func (d *discovery) addNames(p *policy.Policy) *policy.Policy {
	next := *p
	if d.watchingKarmada.isOn() {
		listed := d.client.Cache.Clusters.Listed()
		next.Discovered = policy.Discovered{Install: d.install.learn(), Cluster: d.cluster.learn()}
		if !listed {
			next.Discovered.Omitted = d.remembered.Omitted
		}
	}
	switch namespaces := d.client.Cache.Namespaces; {
	case !d.watchingTrees.isOn():
	case namespaces.Listed():
		next.Discovered.Trees = next.TreesOf(namespaces.ByName())
	default:
		next.Discovered.Trees, next.Discovered.Omitted = d.remembered.Trees, d.remembered.Omitted
	}
	if d.watchingHolds.isOn() {
		next.Held = heldMembers(p, d.client.Cache.Namespaces.Items())
	}
	return &next
}

func heldMembers(p *policy.Policy, namespaces []*policy.Object) (members []string) {
	for _, space := range namespaces {
		if p.HoldState(space, nil).IsHeld() {
			members = append(members, strings.TrimPrefix(space.Name, karmada.ExecutionPrefix))
		}
	}
	slices.Sort(members)
	return members
}
