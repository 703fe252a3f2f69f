package inspect

import (
	"context"
	"fmt"

	"github.com/karmada-guard/karmada-guard/pkg/cluster"
	"github.com/karmada-guard/karmada-guard/pkg/policy"
)

// Audit is one pass over a cluster. It finds what admission never saw, because it predates the guard or its config.
type Audit struct {
	Client *cluster.Client
	Policy *policy.Policy
	// Members has it read the metadata of the copies on each member too, through Karmada's proxy.
	Members bool
	// Repairs is nil for an audit that changes nothing.
	Repairs *cluster.Pacer
	// Report is given each finding as it is made; none is kept.
	Report func(Finding)
	// Progress is told how many objects of a resource have been read.
	Progress func(resource string, count int)
	// Note, unless it is nil, is told what is worth knowing but is no finding.
	Note func(string)

	// queued holds the current page's repairs. They wait, so that no list stays open during them.
	queued []Finding
	// repeatProgress tells Progress the same again, after a repair.
	repeatProgress func()
}

// Run returns an error if it could not look at everything.
func (a *Audit) Run(ctx context.Context) error {
	snapshot, err := Read(ctx, a.Client, a.Policy)
	if err != nil {
		return err
	}
	snapshot.readsMembers = a.Members
	return snapshot.runChecks(ctx, inAudit, observer{
		onFinding:    a.found,
		betweenPages: func() error { return a.repairQueued(ctx) },
		onProgress: func(resource string, count int) {
			a.repeatProgress = func() { a.Progress(resource, count) }
			a.repeatProgress()
		},
	})
}

func (a *Audit) found(f Finding) {
	switch {
	case f.isNote && a.Note == nil:
	case f.isNote:
		a.Note(f.Detail)
	case a.Repairs == nil:
		a.Report(f)
	case f.repair == nil:
		f.FixError = f.whyNoRepair
		a.Report(f)
	default:
		a.queued = append(a.queued, f)
	}
}

func (a *Audit) repairQueued(ctx context.Context) error {
	queued := a.queued
	a.queued = nil
	for _, f := range queued {
		err := a.Repairs.Do(ctx, f.repair)
		if ctx.Err() != nil {
			return fmt.Errorf("interrupted; it is safe to run this again: %w", ctx.Err())
		}
		if f.Fixed = err == nil; err != nil {
			f.FixError = err.Error()
		}
		a.Report(f)
		a.repeatProgress()
	}
	return nil
}
