package verify

import (
	"context"
	"errors"
	"fmt"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"

	"github.com/karmada-guard/karmada-guard/pkg/internal/override"
	"github.com/karmada-guard/karmada-guard/pkg/policy"
)

// overrideLag is how long the policy may take to follow a registration, or another policy.
const overrideLag = 5 * time.Second

// overridePolicy fails only for a policy that is there and wrong. Without one, the webhooks do its work.
func (v *verifier) overridePolicy(ctx context.Context) {
	result := Result{Check: "override-policy", Status: skipped}
	var report override.Report
	var err error
	// The last look is the result, also when time runs out. The limit must not cut a list short.
	_ = wait.PollUntilContextTimeout(ctx, time.Second, overrideLag, true, func(context.Context) (bool, error) {
		report, err = override.Inspect(ctx, v.client.Dynamic, v.policy)
		return !report.Missing && !report.Outdated, nil
	})
	switch whyNone := override.WhyNone(v.policy); {
	case report.Outdated:
		result.Status, result.Detail, result.Cause = Failed, "the stored policy is out of date", override.OutdatedNote
	case whyNone != "":
		result.Detail = whyNone
	case errors.Is(err, override.ErrNoCRDs):
		result.Detail = err.Error()
	case err != nil:
		v.unknown(policy.Rule(result.Check), "the override policies cannot be listed", err)
		return
	case report.Missing:
		result.Detail = override.MissingNote
	default:
		result.Status, result.Detail = Passed, fmt.Sprintf("Karmada removes %d of the %d exact keys itself", len(report.Wanted), len(override.Keys(v.policy)))
	}
	v.results = append(v.results, result)
}
