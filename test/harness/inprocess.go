package harness

import (
	"bytes"
	"encoding/json"
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"time"

	jsonpatch "github.com/evanphx/json-patch/v5"
	admissionv1 "k8s.io/api/admission/v1"

	"github.com/karmada-guard/karmada-guard/pkg/decode"
	"github.com/karmada-guard/karmada-guard/pkg/policy"
	"github.com/karmada-guard/karmada-guard/pkg/webhook"
)

// InProcess calls the handlers directly, for tests with thousands of reviews.
type InProcess struct {
	Policy *policy.Policy
	State  policy.State
}

// Answer is a response, and the request's object with the patch applied.
type Answer struct {
	admissionv1.AdmissionResponse
	Object []byte
}

// Mutate sends a review to the mutating handler.
func (g InProcess) Mutate(review []byte) (Answer, error) {
	return g.call(webhook.Mutating, review)
}

// Validate sends a review to the validating handler.
func (g InProcess) Validate(review []byte) (Answer, error) {
	return g.call(webhook.Validating, review)
}

func (g InProcess) call(phase webhook.Phase, review []byte) (Answer, error) {
	handler := &webhook.Handler{
		Policy:   func() *policy.Policy { return g.Policy },
		Lookups:  func() policy.Lookups { return g.State },
		Release:  func(*policy.Object) error { return nil },
		Phase:    phase,
		Observer: Unobserved{},
		Log:      slog.New(slog.DiscardHandler),
	}
	request := httptest.NewRequest(http.MethodPost, "/", bytes.NewReader(review))
	request.Header.Set("Content-Type", "application/json")
	recorder := httptest.NewRecorder()
	handler.ServeHTTP(recorder, request)
	if recorder.Code != http.StatusOK {
		return Answer{}, fmt.Errorf("%d: %s", recorder.Code, recorder.Body)
	}
	return ReadAnswer(review, recorder.Body.Bytes())
}

// Unobserved is a webhook.Observer that does nothing.
type Unobserved struct{}

// Answered implements webhook.Observer.
func (Unobserved) Answered(decode.Review, policy.Decision, time.Duration) {}

// Failed implements webhook.Observer.
func (Unobserved) Failed(int) {}

// ReadAnswer applies the response to the review, as the API server would.
func ReadAnswer(review, response []byte) (Answer, error) {
	var sent, received admissionv1.AdmissionReview
	if err := json.Unmarshal(review, &sent); err != nil {
		return Answer{}, err
	}
	if err := json.Unmarshal(response, &received); err != nil {
		return Answer{}, err
	}
	if received.TypeMeta != sent.TypeMeta || received.Response == nil || received.Response.UID != sent.Request.UID {
		return Answer{}, fmt.Errorf("not an answer to the review: %s", response)
	}
	answer := Answer{AdmissionResponse: *received.Response, Object: sent.Request.Object.Raw}
	if answer.Patch == nil {
		return answer, nil
	}
	patch, err := jsonpatch.DecodePatch(answer.Patch)
	if err != nil {
		return Answer{}, err
	}
	answer.Object, err = patch.Apply(answer.Object)
	return answer, err
}
