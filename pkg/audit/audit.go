package audit

import (
	"context"
	"fmt"

	"github.com/karmada-guard/karmada-guard/pkg/cluster"
	"github.com/karmada-guard/karmada-guard/pkg/internal/finding"
	"github.com/karmada-guard/karmada-guard/pkg/internal/health"
	"github.com/karmada-guard/karmada-guard/pkg/policy"
)

// Audit is one pass over a cluster.
type Audit struct {
	Client *cluster.Client
	Policy *policy.Policy
	// Members has it read the metadata of the copies on each member too, through Karmada's proxy.
	Members bool
	// Repairer is nil for an audit that changes nothing.
	Repairer *Repairer
	// Report is given each finding as it is made; none is kept.
	Report func(Finding)
	// Progress is told how many objects of a resource have been read.
	Progress func(resource string, count int)
	// Note, unless it is nil, is told what is worth knowing but is no finding.
	Note func(string)

	// queued holds the current page's repairs. They wait, so that no list stays open during them.
	queued []finding.Finding
	// repeatProgress tells Progress the same again, after a repair.
	repeatProgress func()
}

// Run returns an error if it could not look at everything.
func (a *Audit) Run(ctx context.Context) error {
	snapshot, err := health.Read(ctx, a.Client, a.Policy)
	if err != nil {
		return err
	}
	snapshot.ReadsMembers = a.Members
	return snapshot.Run(ctx, health.Audit, health.Observer{
		Report:       a.found,
		BetweenPages: func() error { return a.repairQueued(ctx) },
		Progress: func(resource string, count int) {
			a.repeatProgress = func() { a.Progress(resource, count) }
			a.repeatProgress()
		},
	})
}

func (a *Audit) found(f finding.Finding) {
	switch {
	case f.Note && a.Note == nil:
	case f.Note:
		a.Note(f.Detail)
	case a.Repairer == nil:
		a.Report(released(f, false, ""))
	case f.Repair == nil:
		a.Report(released(f, false, f.WhyNoRepair))
	default:
		a.queued = append(a.queued, f)
	}
}

func (a *Audit) repairQueued(ctx context.Context) error {
	queued := a.queued
	a.queued = nil
	for _, f := range queued {
		switch err := a.Repairer.pacer.Do(ctx, f.Repair); {
		case ctx.Err() != nil:
			return fmt.Errorf("interrupted; it is safe to run this again: %w", ctx.Err())
		case err != nil:
			a.Report(released(f, false, err.Error()))
		default:
			a.Report(released(f, true, ""))
		}
		a.repeatProgress()
	}
	return nil
}
