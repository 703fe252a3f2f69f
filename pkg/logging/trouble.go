package logging

import (
	"log/slog"
	"time"
)

const reminder = 5 * time.Minute

// Trouble logs a task that is retried every second or so without flooding the
// log: when its error changes, now and then while it lasts, and when it ends.
type Trouble struct {
	Log *slog.Logger
	// Failing and Recovered are the messages.
	Failing, Recovered string

	last     string
	loggedAt time.Time
}

// Report takes the outcome of one attempt.
func (t *Trouble) Report(err error) {
	switch {
	case err == nil && t.last != "":
		t.last = ""
		t.Log.Info(t.Recovered)
	case err != nil && (err.Error() != t.last || time.Since(t.loggedAt) > reminder):
		t.last, t.loggedAt = err.Error(), time.Now()
		t.Log.Error(t.Failing, "error", t.last)
	}
}
