package server

import (
	"log/slog"
	"strings"
	"sync/atomic"
	"time"

	"golang.org/x/time/rate"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/tools/record"

	"github.com/karmada-guard/karmada-guard/pkg/controller"
	"github.com/karmada-guard/karmada-guard/pkg/decode"
	"github.com/karmada-guard/karmada-guard/pkg/karmada"
	"github.com/karmada-guard/karmada-guard/pkg/policy"
	"github.com/karmada-guard/karmada-guard/pkg/rules"
)

// observer turns decisions into metrics, log lines and Events.
type observer struct {
	*metrics
	events   record.EventRecorder
	refusals *controller.RepeatedRefusals
	log      *slog.Logger
	// These bound the lines that a controller could cause at the rate of its writes.
	lookupLines                *rate.Limiter
	warningLines, bindingLines *lineLimit
}

func newObserver(m *metrics, events record.EventRecorder, refusals *controller.RepeatedRefusals, log *slog.Logger) observer {
	return observer{
		metrics: m, events: events, refusals: refusals, log: log,
		lookupLines:  rate.NewLimiter(1, 20),
		warningLines: &lineLimit{Limiter: rate.NewLimiter(5, 100)},
		bindingLines: &lineLimit{Limiter: rate.NewLimiter(5, 100)},
	}
}

// lineLimit counts the lines that it has left out since the last one that it allowed.
type lineLimit struct {
	*rate.Limiter
	unlogged atomic.Int64
}

func (l *lineLimit) allow(wanted bool) (unloggedBefore int64, allowed bool) {
	if !wanted || !l.Allow() {
		l.unlogged.Add(1)
		return 0, false
	}
	return l.unlogged.Swap(0), true
}

func (o observer) expectCopiers(p *policy.Policy) {
	for _, copier := range p.Copiers {
		o.Expect(copier.Rule)
	}
}

// Answered names the object, the user and the keys, and takes nothing else from the request.
func (o observer) Answered(review decode.Review, decision policy.Decision, took time.Duration) {
	o.Decided(decision, review.DryRun, took)
	if err := review.Lookups.Err(); err != nil {
		o.LookupFailed(decision.Rule)
		if o.lookupLines.Allow() {
			o.log.Warn(describeFailedLookup(err), "rule", decision.Rule, "error", err)
		}
	}
	if decision.Unlocked && !review.DryRun {
		o.recordUnlocked(review, decision)
	}
	if decision.Refusal == "" {
		o.logWarning(review, decision)
		return
	}
	isFirst := review.DryRun || o.refusals.Record(review.Request, decision.Rule)
	o.logRefusal(review, decision, isFirst)
	if review.Operation == policy.Delete && !review.DryRun {
		o.events.Eventf(eventSubject(review), corev1.EventTypeWarning, "DeletionRefused",
			"Refused to let %q delete it: %s", review.User, decision.Refusal)
	}
}

func describeFailedLookup(err error) string {
	if apierrors.IsForbidden(err) {
		return "a lookup failed for lack of a right; apply 'karmada-guard print rbac' again"
	}
	return "a lookup failed"
}

func (o observer) logRefusal(review decode.Review, decision policy.Decision, isFirst bool) {
	subject := review.Subject()
	log := o.log
	// The scheduler retries each refused binding every ten seconds, for as long as the cause lasts.
	if subject.Binding != nil && review.Operation == policy.Update {
		unlogged, allowed := o.bindingLines.allow(isFirst)
		if !allowed {
			return
		}
		log = log.With("unloggedBefore", unlogged)
	}
	message := "refused a write"
	if review.Operation == policy.Delete {
		message = "refused a deletion"
	}
	log.Warn(message, "rule", decision.Rule, "kind", subject.Kind, "namespace", subject.Namespace, "name", subject.Name,
		"user", review.User, "dryRun", review.DryRun)
}

func (o observer) recordUnlocked(review decode.Review, decision policy.Decision) {
	subject := review.Subject()
	o.log.Warn("an unlock let a deletion through", "rule", decision.Rule,
		"kind", subject.Kind, "namespace", subject.Namespace, "name", subject.Name, "user", review.User)
	about := eventSubject(review)
	// An Event would go with the namespace that is being deleted.
	if review.Resource == karmada.Namespaces {
		about.Namespace = ""
	}
	o.events.Eventf(about, corev1.EventTypeWarning, "DeletionUnlocked",
		"An unlock let %q delete %s, which the rule %s protects", review.User, subject, decision.Rule)
}

func eventSubject(review decode.Review) *corev1.ObjectReference {
	subject := review.Subject()
	about := &corev1.ObjectReference{APIVersion: subject.APIVersion, Kind: subject.Kind, Namespace: subject.Namespace, Name: subject.Name, UID: types.UID(subject.UID)}
	if review.Resource == karmada.Namespaces {
		// Where 'kubectl get events --namespace' looks.
		about.Namespace = subject.Name
	}
	return about
}

// logWarning is for Warn mode, in which the warning itself goes only to the writer, which is mostly Karmada.
func (o observer) logWarning(review decode.Review, decision policy.Decision) {
	if decision.Cause == "" || len(decision.Warnings) == 0 {
		return
	}
	unlogged, allowed := o.warningLines.allow(true)
	if !allowed {
		return
	}
	subject := review.Subject()
	warning := strings.Join(decision.Warnings, "; ")
	// This warning quotes an entry that names no object, and so could be any text.
	if decision.Rule == rules.PolicyPlacement {
		warning = "an entry of clusterNames is not a joined Cluster"
	}
	message := "allowed with a warning"
	if decision.Rule == rules.BindingPlacement && len(decision.Patch) > 0 {
		message = "kept a placement"
	}
	o.log.Warn(message, "rule", decision.Rule, "kind", subject.Kind, "namespace", subject.Namespace, "name", subject.Name,
		"user", review.User, "dryRun", review.DryRun, "warning", warning, "unloggedBefore", unlogged)
}
