package logging

import (
	"log/slog"
	"time"
)

const (
	window       = time.Minute
	maxPerWindow = 10
)

// RetryLogger logs a task that is retried every second or so without flooding the
// log: each distinct error once a minute, and a line when the trouble ends.
type RetryLogger struct {
	Log *slog.Logger
	// Failing and Recovered are the messages.
	Failing, Recovered string

	logged map[string]bool
	since  time.Time
}

// Report takes the outcome of one attempt.
func (t *RetryLogger) Report(err error) {
	if err == nil {
		if t.logged != nil {
			t.Log.Info(t.Recovered)
		}
		t.logged = nil
		return
	}
	if t.logged == nil || time.Since(t.since) > window {
		t.logged, t.since = map[string]bool{}, time.Now()
	}
	if text := err.Error(); !t.logged[text] && len(t.logged) < maxPerWindow {
		t.logged[text] = true
		t.Log.Error(t.Failing, "error", text)
	}
}
