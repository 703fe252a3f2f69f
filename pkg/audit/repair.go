package audit

import (
	"context"

	"github.com/karmada-guard/karmada-guard/pkg/cluster"
	"github.com/karmada-guard/karmada-guard/pkg/internal/repair"
	"github.com/karmada-guard/karmada-guard/pkg/policy"
)

// DefaultRate is in repairs a second. Each one also makes Karmada write to a member.
const DefaultRate = repair.DefaultRate

// Repairer paces repairs. A repair is an empty patch, so that admission makes
// the change and field ownership stays as it is. It never deletes.
type Repairer struct{ pacer *repair.Pacer }

// NewRepairer allows that many patches a second.
func NewRepairer(perSecond float64) *Repairer { return &Repairer{repair.NewPacer(perSecond)} }

// RepairNamespace returns nil once the namespace has its labels, or is gone.
func RepairNamespace(ctx context.Context, client *cluster.Client, p *policy.Policy, name string) error {
	return repair.Namespace(ctx, client, p, name)
}
