package cluster

import (
	"context"
	"errors"
	"fmt"

	"golang.org/x/time/rate"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
)

// DefaultRepairRate is in repairs a second. Each one also makes Karmada write to a member.
const DefaultRepairRate = 20

const (
	// A patch may reach a replica that has yet to load the config.
	attempts = 3
	// So many failures in a row mean that the rest would fail too, slowly.
	maxFailuresInARow = 10
)

var errGaveUp = fmt.Errorf("not tried, after %d failures in a row", maxFailuresInARow)

// Pacer limits the rate of one series of repairs.
type Pacer struct {
	limiter        *rate.Limiter
	failuresInARow int
}

// NewPacer allows that many patches a second.
func NewPacer(perSecond float64) *Pacer {
	return &Pacer{limiter: rate.NewLimiter(rate.Limit(perSecond), 1)}
}

// Do waits for its turn, and repeats a repair that changed nothing.
func (p *Pacer) Do(ctx context.Context, repair func(context.Context) error) error {
	if p.failuresInARow >= maxFailuresInARow {
		return errGaveUp
	}
	err := errUnchanged
	for i := 0; i < attempts && errors.Is(err, errUnchanged); i++ {
		if err = p.limiter.Wait(ctx); err == nil {
			err = repair(ctx)
		}
	}
	switch {
	case err == nil:
		p.failuresInARow = 0
	case !apierrors.IsForbidden(err) && !apierrors.IsInvalid(err):
		// A refusal of one object says nothing about the next.
		p.failuresInARow++
	}
	return err
}
