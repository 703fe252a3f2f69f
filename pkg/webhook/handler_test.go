package webhook

import (
	"bytes"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/karmada-guard/karmada-guard/pkg/decode"
	"github.com/karmada-guard/karmada-guard/pkg/policy"
)

const (
	secret = "hunter2"
	valid  = `{"apiVersion":"admission.k8s.io/v1","kind":"AdmissionReview","request":{"uid":"1","operation":"CREATE",` +
		`"resource":{"resource":"namespaces"},"object":{"data":{"` + secret + `":"` + secret + `"},"metadata":{"name":"demo"}}}}`
)

func post(body io.Reader) *http.Request {
	request := httptest.NewRequest(http.MethodPost, "/", body)
	request.Header.Set("Content-Type", "application/json")
	return request
}

type statuses []int

func (s *statuses) Failed(status int)                                    { *s = append(*s, status) }
func (*statuses) Answered(decode.Review, policy.Decision, time.Duration) {}

func serve(request *http.Request, phase Phase) (response *httptest.ResponseRecorder, log string, failures statuses) {
	var logged bytes.Buffer
	handler := &Handler{Policy: func() *policy.Policy { return &policy.Policy{} }, Phase: phase, Observer: &failures, Lookups: func() policy.Lookups { return nil }, Log: slog.New(slog.NewTextHandler(&logged, nil))}
	response = httptest.NewRecorder()
	handler.ServeHTTP(response, request)
	return response, logged.String(), failures
}

func TestBadRequestsGetAnErrorAndNoDecision(t *testing.T) {
	edited := func(from, to string) *http.Request {
		return post(strings.NewReader(strings.Replace(valid, from, to, 1)))
	}
	asYAML, oversized := edited("", ""), edited("", "")
	asYAML.Header.Set("Content-Type", "application/yaml")
	oversized.ContentLength = 32<<20 + 1
	unannounced := post(io.MultiReader(strings.NewReader(strings.Repeat(" ", 32<<20)), strings.NewReader(valid)))

	for name, test := range map[string]struct {
		request *http.Request
		status  int
		message string
	}{
		"GET":               {httptest.NewRequest(http.MethodGet, "/", nil), 405, "send reviews with POST"},
		"YAML":              {asYAML, 415, "send reviews as application/json"},
		"oversized":         {oversized, 413, "the review is larger than 32 MiB"},
		"oversized chunks":  {unannounced, 413, "the review is larger than 32 MiB"},
		"trailing text":     {post(strings.NewReader(valid + "{}")), 400, "malformed review: JSON is invalid, truncated or nested too deeply at byte 209"},
		"bad escape":        {edited(`:"`+secret, `:"\`+secret), 400, "malformed review: JSON is invalid, truncated or nested too deeply at byte 169"},
		"deep":              {edited(`"data":`, `"data":`+strings.Repeat("[", 20_000)), 400, "malformed review: JSON is invalid, truncated or nested too deeply at byte 10154"},
		"wrong type":        {edited(`"1"`, `1`), 400, "malformed review: a field of the request has the wrong type"},
		"empty":             {post(strings.NewReader("")), 400, "malformed review: JSON is invalid, truncated or nested too deeply at byte 0"},
		"endless manifests": {edited(`"data":`, `"spec":{"workload":{"manifests":[`+strings.Repeat("{},", 50_000)+`{}]}},"data":`), 400, "malformed review: a Work has more than 50,000 manifests"},
		"null":              {post(strings.NewReader("null")), 400, "malformed review: not an AdmissionReview of admission.k8s.io/v1"},
		"v1beta1":           {edited("/v1", "/v1beta1"), 400, "malformed review: not an AdmissionReview of admission.k8s.io/v1"},
		"no request":        {edited(`"request"`, `"Request"`), 400, "malformed review: request is missing"},
		"no uid":            {edited(`"1"`, `""`), 400, "malformed review: request.uid is missing"},
		"no resource":       {edited("namespaces", ""), 400, "malformed review: request.resource is missing"},
		"no operation":      {edited("CREATE", "create"), 400, "malformed review: request.operation is not CREATE, UPDATE or DELETE"},
		"no object":         {edited(`"object"`, `"other"`), 400, "malformed review: request.object is missing"},
		"no old object":     {edited("CREATE", "DELETE"), 400, "malformed review: request.oldObject is missing or has no name"},
	} {
		t.Run(name, func(t *testing.T) {
			response, log, failures := serve(test.request, Validating)
			assert.Equal(t, test.status, response.Code)
			assert.Equal(t, statuses{test.status}, failures)
			assert.Equal(t, "karmada-guard: "+test.message+"\n", response.Body.String())
			assert.NotContains(t, log, secret)
		})
	}
}

func TestNoTruncatedReviewIsAnswered(t *testing.T) {
	for length := range len(valid) + 1 {
		response, _, _ := serve(post(strings.NewReader(valid[:length])), Mutating)
		assert.Equal(t, length == len(valid), response.Code == http.StatusOK, valid[:length])
	}
}

func TestPanicIsAnHTTPError(t *testing.T) {
	response, log, failures := serve(post(strings.NewReader(valid)), Phase{decode.AdmissionReview, func(*policy.Policy, policy.Request) policy.Decision { panic(secret) }})
	assert.Equal(t, http.StatusInternalServerError, response.Code)
	assert.Equal(t, statuses{http.StatusInternalServerError}, failures)
	assert.Contains(t, log, "panic while deciding")
	assert.NotContains(t, log+response.Body.String(), secret)
}
