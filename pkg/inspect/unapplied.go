package inspect

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/karmada-guard/karmada-guard/pkg/karmada"
	"github.com/karmada-guard/karmada-guard/pkg/message"
	"github.com/karmada-guard/karmada-guard/pkg/policy"
	"github.com/karmada-guard/karmada-guard/pkg/rules"
	"github.com/karmada-guard/karmada-guard/pkg/watch"
)

// When an override fails, Karmada leaves the Work as it was, or makes none. Only an Event says so.
var renderFailures = register(topic[map[karmada.Reference]*renderFailure]{
	order:      185,
	what:       "Karmada's Events about failed overrides",
	applies:    onControlPlane,
	namespaced: true,
	read:       readRenderFailures,
	checks:     checks[map[karmada.Reference]*renderFailure]{{rules.NotApplied, inBoth, unrenderedCopies}},
})

const (
	// deliveryTime is how long a copy may be on its way, behind others or behind its namespace.
	deliveryTime = 2 * time.Minute
	// Karmada retries at least this often. A write that only met another succeeds within a few retries.
	longestRetry   = 20 * time.Minute
	transientTries = 3
)

// passingFailures are parts of Karmada's messages that a delivery may meet on its way.
var passingFailures = []string{"not found", "no matches for kind", "the object has been modified", "has not been initialized"}

// applyRemedies goes by a part of Karmada's message. The last row fits any.
var applyRemedies = []struct{ failure, remedy string }{
	{"Karmada will not manage this resource", "the member has its own object of that name; " +
		"rename or delete that one, or to overwrite it, set conflictResolution: Overwrite in the propagation policy"},
	{"spec is immutable after creation", "the member has filled in a field of the claim, such as storageClassName; " +
		"give that field the member's value, in the template or with an override policy"},
	{"", "correct that in the template or on the member, and Karmada tries again by itself"},
}

type unappliedBinding struct {
	Finding
	matters bool
}

type renderFailure struct {
	message     string
	first, last time.Time
	// binding is nil unless the topic of the bindings has seen it, and it has not changed since the last failure.
	binding *policy.Object
}

// hasStopped is true once the next failure is overdue, since Karmada doubles its wait each time.
// Its Event about the success cannot be relied on, as it drops Events about a busy object.
func (f *renderFailure) hasStopped(now time.Time) bool {
	return now.Sub(f.last) > f.last.Sub(f.first)+settleTime
}

func readRenderFailures(ctx context.Context, s *Snapshot) (map[karmada.Reference]*renderFailure, error) {
	failures := map[karmada.Reference]*renderFailure{}
	err := s.eachBindingEvent(ctx, "SyncWorkFailed", func(at karmada.Reference, count int64, event renderFailure) {
		isLatest := failures[at] == nil || event.last.After(failures[at].last)
		if isLatest && count >= transientTries && s.now.Sub(event.last) < longestRetry {
			failures[at] = &event
		}
	})
	if err != nil || len(failures) == 0 {
		return nil, err
	}
	return failures, s.eachBindingEvent(ctx, "SyncWorkSucceed", func(at karmada.Reference, _ int64, success renderFailure) {
		switch failure := failures[at]; {
		case failure == nil:
		case !success.last.Before(failure.last):
			delete(failures, at)
		default:
			failure.first = later(failure.first, success.last)
		}
	})
}

func (s *Snapshot) eachBindingEvent(ctx context.Context, reason string, visit func(at karmada.Reference, count int64, event renderFailure)) error {
	events := s.client.Dynamic.Resource(karmada.Events.GVR()).Namespace(s.namespace)
	selector := "reason=" + reason + ",involvedObject.apiVersion=" + karmada.ResourceBindings.APIVersion()
	_, err := watch.List(ctx, events, selector, func(event *unstructured.Unstructured) {
		text := func(path ...string) string {
			value, _, _ := unstructured.NestedString(event.Object, path...)
			return value
		}
		count, _, _ := unstructured.NestedInt64(event.Object, "count")
		visit(karmada.Reference{Namespace: text("involvedObject", "namespace"), Name: text("involvedObject", "name")}, count,
			renderFailure{message: text("message"), first: parseTime(text("firstTimestamp")), last: parseTime(text("lastTimestamp"))})
	})
	return err
}

func (bound *boundTemplates) addUnapplied(s *Snapshot, binding writtenBinding) {
	copies := rules.UnappliedCopies(binding.Object)
	failure := renderFailures.data(s)[binding.Reference()]
	if failure != nil && !failure.last.Before(binding.written) && (len(copies) > 0 || !failure.hasStopped(s.now)) {
		failure.binding, failure.first = binding.Object, later(failure.first, binding.written)
		return
	}
	if len(copies) == 0 {
		return
	}
	since := later(binding.written, parseTime(binding.Binding.Status.Failed(karmada.FullyApplied).Since))
	copies = slices.DeleteFunc(copies, func(c karmada.Copy) bool {
		return s.isHeld(c.Member) || mayPass(c.Failure) && s.now.Sub(since) < deliveryTime
	})
	if len(copies) > 0 {
		f := aboutUnapplied(binding.Object, copies)
		f.since = since
		bound.unapplied = append(bound.unapplied, unappliedBinding{f, matters(binding.Object)})
	}
}

func mayPass(failure string) bool {
	return failure == "" || slices.ContainsFunc(passingFailures, func(part string) bool { return strings.Contains(failure, part) })
}

func aboutUnapplied(binding *policy.Object, copies []karmada.Copy) Finding {
	var members []string
	var failure string
	for _, c := range copies {
		members, failure = append(members, c.Member), cmp.Or(failure, c.Failure)
	}
	detail := fmt.Sprintf("%s is not applied on %s", binding.Template(), message.Enumerate(members))
	f := about(binding, detail+", and Karmada gives no reason",
		"see that the Cluster is ready, and that karmada-controller-manager and the member's agent, if it has one, are running")
	for _, row := range applyRemedies {
		if failure != "" && strings.Contains(failure, row.failure) {
			f.Detail, f.Remedy = fmt.Sprintf("%s; Karmada says: %.400s", detail, failure), row.remedy
			break
		}
	}
	f.Members = members
	return f
}

func unappliedCopies(_ *Snapshot, bound boundTemplates) (found findings) {
	slices.SortFunc(bound.unapplied, func(a, b unappliedBinding) int {
		return cmp.Or(firstIf(a.matters, b.matters), cmp.Compare(a.Object(), b.Object()))
	})
	for _, b := range bound.unapplied {
		found = append(found, b.Finding)
	}
	return found
}

func unrenderedCopies(_ *Snapshot, failures map[karmada.Reference]*renderFailure) (found findings) {
	current := slices.DeleteFunc(slices.Collect(maps.Values(failures)), func(f *renderFailure) bool { return f.binding == nil })
	slices.SortFunc(current, func(a, b *renderFailure) int { return byWhatMatters(a.binding, b.binding) })
	for _, failure := range current {
		f := about(failure.binding,
			fmt.Sprintf("Karmada cannot make the copies of %s, so a member has an old one or none; Karmada says: %.400s",
				failure.binding.Template(), failure.message),
			"correct the override policy or the template, and Karmada tries again by itself")
		f.since = failure.first
		found = append(found, f)
	}
	return found
}

func later(a, b time.Time) time.Time {
	if b.After(a) {
		return b
	}
	return a
}
