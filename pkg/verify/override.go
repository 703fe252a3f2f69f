package verify

import (
	"context"
	"fmt"
	"time"

	"github.com/karmada-guard/karmada-guard/pkg/internal/override"
)

// overrideLag is how long the policy may take to follow a registration, or another policy.
const overrideLag = 5 * time.Second

// overridePolicy fails only for a policy that is there and wrong. Without one, the webhooks do its work.
func (v *verifier) overridePolicy(ctx context.Context) {
	result := Result{Check: "override-policy", Status: skipped}
	report, err := override.Inspect(ctx, v.client.Dynamic, v.policy)
	for deadline := time.Now().Add(overrideLag); (report.Missing || report.Outdated) && time.Now().Before(deadline); {
		time.Sleep(time.Second)
		report, err = override.Inspect(ctx, v.client.Dynamic, v.policy)
	}
	switch whyNone := override.WhyNone(v.policy); {
	case report.Outdated:
		result.Status, result.Detail, result.Cause = Failed, "the stored policy is out of date", override.OutdatedNote
	case whyNone != "":
		result.Detail = whyNone
	case err != nil:
		result.Detail = err.Error()
	case report.Missing:
		result.Detail = override.MissingNote
	default:
		result.Status, result.Detail = Passed, fmt.Sprintf("Karmada removes %d of the %d exact keys itself", len(report.Wanted), len(override.Keys(v.policy)))
	}
	v.results = append(v.results, result)
}
