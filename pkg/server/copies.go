package server

import (
	"context"
	"errors"
	"time"

	"github.com/karmada-guard/karmada-guard/pkg/audit"
	"github.com/karmada-guard/karmada-guard/pkg/internal/queue"
	"github.com/karmada-guard/karmada-guard/pkg/policy"
)

const (
	// firstPassDelay lets the API server take up a new registration.
	firstPassDelay = 2 * time.Second
	// A pass lists every Work, so one that cannot be repaired must not cause many.
	maxPassDelay = time.Hour
)

// fixCopies cleans stored Works once for each config that asks for it, and for each new leader.
func (s *server) fixCopies(ctx context.Context) {
	hashes := queue.New[string](2*firstPassDelay, maxPassDelay)
	s.policy.reloaded.Subscribe(ctx, func() { hashes.Add(s.policy.Current().Hash) })
	hashes.Run(ctx, func(ctx context.Context, hash string) error {
		p := s.policy.Current()
		if p.Hash != hash || !p.Exclusions.FixExisting {
			return nil
		}
		// A Work that was written after the pass, and before the registration, would keep its keys.
		if !s.registered(p) {
			hashes.AddAfter(hash, pollPeriod)
			return nil
		}
		select {
		case <-ctx.Done():
			return nil
		case <-time.After(firstPassDelay):
		}
		fixed, err := s.fixPass(ctx, p)
		if err == nil {
			s.log.Info("stored copies are clean", "repaired", fixed)
		} else if ctx.Err() == nil && s.policy.Current().Hash == hash {
			s.log.Warn("cannot clean every stored copy, and will try again; audit lists them", "repaired", fixed, "error", err)
		}
		return err
	})
}

func (s *server) fixPass(ctx context.Context, p *policy.Policy) (fixed int, err error) {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	// Only their controllers can repair the other copies, so the guard has no right to list those.
	worksOnly := *p
	worksOnly.Accurate.Resources, worksOnly.HNC.Resources, worksOnly.Copiers = nil, nil, nil
	var firstFailure error
	pass := audit.Audit{
		Client: s.client, Policy: &worksOnly, Repairer: audit.NewRepairer(audit.DefaultRate),
		Report: func(finding audit.Finding) {
			if finding.Fixed {
				fixed++
			} else if finding.FixError != "" && firstFailure == nil {
				// Not the error's text: another webhook's refusal could quote the Work.
				firstFailure = errors.New("the first that failed is " + finding.Kind + " " + finding.Namespace + "/" + finding.Name)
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
