package controller

import (
	"context"
	"log/slog"
	"sync/atomic"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"

	"github.com/karmada-guard/karmada-guard/pkg/config"
	"github.com/karmada-guard/karmada-guard/pkg/logging"
	"github.com/karmada-guard/karmada-guard/pkg/policy"
)

// configFile holds the last good policy in this replica's own file.
type configFile struct {
	reloader *config.Reloader
	log      *slog.Logger
	policy   atomic.Pointer[policy.Policy]
	bad      atomic.Bool
}

func loadConfigFile(path string, log *slog.Logger) (*configFile, error) {
	reloader, err := config.NewReloader(path)
	if err != nil {
		return nil, err
	}
	f := &configFile{reloader: reloader, log: log}
	f.use(reloader.Policy())
	return f, nil
}

func (f *configFile) use(p *policy.Policy) {
	f.policy.Store(p)
	f.log.Info("loaded the config", "hash", p.Hash, "site", p.Site)
	if p.Exclusions.Idle {
		f.log.Warn(policy.IdleWarning)
	}
}

func (f *configFile) follow(ctx context.Context, changed func()) {
	retries := logging.RetryLogger{
		Log: f.log, Failing: "cannot reload the config; the last good one stays in force", Recovered: "the config is valid again",
	}
	wait.UntilWithContext(ctx, func(context.Context) {
		err := f.reloader.Poll()
		retries.Report(err)
		f.bad.Store(err != nil)
		if p := f.reloader.Policy(); p != f.policy.Load() {
			f.use(p)
			changed()
		}
	}, time.Second)
}
