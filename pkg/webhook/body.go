package webhook

import (
	"bytes"
	"errors"
	"mime"
	"net/http"
	"sync"
	"time"

	"github.com/karmada-guard/karmada-guard/pkg/decode"
)

const (
	// An update carries two objects of up to 3 MiB, and JSON escapes can grow them sixfold.
	maxReviewBytes = 32 << 20
	// The API server has given up on the call by then.
	readTimeout = 5 * time.Second
)

var (
	buffers  = sync.Pool{New: func() any { return new(bytes.Buffer) }}
	tooLarge = &failure{http.StatusRequestEntityTooLarge, "the review is larger than 32 MiB"}
)

func readReview(w http.ResponseWriter, r *http.Request) (decode.Review, *failure) {
	// webhook.Server sets no timeout on bodies. Only a test's writer lacks deadlines.
	_ = http.NewResponseController(w).SetReadDeadline(time.Now().Add(readTimeout))
	if r.Method != http.MethodPost {
		w.Header().Set("Allow", http.MethodPost)
		return decode.Review{}, &failure{http.StatusMethodNotAllowed, "send reviews with POST"}
	}
	if mediaType, _, _ := mime.ParseMediaType(r.Header.Get("Content-Type")); mediaType != "application/json" {
		return decode.Review{}, &failure{http.StatusUnsupportedMediaType, "send reviews as application/json"}
	}
	if r.ContentLength > maxReviewBytes {
		return decode.Review{}, tooLarge
	}

	body := buffers.Get().(*bytes.Buffer)
	defer buffers.Put(body)
	body.Reset()
	body.Grow(int(r.ContentLength) + bytes.MinRead)
	if _, err := body.ReadFrom(http.MaxBytesReader(w, r.Body, maxReviewBytes)); err != nil {
		if _, exceeded := errors.AsType[*http.MaxBytesError](err); exceeded {
			return decode.Review{}, tooLarge
		}
		return decode.Review{}, &failure{http.StatusBadRequest, "the review did not arrive whole within " + readTimeout.String()}
	}
	review, err := decode.AdmissionReview(body.Bytes())
	if err != nil {
		return decode.Review{}, &failure{http.StatusBadRequest, "malformed review: " + err.Error()}
	}
	return review, nil
}
