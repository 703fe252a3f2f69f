package inspect

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/karmada-guard/karmada-guard/pkg/cluster"
	"github.com/karmada-guard/karmada-guard/pkg/message"
	"github.com/karmada-guard/karmada-guard/pkg/policy"
)

// ErrIncomplete is in a run's error if all that went wrong has been reported, as Unknown.
var ErrIncomplete = errors.New("some checks could not run")

// Karmada passes through some bad states in every join and rollout, and is out of them well within this time.
const settleTime = 10 * time.Second

// observer is told of a run as it goes. All but onFinding may be nil.
type observer struct {
	onFinding func(Finding)
	// onProgress is told how many objects of a resource have been read.
	onProgress func(resource string, count int)
	// betweenPages is called whenever no list is open, so it may take its time. Its error ends the run.
	betweenPages func() error
}

// run is the state of one command's checks.
type run struct {
	command command
	observer
	// reads has a function for each topic of the run, which returns once that has been read.
	reads map[*source]func() (any, error)
	// stopped is the error of betweenPages.
	stopped error
	// recent names the findings that have not lasted long enough.
	recent []string
	// failures holds the checks that could not run, those for lack of rights aside.
	failures []error
}

// runChecks reads what the command's checks need, and reports what they find. It may be called once.
func (s *Snapshot) runChecks(ctx context.Context, in command, o observer) error {
	if s.isNotKarmada() {
		return errNotKarmada
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	s.run = run{command: in, observer: o, reads: map[*source]func() (any, error){}}
	s.progress("namespaces", len(s.Namespaces))
	topics := slices.DeleteFunc(slices.Clone(sources), func(t *source) bool { return len(t.problems(in)) == 0 || !t.applies(s) })
	s.startReading(ctx, topics)

	for _, t := range topics {
		if s.await(t) == nil {
			t.check(s)
		}
		if err := cmp.Or(s.endPage(), ctx.Err()); err != nil {
			return err
		}
	}
	if len(s.recent) > 0 {
		s.onFinding(Finding{Problem: tooRecent, isNote: true, Detail: fmt.Sprintf(
			"these are under %s old and may clear by themselves, so run this again: %s", settleTime, firstOf(s.recent))})
	}
	for _, t := range topics {
		s.reportUnread(t, topics)
	}
	if err := errors.Join(s.failures...); err != nil {
		return fmt.Errorf("%w: %w", ErrIncomplete, err)
	}
	return nil
}

func (s *Snapshot) startReading(ctx context.Context, topics []*source) {
	for _, t := range topics {
		s.reads[t] = sync.OnceValues(func() (any, error) {
			if err := s.await(t.after); err != nil {
				return nil, err
			}
			return t.read(ctx, s)
		})
	}
	for _, t := range topics {
		if !t.reportsWhileReading {
			go s.await(t) //nolint:errcheck // Its turn gets the same error.
		}
	}
}

// await returns nil at once for a topic that is not part of the run.
func (s *Snapshot) await(t *source) (err error) {
	if read := s.reads[t]; read != nil {
		_, err = read()
	}
	return err
}

func (s *Snapshot) report(problem string, found findings) {
	for _, f := range found {
		f.Problem = cmp.Or(f.Problem, problem)
		if !f.since.IsZero() && s.now.Sub(f.since) < settleTime {
			s.recent = append(s.recent, strings.TrimSpace(f.Problem+" "+f.Object()))
			continue
		}
		if f.Problem == Unknown && !f.isNote {
			s.failures = append(s.failures, errors.New(f.Detail))
		}
		s.onFinding(f)
	}
}

// reportUnread makes one finding for a topic that failed, and for those that come after it.
func (s *Snapshot) reportUnread(failed *source, topics []*source) {
	err := s.await(failed)
	if err == nil || s.await(failed.after) != nil {
		return
	}
	var problems []string
	for _, t := range topics {
		for _, problem := range t.problems(s.command) {
			if (t == failed || t.after == failed) && problem != "" && !slices.Contains(problems, problem) {
				problems = append(problems, problem)
			}
		}
	}
	f := unknown(failed.what+" were not checked", err)
	// The status of a namespace is little more than its bindings.
	f.isNote = f.isNote && failed.requiredBy&s.command == 0 && (s.namespace == "" || failed != bindings.source)
	if len(problems) > 0 {
		f.Remedy += "; until then, these would not show: " + message.Enumerate(problems)
	}
	s.report(Unknown, findings{f})
}

// stream lists for a topic that has itemChecks, and counts what it lists for the progress.
func (s *Snapshot) stream(ctx context.Context, objects cluster.Objects, resource, selector string, visit func(*policy.Object)) error {
	count := 0
	counting := func(o *policy.Object) {
		count++
		visit(o)
	}
	return objects.Each(ctx, selector, counting, func() error {
		s.progress(resource, count)
		return s.endPage()
	})
}

func (r *run) progress(resource string, count int) {
	if r.onProgress != nil {
		r.onProgress(resource, count)
	}
}

func (r *run) endPage() error {
	if r.betweenPages != nil && r.stopped == nil {
		r.stopped = r.betweenPages()
	}
	return r.stopped
}
