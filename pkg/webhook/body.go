package webhook

import (
	"cmp"
	"errors"
	"io"
	"net/http"
	"strings"
	"sync"
	"time"

	"github.com/karmada-guard/karmada-guard/pkg/decode"
)

const (
	// An update carries two objects of up to 3 MiB, and JSON escapes can grow them sixfold.
	maxReviewBytes = 32 << 20
	// The API server has given up on the call by then.
	readTimeout = 3 * time.Second
	// This is the API server's default.
	defaultCallTimeout = 10 * time.Second
	// A review of less than smallBytes never waits for another.
	smallBytes = 64 << 10
	// A larger one waits with only its head read, which shows that it is on its way.
	headBytes = 1 << 10
)

var (
	buffers = sync.Pool{New: func() any { return new([smallBytes]byte) }}

	tooLarge   = &failure{http.StatusRequestEntityTooLarge, "the review is larger than 32 MiB"}
	incomplete = &failure{http.StatusRequestTimeout, "the review did not arrive whole within " + readTimeout.String()}
	overloaded = &failure{http.StatusServiceUnavailable, "overloaded with large reviews; try again"}
)

func (p Phase) readReview(w http.ResponseWriter, r *http.Request) (decode.Review, *failure) {
	setTimeout(w, readTimeout)
	if r.Method != http.MethodPost {
		w.Header().Set("Allow", http.MethodPost)
		return decode.Review{}, &failure{http.StatusMethodNotAllowed, "send reviews with POST"}
	}
	if mediaType, _, _ := strings.Cut(r.Header.Get("Content-Type"), ";"); mediaType != "application/json" {
		return decode.Review{}, &failure{http.StatusUnsupportedMediaType, "send reviews as application/json"}
	}
	if r.ContentLength > maxReviewBytes {
		return decode.Review{}, tooLarge
	}

	var head []byte
	if r.ContentLength >= smallBytes {
		head = make([]byte, headBytes)
	} else {
		buffer := buffers.Get().(*[smallBytes]byte)
		defer buffers.Put(buffer)
		head = buffer[:]
	}
	length, err := io.ReadFull(r.Body, head)
	switch {
	case err == nil:
		return p.readLargeReview(w, r, head)
	case ended(err):
		return p.parse(head[:length])
	}
	return decode.Review{}, incomplete
}

func (p Phase) readLargeReview(w http.ResponseWriter, r *http.Request, head []byte) (decode.Review, *failure) {
	// While the body is unread, a closed connection does not show. But the API server says how long it waits.
	timeout, _ := time.ParseDuration(r.URL.Query().Get("timeout"))
	slot := limiterFor(r.ContentLength).acquire(time.Now().Add(cmp.Or(timeout, defaultCallTimeout)), func() { setTimeout(w, 0) })
	if slot == nil {
		return decode.Review{}, overloaded
	}
	defer slot.end()
	setTimeout(w, readTimeout)

	// One byte more than the body may have shows where it ends.
	limit := maxReviewBytes + 1
	if r.ContentLength >= 0 {
		limit = int(r.ContentLength) + 1
	}
	body := slot.buffer
	for *body = append((*body)[:0], head...); len(*body) <= maxReviewBytes; slot.progressed() {
		received := len(*body)
		// The announced length is trusted only as far as the client has kept its word.
		if received == cap(*body) && !slot.grow(min(8*max(received, smallBytes), limit)) {
			return decode.Review{}, overloaded
		}
		length, err := io.ReadFull(r.Body, (*body)[received:min(received+stepBytes, cap(*body))])
		*body = (*body)[:received+length]
		// A caller that has given up is not worth parsing for.
		if err != nil && (!ended(err) || int64(len(*body)) < r.ContentLength) {
			return decode.Review{}, incomplete
		}
		if ended(err) && len(*body) <= maxReviewBytes {
			slot.arrived()
			return p.parse(*body)
		}
	}
	return decode.Review{}, tooLarge
}

// A body that ends early shows as truncated JSON.
func ended(err error) bool { return errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) }

// The server's own timeout would count the wait in the queue. Only a test's writer lacks deadlines.
func setTimeout(w http.ResponseWriter, timeout time.Duration) {
	_ = http.NewResponseController(w).SetReadDeadline(time.Now().Add(timeout))
}

func (p Phase) parse(body []byte) (decode.Review, *failure) {
	review, err := p.read(body)
	if err != nil {
		return decode.Review{}, &failure{http.StatusBadRequest, "malformed review: " + err.Error()}
	}
	return review, nil
}
