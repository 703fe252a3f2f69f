package verify

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"

	"github.com/karmada-guard/karmada-guard/pkg/cluster"
	"github.com/karmada-guard/karmada-guard/pkg/karmada"
	"github.com/karmada-guard/karmada-guard/pkg/override"
	"github.com/karmada-guard/karmada-guard/pkg/policy"
	"github.com/karmada-guard/karmada-guard/pkg/rules"
)

var overrideConflictsProbe = probe{
	rule:   rules.OverrideConflicts,
	run:    (*verifier).conflictingPolicy,
	rights: rules.May(karmada.OverridePolicies, "create"),
}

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
		return !report.Missing && !report.Outdated && !report.NamespacesMissing, nil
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
		result.Status, result.Detail = Passed, fmt.Sprintf("Karmada removes %d of the %d exact keys itself", len(report.Wanted), len(v.policy.OverriddenKeys()))
		if report.NamespacesMissing {
			result.Detail += "; " + override.NamespacesMissingNote
		}
	}
	v.results = append(v.results, result)
}

// conflictingPolicy tries an overrider that removes one of the keys by its path.
func (v *verifier) conflictingPolicy(ctx context.Context) error {
	keys := v.policy.OverriddenKeys()
	if len(keys) == 0 {
		v.skip(rules.OverrideConflicts, "the config excludes no exact key")
		return nil
	}
	// A valid key has no tilde.
	path := "/metadata/" + string(keys[0].Field) + "/" + strings.ReplaceAll(keys[0].Name, "/", "~1")
	trial := fmt.Sprintf(`{"apiVersion":"policy.karmada.io/v1alpha1","kind":"OverridePolicy","metadata":{"name":%q},`+
		`"spec":{"overrideRules":[{"overriders":{"plaintext":[{"operator":"remove","path":%q}]}}]}}`, trialName, path)
	want := expectation{rule: rules.OverrideConflicts, attempt: "writing an override policy that needs the " + keys[0].String(), action: v.policy.Exclusions.Conflicts}
	var outcome cluster.Outcome
	var err error
	// The admission policy follows the webhooks, and the API server takes a moment to use it. The last answer is the result.
	_ = wait.PollUntilContextTimeout(ctx, time.Second/4, overrideLag, true, func(context.Context) (bool, error) {
		outcome, err = v.client.Objects(karmada.OverridePolicies).DryRun().Create(ctx, metav1.NamespaceDefault, []byte(trial))
		if isRefusal(err) {
			return want.action == policy.Deny, nil
		}
		return want.action == policy.Warn && hasWarning(outcome), err
	})
	if err == nil && !hasWarning(outcome) {
		if report, inspectErr := override.Inspect(ctx, v.client.Dynamic, v.policy); inspectErr == nil && report.Missing {
			v.skip(want.rule, "there is no override policy to conflict with")
			return nil
		}
		v.fail(want.rule, want.attempt+" was let through", override.AdmissionPolicyNote)
		return nil
	}
	return v.conclude(want.rule, true, v.judge(want, outcome, err), "the API server has no override policies")
}
