package detach

import (
	"context"
	"time"

	"github.com/karmada-guard/karmada-guard/pkg/policy"
)

const memberTimeout = 3 * time.Second

// stuck is true for a preserved Work that Karmada would retry for ever, holding up that member's unjoin.
// To preserve a copy it takes its labels off, which fails if the namespace is the member's own, or is not there.
func (p *Plan) stuck(ctx context.Context, work *policy.Object) bool {
	if work.Conflicted {
		return true
	}
	ctx, cancel := context.WithTimeout(ctx, memberTimeout)
	defer cancel()
	has, err := p.client.MemberHasNamespace(ctx, work.Member(), p.Namespace)
	if err != nil {
		// A wrong guess deletes nothing. It only leaves Karmada's labels on the copy.
		return work.Unapplied
	}
	return !has
}
