package health

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/karmada-guard/karmada-guard/pkg/internal/finding"
	"github.com/karmada-guard/karmada-guard/pkg/internal/informer"
	"github.com/karmada-guard/karmada-guard/pkg/internal/report"
	"github.com/karmada-guard/karmada-guard/pkg/karmada"
	"github.com/karmada-guard/karmada-guard/pkg/message"
	"github.com/karmada-guard/karmada-guard/pkg/policy"
	"github.com/karmada-guard/karmada-guard/pkg/rules"
)

var refusals = &source{what: "the guard's Events about repeated refusals", read: readRefusals}

const refusalEvents = "reason=" + report.RefusalsReason

// readRefusals adds up what the replicas have seen.
func readRefusals(ctx context.Context, s *Snapshot) error {
	s.refusals = map[string]report.Refusal{}
	var errs []error
	events := s.client.Dynamic.Resource(karmada.Events.GVR()).Namespace(s.Guard.LeaseNamespace)
	_, err := informer.Each(ctx, events, refusalEvents, func(event *unstructured.Unstructured) {
		reported, err := report.ParseRefusals(event.GetAnnotations()[report.RefusalsAnnotation])
		errs = append(errs, err)
		unlisted, _ := strconv.Atoi(event.GetAnnotations()[report.UnlistedAnnotation]) // Without it, none is left out.
		for _, refusal := range reported {
			if !refusal.Expired(s.now) && !s.isOver(refusal) {
				s.addRefusal(refusal)
				s.unlistedRefusals = max(s.unlistedRefusals, unlisted)
			}
		}
	})
	return errors.Join(append(errs, err)...)
}

func (s *Snapshot) addRefusal(refusal report.Refusal) {
	key := refusal.Kind + "/" + refusal.Namespace + "/" + refusal.Name
	other := s.refusals[key]
	if other.Last.After(refusal.Last) {
		refusal, other = other, refusal
	}
	refusal.Count += other.Count
	s.refusals[key] = refusal
}

func repeatedRefusals(s *Snapshot) (found findings) {
	clears := "; this clears 10 minutes after the last refusal, or to clear it now, run: kubectl delete events --namespace " +
		message.ShellWord(s.Guard.LeaseNamespace) + " --field-selector " + refusalEvents
	for _, r := range sorted(s.refusals) {
		if r.Rule != string(rules.BindingPlacement) {
			found = append(found, s.retried(r, "find out what retries it, and stop that before any unlock"+clears))
		}
	}
	if len(found) > 0 && s.unlistedRefusals > 0 {
		found = append(found, notes(fmt.Sprintf(
			"the refused writes of at least %d more objects are being retried; the guard's log names them", s.unlistedRefusals))...)
	}
	return found
}

// repeatedlyRefusedPlacements asks the binding too, so that the finding ends as soon as the mistake is corrected.
func repeatedlyRefusedPlacements(s *Snapshot) (found findings) {
	for _, r := range sorted(s.refusals) {
		_, lasts := s.bound.refused[karmada.Reference{Namespace: r.Namespace, Name: r.Name}]
		if lasts && r.Rule == string(rules.BindingPlacement) {
			found = append(found, s.retried(r,
				"Karmada's scheduler finds no member for it; correct its propagation policy, or the labels and taints of the Clusters"))
		}
	}
	return found
}

func (s *Snapshot) retried(r report.Refusal, remedy string) finding.Finding {
	detail := fmt.Sprintf("%q keeps trying to %s it: %s refused that %d times, last %s ago; "+
		"it goes through as soon as the guard lets it",
		r.User, strings.ToLower(r.Operation), r.Rule, r.Count, max(0, s.now.Sub(r.Last)).Round(time.Second))
	return about(&policy.Object{Kind: r.Kind, Namespace: r.Namespace, Name: r.Name}, detail, remedy)
}

// isOver is true if the object has gone, or is going, with its namespace.
func (s *Snapshot) isOver(r report.Refusal) bool {
	name := r.Namespace
	if r.Kind == "Namespace" && r.Operation == string(policy.Delete) {
		name = r.Name
	}
	// A namespace that was made after the last refusal is another one.
	namespace := cmp.Or(s.State.Namespaces[name], &policy.Object{Terminating: true})
	return name != "" && (namespace.Terminating || parseTime(namespace.Created).After(r.Last.Add(time.Second)))
}
