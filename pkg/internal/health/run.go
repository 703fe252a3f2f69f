package health

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/karmada-guard/karmada-guard/pkg/internal/finding"
	"github.com/karmada-guard/karmada-guard/pkg/policy"
)

// ErrIncomplete is in Run's error if all that went wrong has been reported, as finding.Unknown.
var ErrIncomplete = errors.New("some checks could not run")

// Observer is told of a run as it goes. All but Report may be nil.
type Observer struct {
	Report func(finding.Finding)
	// Progress is told how many objects of a resource have been read.
	Progress func(resource string, count int)
	// BetweenPages is called whenever no list is open, so it may take its time. Its error ends the run.
	BetweenPages func() error
}

type run struct {
	*Snapshot
	Observer
	checks []check
	// read returns once a source has been, with its error.
	read map[*source]func() error
	// stopped is the error of BetweenPages.
	stopped error
}

// Run reads what the command's checks need, and reports what they find. It may be called once.
func (s *Snapshot) Run(ctx context.Context, command Command, observer Observer) error {
	if s.isNotKarmada() {
		return ErrNotKarmada
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	s.command = command
	r := &run{Snapshot: s, Observer: observer, read: map[*source]func() error{}}
	r.checks = slices.DeleteFunc(slices.Clone(checks), func(c check) bool { return c.in&command == 0 || !c.needs.appliesTo(s) })
	r.progress("namespaces", len(s.Namespaces))
	sources := r.startReading(ctx)

	for _, c := range r.checks {
		if r.read[c.needs]() == nil && c.find != nil {
			r.report(c, c.find(s))
		}
		if err := cmp.Or(r.betweenPages(), ctx.Err()); err != nil {
			return err
		}
	}
	var errs []error
	for _, from := range sources {
		errs = append(errs, r.reportUnknown(from))
	}
	if err := errors.Join(errs...); err != nil {
		return fmt.Errorf("%w: %w", ErrIncomplete, err)
	}
	return nil
}

// startReading reads the kept sources at once, side by side. Each of the others is read at its first check.
func (r *run) startReading(ctx context.Context) (sources []*source) {
	for _, c := range r.checks {
		from := c.needs
		if r.read[from] != nil {
			continue
		}
		sources = append(sources, from)
		if from.stream != nil {
			r.read[from] = sync.OnceValue(func() error { return from.stream(ctx, r.Snapshot, r.visitor(from)) })
		} else {
			r.read[from] = sync.OnceValue(func() error { return from.read(ctx, r.Snapshot) })
			go r.read[from]() //nolint:errcheck // Each check that needs it gets the same error.
		}
	}
	return sources
}

func (r *run) visitor(from *source) visitor {
	return visitor{
		visit: func(o item) {
			for _, c := range r.checks {
				if c.needs == from && c.each != nil {
					r.report(c, c.each(r.Snapshot, o))
				}
			}
		},
		pageDone: func(resource string, count int) error {
			r.progress(resource, count)
			return r.betweenPages()
		},
	}
}

func (r *run) report(c check, found findings) {
	for _, f := range found {
		f.Problem = cmp.Or(f.Problem, c.problem)
		r.Report(f)
	}
}

// reportUnknown returns the source's error, unless that is a lack of rights which the command can do without.
func (r *run) reportUnknown(from *source) error {
	err := r.read[from]()
	if err == nil {
		return nil
	}
	var problems []string
	for _, c := range r.checks {
		if c.needs == from && c.problem != "" && !slices.Contains(problems, c.problem) {
			problems = append(problems, c.problem)
		}
	}
	unknown := finding.Finding{
		Problem: finding.Unknown,
		Detail:  fmt.Sprintf("%s were not checked: %v", from.what, err),
		Remedy:  "remove the cause and run this again",
		Note:    apierrors.IsForbidden(err) && from.requiredBy&r.command == 0,
	}
	if len(problems) > 0 {
		unknown.Remedy += "; until then, these would not show: " + policy.Enumerate(problems)
	}
	r.Report(unknown)
	if unknown.Note {
		return nil
	}
	return errors.New(unknown.Detail)
}

func (r *run) progress(resource string, count int) {
	if r.Progress != nil {
		r.Progress(resource, count)
	}
}

func (r *run) betweenPages() error {
	if r.BetweenPages != nil && r.stopped == nil {
		r.stopped = r.BetweenPages()
	}
	return r.stopped
}
