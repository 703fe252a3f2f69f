package server

import (
	"context"
	"errors"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"

	"github.com/karmada-guard/karmada-guard/pkg/audit"
	"github.com/karmada-guard/karmada-guard/pkg/policy"
)

// A pass lists every Work, so one that cannot be repaired must not cause many.
const maxPassDelay = time.Hour

// fixCopies cleans stored Works once for each config that asks for it, and for each new leader.
func (s *server) fixCopies(ctx context.Context) {
	var hash string
	var delay time.Duration
	var due time.Time
	wait.UntilWithContext(ctx, func(ctx context.Context) {
		p := s.policy.Current()
		if p.Hash != hash {
			// The first delay lets the registration and the peers catch up.
			hash, delay = p.Hash, 2*pollPeriod
			due = time.Now().Add(delay)
		}
		if !p.Exclusions.FixExisting || due.IsZero() || time.Now().Before(due) {
			return
		}
		fixed, err := s.fixPass(ctx, p)
		if due = (time.Time{}); err == nil {
			s.log.Info("stored copies are clean", "repaired", fixed)
		} else if ctx.Err() == nil && s.policy.Current().Hash == hash {
			delay = min(2*delay, maxPassDelay)
			due = time.Now().Add(delay)
			s.log.Warn("cannot clean every stored copy; audit lists them", "repaired", fixed, "error", err, "retryIn", delay.String())
		}
	}, pollPeriod)
}

func (s *server) fixPass(ctx context.Context, p *policy.Policy) (fixed int, err error) {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	// Only their controllers can repair the other copies, so the guard has no right to list those.
	worksOnly := *p
	worksOnly.Accurate.Resources, worksOnly.HNC.Resources = nil, nil
	var firstFailure error
	pass := audit.Audit{
		Client: s.client, Policy: &worksOnly, Repairer: audit.NewRepairer(audit.DefaultRate),
		Report: func(finding audit.Finding) {
			if finding.Fixed {
				fixed++
			} else if finding.FixError != "" && firstFailure == nil {
				// Not the error's text: another webhook's refusal could quote the Work.
				firstFailure = errors.New("the first that resisted is " + finding.Kind + " " + finding.Namespace + "/" + finding.Name)
			}
		},
		Progress: func(string, int) {
			if s.policy.Current().Hash != p.Hash {
				stop()
			}
		},
	}
	err = pass.Run(ctx)
	return fixed, errors.Join(err, firstFailure)
}
