package cluster

import (
	"net/http"
	"sync/atomic"
	"time"
)

// Now is the time by the API server's clock, which stamps what is stored. It can be a second behind.
// A laptop's or a pod's own clock may be off by minutes.
func (c *Client) Now() time.Time { return time.Now().Add(time.Duration(c.clockOffset.Load())) }

// clockReader takes the API server's time from each of its answers.
type clockReader struct {
	next   http.RoundTripper
	offset *atomic.Int64
}

// WrappedRoundTripper lets client-go reach the transport, to cancel a request.
func (r clockReader) WrappedRoundTripper() http.RoundTripper { return r.next }

func (r clockReader) RoundTrip(request *http.Request) (*http.Response, error) {
	response, err := r.next.RoundTrip(request)
	if err != nil {
		return nil, err
	}
	if date, err := http.ParseTime(response.Header.Get("Date")); err == nil {
		r.offset.Store(int64(time.Until(date)))
	}
	return response, nil
}
