package health

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/karmada-guard/karmada-guard/pkg/internal/finding"
	"github.com/karmada-guard/karmada-guard/pkg/message"
)

// ErrIncomplete is in Run's error if all that went wrong has been reported, as finding.Unknown.
var ErrIncomplete = errors.New("some checks could not run")

// Karmada passes through some bad states in every join and rollout, and is out of them well within this time.
const settleTime = 10 * time.Second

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
	// recent names the findings that have not lasted long enough.
	recent []string
	// failures holds the checks that could not run, those for lack of rights aside.
	failures []error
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
	if len(r.recent) > 0 {
		r.Report(finding.Finding{Problem: finding.TooRecent, Note: true, Detail: fmt.Sprintf(
			"these are under %s old and may clear by themselves, so run this again: %s", settleTime, firstOf(r.recent))})
	}
	for _, from := range sources {
		r.reportUnread(from)
	}
	if err := errors.Join(r.failures...); err != nil {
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
		r.read[from] = sync.OnceValue(func() error { return r.readNow(ctx, from) })
	}
	for _, from := range sources {
		if from.stream == nil {
			go r.read[from]() //nolint:errcheck // Each check that needs it gets the same error.
		}
	}
	return sources
}

func (r *run) readNow(ctx context.Context, from *source) error {
	if from.after != nil {
		if err := r.read[from.after](); err != nil {
			return err
		}
	}
	if from.stream != nil {
		return from.stream(ctx, r.Snapshot, r.visitor(from))
	}
	return from.read(ctx, r.Snapshot)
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
		if !f.Since.IsZero() && r.now.Sub(f.Since) < settleTime {
			r.recent = append(r.recent, strings.TrimSpace(f.Problem+" "+f.Object()))
			continue
		}
		if f.Problem == finding.Unknown && !f.Note {
			r.failures = append(r.failures, errors.New(f.Detail))
		}
		r.Report(f)
	}
}

// reportUnread makes one finding for a source that failed, and for those that come after it.
func (r *run) reportUnread(from *source) {
	err := r.read[from]()
	if err == nil || from.after != nil && r.read[from.after]() != nil {
		return
	}
	var problems []string
	for _, c := range r.checks {
		if (c.needs == from || c.needs.after == from) && c.problem != "" && !slices.Contains(problems, c.problem) {
			problems = append(problems, c.problem)
		}
	}
	f := unknown(fmt.Sprintf("%s were not checked", from.what), err)
	f.Note = f.Note && from.requiredBy&r.command == 0
	if len(problems) > 0 {
		f.Remedy += "; until then, these would not show: " + message.Enumerate(problems)
	}
	r.report(check{}, findings{f})
}

// unknown is only a note if all that is wrong is a lack of rights.
func unknown(what string, err error) finding.Finding {
	return finding.Finding{
		Problem: finding.Unknown,
		Detail:  fmt.Sprintf("%s: %v", what, err),
		Remedy:  "remove the cause and run this again",
		Note:    isOnlyForbidden(err),
	}
}

func isOnlyForbidden(err error) bool {
	if joined, isJoined := err.(interface{ Unwrap() []error }); isJoined {
		return !slices.ContainsFunc(joined.Unwrap(), func(err error) bool { return !isOnlyForbidden(err) })
	}
	return apierrors.IsForbidden(err)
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
