package audit

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/karmada-guard/karmada-guard/pkg/cluster"
	"github.com/karmada-guard/karmada-guard/pkg/internal/health"
	"github.com/karmada-guard/karmada-guard/pkg/internal/override"
	"github.com/karmada-guard/karmada-guard/pkg/policy"
)

// Audit is one pass over a cluster.
type Audit struct {
	Client *cluster.Client
	// Policy should hold the discovered names.
	Policy *policy.Policy
	// Repairer is nil for an audit that changes nothing.
	Repairer *Repairer
	// Report is given each finding as it is made; none is kept.
	Report func(Finding)
	// Progress is told how many objects of a resource have been read.
	Progress func(resource string, count int)
	// Note, unless it is nil, is told what is worth knowing but is no finding.
	Note func(string)

	state policy.State
	// queued holds the current page's repairs. They wait, so that no list stays open during them.
	queued []queuedRepair
	// presets holds the tracking keys that the config leaves on copies.
	presets map[string]*sighting
}

type queuedRepair struct {
	finding Finding
	apply   func(context.Context) error
}

// Run returns an error if it could not look at everything.
func (a *Audit) Run(ctx context.Context) error {
	a.presets = map[string]*sighting{}
	a.state = policy.State{Discovered: a.Policy.Discovered, Namespaces: map[string]*policy.Object{}}
	err := a.each(ctx, a.Client.Objects(cluster.Namespaces), cluster.Namespaces.Resource, "", func(namespace *policy.Object) {
		// The items of a built-in list have no kind.
		namespace.Kind = "Namespace"
		a.state.Namespaces[namespace.Name] = namespace
	})
	if err != nil {
		return err
	}
	a.Policy = a.Policy.WithTreesOf(a.state.Namespaces)
	for _, name := range slices.Sorted(maps.Keys(a.state.Namespaces)) {
		a.labels(a.state.Namespaces[name])
	}
	if err := a.repairQueued(ctx, func() { a.Progress(cluster.Namespaces.Resource, len(a.state.Namespaces)) }); err != nil {
		return err
	}
	err = a.inheritedKeys(ctx)
	if a.Policy.HNC.Enabled {
		err = errors.Join(err, a.optOuts(ctx))
	}
	for _, copier := range a.Policy.EnabledCopiers() {
		err = errors.Join(err, a.copies(ctx, copier))
	}
	err = errors.Join(err, a.karmada(ctx))
	a.notePresets()
	return err
}

func (a *Audit) karmada(ctx context.Context) error {
	check := &health.Check{Client: a.Client, Policy: a.Policy, State: &a.state, Note: a.note, Report: func(f health.Finding) {
		a.Report(Finding{Problem: Problem(f.Problem), Kind: f.Kind, Namespace: f.Namespace, Name: f.Name, Detail: f.Detail, Members: f.Members, Remedy: f.Remedy})
	}}
	err := check.Run(ctx)
	if a.Policy.Site != policy.ControlPlane || check.NoWorks {
		return err
	}
	// Discovery has reported this failure, unless the config does without the Cluster API.
	if check.ClustersErr != nil && a.Policy.Protection.Members == policy.Deny {
		err = errors.Join(err, fmt.Errorf("list the Clusters, to find held members: %w", check.ClustersErr))
	} else if check.ClustersErr != nil && !a.Policy.Discovers() {
		a.note("the members were not checked: " + check.ClustersErr.Error())
	}
	err = errors.Join(err, a.works(ctx, check))
	if a.Note != nil && ctx.Err() == nil {
		for _, note := range a.overrideNotes(ctx) {
			a.Note(note)
		}
	}
	return err
}

func (a *Audit) note(text string) {
	if a.Note != nil {
		a.Note(text)
	}
}

// overrideNotes says which Works depend on the guard.
func (a *Audit) overrideNotes(ctx context.Context) []string {
	notes := override.Notes(a.Policy)
	report, err := override.Inspect(ctx, a.Client.Dynamic, a.Policy)
	if err != nil && override.WhyNone(a.Policy) == "" {
		return append(notes, err.Error())
	}
	return append(notes, report.Notes(a.Policy)...)
}

func (a *Audit) each(ctx context.Context, objects cluster.Objects, resource, selector string, visit func(*policy.Object)) error {
	count := 0
	return objects.Each(ctx, selector, func(object *policy.Object) {
		count++
		visit(object)
	}, func() error {
		return a.repairQueued(ctx, func() { a.Progress(resource, count) })
	})
}

func (a *Audit) repairQueued(ctx context.Context, progress func()) error {
	queued := a.queued
	a.queued = nil
	progress()
	for _, r := range queued {
		err := a.Repairer.pacer.Do(ctx, r.apply)
		if ctx.Err() != nil {
			return fmt.Errorf("interrupted; it is safe to run this again: %w", ctx.Err())
		}
		if r.finding.Fixed = err == nil; err != nil {
			r.finding.FixError = err.Error()
		}
		a.Report(r.finding)
		progress()
	}
	return nil
}

// repairable reports a finding, after the repair if there is to be one.
func (a *Audit) repairable(finding Finding, apply func(context.Context) error) {
	if a.Repairer == nil {
		a.Report(finding)
		return
	}
	a.queued = append(a.queued, queuedRepair{finding, apply})
}

func (a *Audit) labels(namespace *policy.Object) {
	if edits := a.Policy.LabelEdits(namespace); len(edits) > 0 {
		a.repairable(about(wrongLabels, namespace, describeLabels(edits), byFix), func(ctx context.Context) error {
			return RepairNamespace(ctx, a.Client, a.Policy, namespace.Name)
		})
	}
}
