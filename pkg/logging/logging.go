// Package logging sets up the one logger that the guard and its libraries share.
package logging

import (
	"io"
	stdlog "log"
	"log/slog"
	"strings"

	"github.com/go-logr/logr"
	"golang.org/x/time/rate"
	"k8s.io/klog/v2"
	ctrllog "sigs.k8s.io/controller-runtime/pkg/log"
)

// Setup returns a logger, and routes client-go, controller-runtime and net/http through it.
func Setup(out io.Writer, asJSON bool, level slog.Level) *slog.Logger {
	handlerAt := func(level slog.Level) slog.Handler {
		options := &slog.HandlerOptions{Level: level}
		if asJSON {
			return slog.NewJSONHandler(out, options)
		}
		return slog.NewTextHandler(out, options)
	}
	log := slog.New(handlerAt(level))
	slog.SetDefault(log)
	klog.SetSlogLogger(log)
	// The webhook server takes no logger for its connections, so net/http uses the standard one.
	stdlog.SetOutput(connectionErrors{log, rate.NewLimiter(1, 10)})
	// Its own lines repeat the guard's, and name a shutdown timeout that the guard does not wait for.
	if level > slog.LevelDebug {
		level = slog.LevelError
	}
	ctrllog.SetLogger(logr.FromSlogHandler(handlerAt(level)))
	return log
}

// connectionErrors bounds net/http's lines, which under overload come for each connection.
type connectionErrors struct {
	log   *slog.Logger
	limit *rate.Limiter
}

func (e connectionErrors) Write(line []byte) (int, error) {
	if e.limit.Allow() {
		e.log.Warn(strings.TrimSpace(string(line)))
	}
	return len(line), nil
}
