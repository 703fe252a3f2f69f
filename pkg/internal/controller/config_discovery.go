package controller

import (
	"context"
	"log/slog"
	"slices"
	"strings"

	"github.com/karmada-guard/karmada-guard/pkg/cluster"
	"github.com/karmada-guard/karmada-guard/pkg/karmada"
	"github.com/karmada-guard/karmada-guard/pkg/policy"
)

// discovery finds the namespaces that Karmada refers to, the trees below them, and the held members.
type discovery struct {
	client *cluster.Client
	log    *slog.Logger

	watchingKarmada, watchingTrees, watchingHolds toggle
	// karmada is set while watchingKarmada is on.
	karmada *cluster.Discovery
	// annotation is the stored one. What it says, remembered, is used until the first list.
	annotation string
	remembered policy.Discovered
}

// watchFor starts and stops the watches, as the config asks.
func (d *discovery) watchFor(ctx context.Context, p *policy.Policy, changed func()) {
	d.watchingKarmada.set(ctx, p.Discovers(), func(ctx context.Context) {
		d.karmada = d.client.NewDiscovery()
		d.karmada.Recall(d.annotation)
		d.karmada.Changed.Subscribe(ctx, changed)
		go d.karmada.Run(ctx, d.log)
	})
	d.watchingTrees.set(ctx, p.HasTrees(), func(ctx context.Context) { d.client.WatchTrees(ctx, d.log, changed) })
	d.watchingHolds.set(ctx, p.HoldsMembers(), func(ctx context.Context) {
		d.client.Cache.Namespaces.Subscribe(ctx, d.log, func(name string) {
			if name == "" || strings.HasPrefix(name, karmada.ExecutionPrefix) {
				changed()
			}
		})
	})
}

func (d *discovery) recall(annotation string) (isNew bool) {
	if annotation == d.annotation {
		return false
	}
	d.annotation, d.remembered = annotation, cluster.ParseDiscovered(annotation)
	if d.watchingKarmada.isOn() {
		d.karmada.Recall(annotation)
	}
	return true
}

// addNames returns a copy of the policy, with all that is known.
func (d *discovery) addNames(p *policy.Policy) *policy.Policy {
	next := *p
	if d.watchingKarmada.isOn() {
		listed := d.karmada.Listed()
		next.Discovered = d.karmada.Names()
		if !listed {
			next.Discovered.Omitted = d.remembered.Omitted
		}
	}
	switch namespaces := d.client.Cache.Namespaces.Current(); {
	case !d.watchingTrees.isOn():
	case namespaces.Listed():
		next.Discovered.Trees = next.TreesOf(namespaces.ByName())
	default:
		next.Discovered.Trees, next.Discovered.Omitted = d.remembered.Trees, d.remembered.Omitted
	}
	if d.watchingHolds.isOn() {
		next.Held = heldMembers(p, d.client.Cache.Namespaces.Current().Items())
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
