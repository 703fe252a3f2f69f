package check

import (
	"fmt"
	"slices"

	"github.com/karmada-guard/karmada-guard/pkg/decode"
	"github.com/karmada-guard/karmada-guard/pkg/karmada"
	"github.com/karmada-guard/karmada-guard/pkg/override"
	"github.com/karmada-guard/karmada-guard/pkg/policy"
	"github.com/karmada-guard/karmada-guard/pkg/rules"
)

// judge takes one object, in JSON.
func judge(p *policy.Policy, kind string, document []byte) (*policy.Object, []Result, error) {
	if kind == "AdmissionReview" {
		review, err := decode.AdmissionReview(document)
		if err != nil {
			return nil, nil, err
		}
		return review.Subject(), admitIfCalled(p, review.Request), nil
	}
	object, err := decode.Object(document)
	if err != nil {
		return nil, nil, err
	}
	request := policy.Request{Operation: policy.Create, Resource: resourceOf(p, object), Object: object}
	results := admitIfCalled(p, request)
	for _, copied := range copiesOf(p, request.Resource, object) {
		for _, result := range admit(p, copied.Request) {
			result.Detail = "if " + copied.Propagator + " propagates it: " + result.Detail
			results = append(results, result)
		}
	}
	if cause, listed := rules.ProtectsObject(p, request.Resource, object); listed && !object.Skipped() && !object.Unlocked() {
		results = append(results, Result{Outcome: noted, Cause: cause, Detail: "is protected from deletion"})
	}
	if object.IsClaim() && rules.Enabled(p, rules.KeepData) && karmadaMayPropagate(p, request.Resource, object) {
		results = append(results, Result{
			Outcome: kept, Cause: "protection.keepData", Detail: "if Karmada propagates it: its copy stays on a member that the workload leaves",
		})
	}
	results = append(results, judgeUnlock(object)...)
	for _, remark := range override.Remarks(p, object) {
		cause := "exclusions.overridePolicy"
		if remark.Key.Name != "" {
			cause, _ = p.Exclusions.Excludes(remark.Key.Field, remark.Key.Name)
		}
		results = append(results, Result{Outcome: noted, Field: remark.Key.Field, Key: remark.Key.Name, Cause: cause, Detail: remark.Text})
	}
	return object, results, nil
}

// resourceOf takes the plural that the config or a rule knows. Any other makes no difference to the result.
func resourceOf(p *policy.Policy, object *policy.Object) karmada.Resource {
	guesses := karmada.ResourcesFor(object.Group, object.Kind)
	return guesses[max(0, slices.IndexFunc(guesses, func(guess karmada.Resource) bool { return rules.Covers(p, guess) }))]
}

func judgeUnlock(object *policy.Object) []Result {
	value, found := object.Annotations[policy.UnlockAnnotation]
	result := Result{Field: policy.Annotations, Key: policy.UnlockAnnotation}
	switch {
	case !found:
		return nil
	case object.Unlocked():
		result.Outcome, result.Detail = noted, "is unlocked, so the guard does not protect it; remove "+policy.UnlockAnnotation+" unless that is meant"
	default:
		result.Outcome = warned
		result.Detail = fmt.Sprintf("%s is %.80q, and unlocks nothing; its value must be the object's own name, %.253q", policy.UnlockAnnotation, value, object.Name)
	}
	return []Result{result}
}

func admitIfCalled(p *policy.Policy, r policy.Request) []Result {
	if r.Subject().Skipped() {
		return nil
	}
	return admit(p, r)
}

// admit takes a request through both phases, as the API server does.
func admit(p *policy.Policy, r policy.Request) []Result {
	lookups := &offline{}
	r.Lookups = lookups
	mutation := rules.Mutate(p, r)
	var results []Result
	for _, edit := range mutation.Edits {
		if edit.Cause == "" {
			continue
		}
		result := Result{Outcome: labelled, Field: edit.Field, Key: edit.Key, Value: edit.Value, Cause: edit.Cause, Detail: edit.Describe(r.Object)}
		if edit.Remove {
			result.Outcome = stripped
		}
		results = append(results, result)
	}
	if mutation.Rule == rules.BindingPlacement && len(mutation.Patch) > 0 {
		return append(results, Result{Outcome: kept, Cause: mutation.Cause, Detail: mutation.Warnings[0]}, lookups.dependence())
	}
	if len(mutation.Patch) > 0 {
		results = append(results, Result{Outcome: kept, Cause: mutation.Cause, Detail: "the guard updates its entry in spec.requiredBy"})
	}
	if len(mutation.Edits) > 0 {
		r.Object = r.Object.Edited(mutation.Edits)
	}

	verdict := rules.Validate(p, r)
	for _, warning := range verdict.Warnings {
		results = append(results, Result{Outcome: warned, Cause: verdict.Cause, Detail: warning})
	}
	if verdict.Refusal != "" {
		results = append(results, Result{Outcome: Refused, Cause: verdict.Cause, Detail: verdict.Refusal})
	}
	// Discovery could only give a managed namespace another role.
	if role, _ := p.Role(r.Subject()); r.Resource == karmada.Namespaces && role != "" {
		lookups.asked = slices.DeleteFunc(lookups.asked, func(question string) bool { return question == aboutDiscovery })
	}
	if len(lookups.asked) > 0 {
		results = append(results, lookups.dependence())
	}
	return results
}
