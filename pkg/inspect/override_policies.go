package inspect

import (
	"context"
	"errors"

	"github.com/karmada-guard/karmada-guard/pkg/override"
	"github.com/karmada-guard/karmada-guard/pkg/policy"
	"github.com/karmada-guard/karmada-guard/pkg/rules"
)

var overridePolicies = register(topic[storedOverrides]{
	order:   40,
	what:    "the override policies",
	applies: onControlPlane,
	read:    readOverridePolicies,
	checks: checks[storedOverrides]{
		{"override-policy", inStatus, wrongOverridePolicy},
		{"contested-key", inStatus, contestedKeys},
	},
})

// This is a topic of its own, since a reader with few rights may lack only these.
var _ = register(topic[[]override.Own]{
	order:   41,
	what:    "the guard's admission policy and its binding",
	applies: func(s *Snapshot) bool { return override.WhyNone(s.Policy) == "" },
	read: func(ctx context.Context, s *Snapshot) ([]override.Own, error) {
		return override.OutdatedAdmissionPolicy(ctx, s.client.Dynamic, s.Policy)
	},
	checks: checks[[]override.Own]{{"override-policy", inStatus, wrongAdmissionPolicy}},
})

// audit's notes come after its findings.
var _ = register(topic[none]{
	order:  204,
	checks: checks[none]{{"", inAudit, func(s *Snapshot, _ none) findings { return notes(override.Notes(s.Policy)...) }}},
})

var _ = register(topic[storedOverrides]{
	order:   205,
	what:    "the override policies",
	applies: onControlPlane,
	read:    readOverridePolicies,
	checks:  checks[storedOverrides]{{"", inAudit, notesOnOverridePolicies}},
})

// storedOverrides has an empty Report if err is set.
type storedOverrides struct {
	override.Report
	err error
}

func readOverridePolicies(ctx context.Context, s *Snapshot) (stored storedOverrides, _ error) {
	stored.Report, stored.err = override.Inspect(ctx, s.client.Dynamic, s.Policy)
	// A config that has no override policy needs neither the CRDs nor the right to list them.
	if override.WhyNone(s.Policy) != "" || errors.Is(stored.err, override.ErrNoCRDs) {
		return stored, nil
	}
	return stored, stored.err
}

func (stored storedOverrides) lackCRDs(p *policy.Policy) bool {
	return errors.Is(stored.err, override.ErrNoCRDs) && override.WhyNone(p) == ""
}

const byGuard = "a change takes a few seconds; if this lasts, the guard's log says what it lacks; " +
	"with --register=false, run: karmada-guard print override-policy | kubectl apply -f -"

// wrongAdmissionPolicy says nothing beside a finding about the override policy itself, which has the same remedy.
func wrongAdmissionPolicy(s *Snapshot, outdated []override.Own) findings {
	if stored := overridePolicies.data(s); len(outdated) == 0 || len(wrongOverridePolicy(s, stored)) > 0 {
		return nil
	}
	return problem(override.AdmissionPolicyNote, byGuard)
}

func wrongOverridePolicy(s *Snapshot, stored storedOverrides) findings {
	switch own := override.Kind + " " + override.Name; {
	case stored.lackCRDs(s.Policy):
		return problem(stored.err.Error(), "install Karmada's CRDs, or set exclusions.overridePolicy: false")
	case stored.Missing:
		return problem("there is no "+own+", so Works with excluded keys depend on the guard", byGuard)
	case stored.Outdated:
		return problem(own+" is out of date", byGuard)
	case stored.NamespacesMissing:
		return problem(override.NamespacesMissingNote, "if the guard's rights are those of an earlier release, apply 'print rbac' again; "+byGuard)
	}
	return nil
}

func contestedKeys(s *Snapshot, stored storedOverrides) (found findings) {
	for _, key := range stored.Contested.Keys() {
		for _, other := range stored.Contested[key] {
			detail, remedy := rules.ExplainConflict(s.Policy, other, key)
			found = append(found, about(other, detail, remedy))
		}
	}
	return found
}

func notesOnOverridePolicies(s *Snapshot, stored storedOverrides) findings {
	if stored.lackCRDs(s.Policy) {
		return notes(stored.err.Error())
	}
	return notes(stored.Notes(s.Policy)...)
}
