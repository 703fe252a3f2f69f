package health

import (
	"context"
	"errors"

	"github.com/karmada-guard/karmada-guard/pkg/internal/override"
	"github.com/karmada-guard/karmada-guard/pkg/rules"
)

var overridePolicies = &source{what: "the override policies", applies: onControlPlane, read: readOverridePolicies}

func readOverridePolicies(ctx context.Context, s *Snapshot) error {
	s.Overrides, s.OverridesErr = override.Inspect(ctx, s.client.Dynamic, s.Policy)
	// A config that has no override policy needs neither the CRDs nor the right to list them.
	if override.WhyNone(s.Policy) != "" || errors.Is(s.OverridesErr, override.ErrNoCRDs) {
		return nil
	}
	return s.OverridesErr
}

func (s *Snapshot) lacksOverrideCRDs() bool {
	return errors.Is(s.OverridesErr, override.ErrNoCRDs) && override.WhyNone(s.Policy) == ""
}

func wrongOverridePolicy(s *Snapshot) findings {
	const byGuard = "a change takes a few seconds; if this lasts, the guard's log says what it lacks; " +
		"with --register=false, run: karmada-guard print override-policy --config FILE | kubectl apply -f -"
	switch own := override.Kind + " " + override.Name; {
	case s.lacksOverrideCRDs():
		return problem(s.OverridesErr.Error(), "install Karmada's CRDs, or set exclusions.overridePolicy: false")
	case s.Overrides.Missing:
		return problem("there is no "+own+", so Works with excluded keys depend on the guard", byGuard)
	case s.Overrides.Outdated:
		return problem(own+" is out of date", byGuard)
	case s.Overrides.NamespacesMissing:
		return problem(override.NamespacesMissingNote, "if the guard's rights are those of an earlier release, apply 'print rbac' again; "+byGuard)
	}
	return nil
}

func contestedKeys(s *Snapshot) (found findings) {
	for _, key := range s.Overrides.Contested.Keys() {
		for _, other := range s.Overrides.Contested[key] {
			detail, remedy := rules.ExplainConflict(s.Policy, other, key)
			found = append(found, about(other, detail, remedy))
		}
	}
	return found
}

func notesOnExclusions(s *Snapshot) findings { return notes(override.Notes(s.Policy)...) }

func notesOnOverridePolicies(s *Snapshot) findings {
	if s.lacksOverrideCRDs() {
		return notes(s.OverridesErr.Error())
	}
	return notes(s.Overrides.Notes(s.Policy)...)
}
