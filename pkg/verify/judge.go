package verify

import (
	"fmt"
	"slices"
	"strings"

	"github.com/karmada-guard/karmada-guard/pkg/cluster"
	"github.com/karmada-guard/karmada-guard/pkg/policy"
	"github.com/karmada-guard/karmada-guard/pkg/registration"
	"github.com/karmada-guard/karmada-guard/pkg/rules"
	"github.com/karmada-guard/karmada-guard/pkg/webhook"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
)

// expectation is what the policy would do with a dry run.
type expectation struct {
	rule policy.Rule
	// attempt completes "a dry run of ...".
	attempt string
	// action is Strip for any edit, and then edited tells whether it was made.
	action policy.Action
	edited func(*policy.Object) bool
}

// judge records the outcome of a dry run, or returns an error that is not about the guard.
func (v *verifier) judge(want expectation, outcome cluster.Outcome, err error) error {
	result := Result{Check: string(want.rule), Status: Failed}
	refused, warned := isRefusal(err), hasWarning(outcome)
	unchecked := slices.IndexFunc(outcome.Warnings, func(text string) bool { return strings.Contains(text, rules.NotChecked) })
	var happened string
	switch {
	case refused && strings.Contains(err.Error(), rules.NotChecked):
		happened, result.Cause = "was refused unchecked", cannotLookUp(err.Error())
	case refused:
		happened = "was refused"
		if want.action == policy.Deny {
			result.Status = Passed
		}
	case err != nil && strings.Contains(err.Error(), registration.HookSuffix+`": `):
		happened, result.Cause = "could not call the guard", diagnose(err)
		v.likelyCause = result.Cause
	// Another webhook's refusal still carries the guard's warning.
	case want.action == policy.Warn && warned && unchecked < 0:
		happened, result.Status = "drew a warning", Passed
	case err != nil && strings.Contains(err.Error(), `" denied the request`):
		happened, result.Status = "was refused by another webhook first", Unknown
		result.Cause = "another webhook refused a dry run before the guard's answer was seen (" + err.Error() + ")"
	case apierrors.IsForbidden(err):
		return fmt.Errorf("a dry run of %s: %w\nA dry run needs the same rights as the write; 'print rbac --verify' lists them", want.attempt, err)
	case err != nil:
		return fmt.Errorf("a dry run of %s: %w", want.attempt, err)
	case want.action == policy.Strip && want.edited(outcome.Object):
		happened, result.Status = "was corrected", Passed
	case want.action == policy.Allow:
		happened, result.Status = "was let through", Passed
	case unchecked >= 0:
		happened, result.Cause = "was let through", cannotLookUp(outcome.Warnings[unchecked])
	default:
		happened = "was let through"
	}
	result.Detail = want.attempt + " " + happened
	v.results = append(v.results, result)
	return nil
}

// byAdmissionPolicy is how the API server names the guard's admission policy, in a refusal and in a warning.
const byAdmissionPolicy = "ValidatingAdmissionPolicy '" + policy.OwnName + "'"

func isRefusal(err error) bool {
	return apierrors.IsForbidden(err) &&
		(strings.Contains(err.Error(), registration.HookSuffix+`" denied the request`) || strings.Contains(err.Error(), byAdmissionPolicy))
}

func hasWarning(outcome cluster.Outcome) bool {
	return slices.ContainsFunc(outcome.Warnings, func(text string) bool {
		return strings.HasPrefix(text, webhook.WarningPrefix) || strings.Contains(text, byAdmissionPolicy)
	})
}

func cannotLookUp(answer string) string {
	return "the guard cannot look up what it needs; if it lacks rights, apply 'print rbac' again (" + answer + ")"
}

// diagnose reads the API server's account of a failed call.
func diagnose(err error) string {
	text := err.Error()
	mentions := func(phrases ...string) bool {
		return slices.ContainsFunc(phrases, func(phrase string) bool { return strings.Contains(text, phrase) })
	}
	cause := "the guard answered with an error; see its log"
	switch {
	case mentions("certificate has expired"):
		cause = "the guard's certificate has expired; see why it was not renewed"
	case mentions("x509:", "root certificates", "tls:"):
		cause = "the guard's certificate is untrusted; it must be for the registered host and signed by the caBundle"
	case mentions("deadline exceeded", "i/o timeout", "handshake timeout", "Client.Timeout", "no route to host"):
		cause = "the guard is unreachable; a firewall or NetworkPolicy probably drops the API server's calls to its port"
	case mentions("connection refused", "no endpoints", "not found", "no such host", "EOF", "connection reset"):
		cause = "the guard is unreachable; check that its pods are ready and that the registered address leads to them"
	}
	return cause + " (" + text + ")"
}
