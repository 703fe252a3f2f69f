// Package logging sets up the one logger that the guard and its libraries share.
package logging

import (
	"io"
	"log/slog"

	"k8s.io/klog/v2"
)

// Setup returns a logger, and routes client-go and net/http through it.
func Setup(out io.Writer, asJSON bool, level slog.Level) *slog.Logger {
	options := &slog.HandlerOptions{Level: level}
	var handler slog.Handler = slog.NewTextHandler(out, options)
	if asJSON {
		handler = slog.NewJSONHandler(out, options)
	}
	log := slog.New(handler)
	slog.SetDefault(log)
	klog.SetSlogLogger(log)
	return log
}
