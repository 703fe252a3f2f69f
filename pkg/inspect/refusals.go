package inspect

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/karmada-guard/karmada-guard/pkg/karmada"
	"github.com/karmada-guard/karmada-guard/pkg/message"
	"github.com/karmada-guard/karmada-guard/pkg/policy"
	"github.com/karmada-guard/karmada-guard/pkg/registration"
	"github.com/karmada-guard/karmada-guard/pkg/rules"
	"github.com/karmada-guard/karmada-guard/pkg/watch"
)

var _ = register(topic[retriedWrites]{
	order:  50,
	what:   "the guard's Events about repeated refusals",
	read:   readRefusals,
	checks: checks[retriedWrites]{{"repeated-refusals", inStatus | inPause, repeatedRefusals}},
})

type retriedWrites struct {
	byObject map[string]registration.Refusal
	// unlisted is the most that one replica has left out.
	unlisted int
}

const refusalEvents = "reason=" + registration.RefusalsReason

// readRefusals adds up what the replicas have seen.
func readRefusals(ctx context.Context, s *Snapshot) (retriedWrites, error) {
	retried := retriedWrites{byObject: map[string]registration.Refusal{}}
	var errs []error
	events := s.client.Dynamic.Resource(karmada.Events.GVR()).Namespace(s.guard.leaseNamespace)
	_, err := watch.List(ctx, events, refusalEvents, func(event *unstructured.Unstructured) {
		reported, err := registration.ParseRefusals(event.GetAnnotations()[registration.RefusalsAnnotation])
		errs = append(errs, err)
		unlisted, _ := strconv.Atoi(event.GetAnnotations()[registration.UnlistedAnnotation]) // Without it, none is left out.
		for _, refusal := range reported {
			if !refusal.Expired(s.now) && !s.isOver(refusal) {
				retried.add(refusal)
				retried.unlisted = max(retried.unlisted, unlisted)
			}
		}
	})
	return retried, errors.Join(append(errs, err)...)
}

func (w retriedWrites) add(refusal registration.Refusal) {
	key := refusal.Kind + "/" + refusal.Namespace + "/" + refusal.Name
	other := w.byObject[key]
	if other.Last.After(refusal.Last) {
		refusal, other = other, refusal
	}
	refusal.Count += other.Count
	w.byObject[key] = refusal
}

func repeatedRefusals(s *Snapshot, retried retriedWrites) (found findings) {
	clears := "; this clears 10 minutes after the last refusal, or to clear it now, run: kubectl delete events --namespace " +
		message.ShellWord(s.guard.leaseNamespace) + " --field-selector " + refusalEvents
	for _, r := range sorted(retried.byObject) {
		// The binding itself shows whether its placement is still refused.
		if r.Rule != string(rules.BindingPlacement) {
			found = append(found, s.aboutRefusal(r, "find out what retries it, and stop that before any unlock"+clears))
		}
	}
	if len(found) > 0 && retried.unlisted > 0 {
		found = append(found, notes(fmt.Sprintf(
			"the refused writes of at least %d more objects are being retried; the guard's log names them", retried.unlisted))...)
	}
	return found
}

func (s *Snapshot) aboutRefusal(r registration.Refusal, remedy string) Finding {
	detail := fmt.Sprintf("%q keeps trying to %s it: %s refused that %d times, last %s ago; "+
		"it goes through as soon as the guard lets it",
		r.User, strings.ToLower(r.Operation), r.Rule, r.Count, max(0, s.now.Sub(r.Last)).Round(time.Second))
	return about(&policy.Object{Kind: r.Kind, Namespace: r.Namespace, Name: r.Name}, detail, remedy)
}

// isOver is true if the object has gone, or is going, with its namespace.
func (s *Snapshot) isOver(r registration.Refusal) bool {
	name := r.Namespace
	if r.Kind == "Namespace" && r.Operation == string(policy.Delete) {
		name = r.Name
	}
	// A namespace that was made after the last refusal is another one.
	namespace := cmp.Or(s.State.Namespaces[name], &policy.Object{Terminating: true})
	return name != "" && (namespace.Terminating || parseTime(namespace.Created).After(r.Last.Add(time.Second)))
}
