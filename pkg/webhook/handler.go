// Package webhook answers AdmissionReviews over HTTP.
package webhook

import (
	"context"
	"fmt"
	"log/slog"
	"net/http"
	"runtime/debug"
	"time"

	"golang.org/x/time/rate"
	"k8s.io/apimachinery/pkg/util/wait"

	"github.com/karmada-guard/karmada-guard/pkg/decode"
	"github.com/karmada-guard/karmada-guard/pkg/policy"
	"github.com/karmada-guard/karmada-guard/pkg/rules"
)

// Handler serves one admission phase. It is a plain http.Handler because
// controller-runtime's admission.Webhook copies and decodes whole objects,
// refuses reviews over 7 MiB, and turns its own errors into denials.
type Handler struct {
	// Policy returns the policy in force.
	Policy func() *policy.Policy
	Phase  Phase
	// Lookups returns the lookups for one request.
	Lookups func() policy.Lookups
	// Release removes Karmada's finalizer from a Work.
	Release  func(work *policy.Object) error
	Observer Observer
	Log      *slog.Logger
}

const configLag = 100 * time.Millisecond

// failureLines bounds the log under overload. The metric counts every failure.
var failureLines = rate.NewLimiter(1, 10)

// Phase is one of the two steps of admission.
type Phase struct {
	read   func([]byte) (decode.Review, error)
	decide func(*policy.Policy, policy.Request) policy.Decision
}

// The phases.
var (
	Mutating   = Phase{decode.MutatingReview, rules.Mutate}
	Validating = Phase{decode.AdmissionReview, rules.Validate}
)

// Observer hears of every answer, on the request's path.
type Observer interface {
	Answered(review decode.Review, decision policy.Decision, took time.Duration)
	Failed(status int)
}

// failure is sent as an HTTP error, never as a decision, so that the API
// server applies the webhook's failure policy.
type failure struct {
	status  int
	message string
}

func (h *Handler) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if failed := h.answer(w, r); failed != nil {
		h.Observer.Failed(failed.status)
		if failed.status != http.StatusServiceUnavailable || failureLines.Allow() {
			h.Log.Warn("could not answer a review", "status", failed.status, "cause", failed.message)
		}
		http.Error(w, "karmada-guard: "+failed.message, failed.status)
	}
}

func (h *Handler) answer(w http.ResponseWriter, r *http.Request) (failed *failure) {
	defer func() {
		if cause := recover(); cause != nil {
			// Only the type: the value could quote the request.
			h.Log.Error("panic while deciding", "type", fmt.Sprintf("%T", cause), "stack", string(debug.Stack()))
			failed = &failure{http.StatusInternalServerError, "internal error; see the guard's log"}
		}
	}()
	start := time.Now()
	review, failed := h.Phase.readReview(w, r)
	if failed != nil {
		return failed
	}
	review.Lookups = h.Lookups()
	p := h.Policy()
	decision := h.Phase.decide(p, review.Request)
	if decision.Unmutated {
		// The replica that mutated may have heard of a new config a moment before this one.
		if h.awaitOtherPolicy(p) {
			decision = h.Phase.decide(h.Policy(), review.Request)
		}
	}
	if work := decision.Release; work != nil && !review.DryRun {
		if err := h.Release(work); err != nil {
			decision = rules.RefuseUnreleased(work, err)
		}
	}
	h.Observer.Answered(review, decision, time.Since(start))

	buffer := buffers.Get().(*[smallBytes]byte)
	defer buffers.Put(buffer)
	w.Header().Set("Content-Type", "application/json")
	if _, err := w.Write(respond(buffer[:0], review, decision)); err != nil {
		h.Log.Warn("could not send an answer", "error", err)
	}
	return nil
}

func (h *Handler) awaitOtherPolicy(p *policy.Policy) bool {
	err := wait.PollUntilContextTimeout(context.Background(), configLag/10, configLag, true, func(context.Context) (bool, error) {
		return h.Policy() != p, nil
	})
	return err == nil
}
