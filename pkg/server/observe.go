package server

import (
	"log/slog"
	"time"

	"golang.org/x/time/rate"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/tools/record"

	"github.com/karmada-guard/karmada-guard/pkg/decode"
	"github.com/karmada-guard/karmada-guard/pkg/metrics"
	"github.com/karmada-guard/karmada-guard/pkg/policy"
)

// observer turns decisions into metrics, log lines and Events.
type observer struct {
	*metrics.Metrics
	events record.EventRecorder
	log    *slog.Logger
	// limit bounds the lines that a controller could cause at the rate of its writes.
	limit *rate.Limiter
}

// Answered names the object and the user, and takes nothing else from the request.
func (o observer) Answered(review decode.Review, decision policy.Decision, took time.Duration) {
	o.Decided(decision, review.DryRun, took)
	subject := review.Subject()
	if lookups, reports := review.Live.(interface{ Err() error }); reports && lookups.Err() != nil {
		o.LookupFailed(decision.Rule)
		if o.limit.Allow() {
			o.log.Warn("a lookup failed; if it is forbidden, apply 'karmada-guard print rbac' again", "rule", decision.Rule, "error", lookups.Err())
		}
	}
	if decision.Refusal == "" {
		return
	}
	message := "refused a write"
	if review.Operation == policy.Delete {
		message = "refused a deletion"
	}
	o.log.Warn(message, "rule", decision.Rule, "kind", subject.Kind, "namespace", subject.Namespace, "name", subject.Name,
		"user", review.User, "dryRun", review.DryRun)
	if review.Operation != policy.Delete || review.DryRun {
		return
	}
	about := &corev1.ObjectReference{APIVersion: subject.APIVersion, Kind: subject.Kind, Namespace: subject.Namespace, Name: subject.Name, UID: types.UID(subject.UID)}
	if review.Resource == policy.NamespaceResource {
		// Where 'kubectl get events --namespace' looks.
		about.Namespace = subject.Name
	}
	o.events.Eventf(about, corev1.EventTypeWarning, "DeletionRefused", "Refused to let %q delete it: %s", review.User, decision.Refusal)
}
