// Package inspect finds what is wrong with a guard and its fleet, for status, audit and pause.
// Each topic is a file that reads its own data, and has its checks beside it.
package inspect

import (
	"context"
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"
)

// command selects the checks.
type command int

const (
	inStatus command = 1 << iota
	inAudit
	// inPause is for the list of what would go through without the webhooks.
	inPause

	inBoth = inStatus | inAudit
)

// check is one function over a topic's data, or over one of its items.
type check[Subject any] struct {
	// problem is the name of its findings. A check that only makes notes needs none.
	problem string
	in      command
	find    func(*Snapshot, Subject) findings
}

type checks[Subject any] []check[Subject]

func (all checks[Subject]) run(s *Snapshot, subject Subject) {
	for _, c := range all {
		if c.in&s.command != 0 {
			s.report(c.problem, c.find(s, subject))
		}
	}
}

// problems has an entry for each check that the command runs.
func (all checks[_]) problems(in command) (names []string) {
	for _, c := range all {
		if c.in&in != 0 {
			names = append(names, c.problem)
		}
	}
	return names
}

// topic is one thing to read. If that fails, its checks do not run, and the report says so.
type topic[Data any] struct {
	// order is its place in the report.
	order int
	// what is plural, and begins "... were not checked".
	what string
	// applies is nil if it always does. Without a config, only a topic that needsNoConfig does.
	applies       func(*Snapshot) bool
	needsNoConfig bool
	// namespaced is set if it is part of a status of one namespace too.
	namespaced bool
	// requiredBy holds the commands that are no use without it. For the others, a lack of rights is only a note.
	requiredBy command
	// after, unless it is nil, must have been read first.
	after *source
	// read is nil if the Snapshot has all that the checks need.
	read   func(context.Context, *Snapshot) (Data, error)
	checks checks[Data]
	// itemChecks is for objects that are too many to keep. read runs them on one at a time.
	itemChecks interface{ problems(command) []string }
}

// none is the Data of a topic that keeps nothing.
type none struct{}

// source is a topic as a run sees it, whatever its Data.
type source struct {
	order      int
	what       string
	requiredBy command
	after      *source
	// reportsWhileReading is true if it must wait for its turn. The others are read at once, side by side.
	reportsWhileReading bool
	applies             func(*Snapshot) bool
	problems            func(command) []string
	read                func(context.Context, *Snapshot) (any, error)
	check               func(*Snapshot)
}

// sources is sorted by order.
var sources []*source

// registered gives other topics access to one.
type registered[Data any] struct{ *source }

// data waits for the topic to be read. It is empty if the topic is not part of the run, and partial if the read failed.
func (t registered[Data]) data(s *Snapshot) (data Data) {
	if read := s.reads[t.source]; read != nil {
		found, _ := read() // The run reports the error.
		data, _ = found.(Data)
	}
	return data
}

// register adds a topic to every later run, so that no other file has to name it.
func register[Data any](t topic[Data]) registered[Data] {
	from := &source{order: t.order, what: t.what, requiredBy: t.requiredBy, after: t.after}
	from.reportsWhileReading = t.itemChecks != nil || t.after != nil && t.after.reportsWhileReading
	from.applies = func(s *Snapshot) bool {
		inScope := s.namespace == "" || t.namespaced
		return inScope && (s.Policy != nil || t.needsNoConfig) && (t.applies == nil || t.applies(s))
	}
	from.problems = func(in command) (names []string) {
		if t.itemChecks != nil {
			names = t.itemChecks.problems(in)
		}
		return append(names, t.checks.problems(in)...)
	}
	from.read = func(ctx context.Context, s *Snapshot) (any, error) {
		if t.read == nil {
			return nil, nil
		}
		return t.read(ctx, s)
	}
	from.check = func(s *Snapshot) {
		for one := range slices.Chunk(t.checks, 1) {
			one.run(s, registered[Data]{from}.data(s))
			// No list is open, so audit --fix can repair at once, and report in order.
			if s.endPage() != nil {
				return
			}
		}
	}

	sources = append(sources, from)
	slices.SortFunc(sources, func(a, b *source) int { return a.order - b.order })
	return registered[Data]{from}
}

// Problems lists, sorted, all that status or audit can find by themselves. The leader reports a few more.
func Problems() []string {
	names := sets.New[string]()
	for _, from := range sources {
		names.Insert(from.problems(inBoth)...)
	}
	return sets.List(names.Delete(""))
}
