package server

import (
	"context"
	"log/slog"
	"sync/atomic"

	"k8s.io/apimachinery/pkg/util/wait"

	"github.com/karmada-guard/karmada-guard/pkg/config"
	"github.com/karmada-guard/karmada-guard/pkg/logging"
	"github.com/karmada-guard/karmada-guard/pkg/policy"
)

// livePolicy holds the policy in force. The pointer changes only when the policy does.
type livePolicy struct {
	current atomic.Pointer[policy.Policy]
	file    *config.Reloader
	log     *slog.Logger
}

func loadPolicy(path string, log *slog.Logger) (*livePolicy, error) {
	file, err := config.NewReloader(path)
	if err != nil {
		return nil, err
	}
	l := &livePolicy{file: file, log: log}
	l.publish()
	return l, nil
}

func (l *livePolicy) follow(ctx context.Context) {
	trouble := logging.Trouble{Log: l.log, Failing: "cannot reload the config; the last good one stays in force", Recovered: "the config is valid again"}
	wait.UntilWithContext(ctx, func(context.Context) {
		trouble.Report(l.file.Poll())
		l.publish()
	}, pollPeriod)
}

func (l *livePolicy) publish() {
	if p := l.file.Policy(); l.current.Swap(p) != p {
		l.log.Info("loaded the config", "hash", p.Hash)
	}
}
