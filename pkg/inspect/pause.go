package inspect

import (
	"context"
	"errors"
	"strings"

	"github.com/karmada-guard/karmada-guard/pkg/cluster"
	"github.com/karmada-guard/karmada-guard/pkg/registration"
)

// PreviewPause lists the writes that would go through without the webhooks, and what cannot be known.
// It never fails, since nothing may keep the guard from being switched off.
func PreviewPause(ctx context.Context, client *cluster.Client, stored registration.Registration) (waiting, unknown []string) {
	// Without a config, the checks say so.
	p, _ := stored.Config()
	snapshot, err := ReadWithGuard(ctx, client, stored, p, "")
	if err == nil {
		err = snapshot.runChecks(ctx, inPause, observer{onFinding: func(f Finding) {
			if f.isNote || f.Problem == Unknown {
				unknown = append(unknown, f.Detail)
			} else {
				waiting = append(waiting, strings.TrimPrefix(f.Object()+": "+f.Detail, ": "))
			}
		}})
	}
	if err != nil && !errors.Is(err, ErrIncomplete) {
		unknown = append(unknown, "what would go through cannot be known: "+err.Error())
	}
	return waiting, unknown
}
