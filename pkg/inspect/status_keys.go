package inspect

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/karmada-guard/karmada-guard/pkg/override"
	"github.com/karmada-guard/karmada-guard/pkg/policy"
)

// Key is one entry of the exclusion list.
type Key struct {
	Field policy.Field `json:"field"`
	Key   string       `json:"key"`
	// Cause is the config entry that lists it.
	Cause string `json:"cause"`
	// DependsOnGuard is true if a copy that has the key needs the guard to be up. Reason says why, or why not.
	DependsOnGuard bool   `json:"dependsOnGuard"`
	Reason         string `json:"reason"`
}

func whyNoOverridePolicy(p *policy.Policy, stored storedOverrides) string {
	var why string
	switch {
	case stored.Missing || errors.Is(stored.err, override.ErrNoCRDs):
		why = "there is no override policy"
	case stored.err != nil:
		why = "the override policy could not be read"
	case stored.Outdated:
		why = "the override policy is out of date"
	}
	return cmp.Or(override.WhyNone(p), why)
}

func excludedKeys(s *Snapshot) (all []Key) {
	p, stored := s.Policy, overridePolicies.data(s)
	whyNone := whyNoOverridePolicy(p, stored)
	copiers := len(p.Copiers) > 0
	if !p.OnControlPlane() && !copiers {
		return nil
	}
	for _, field := range policy.Fields {
		for _, pattern := range p.Exclusions.Exclude.For(field).List() {
			wild := strings.Contains(pattern.Text, "*")
			if _, excluded := p.Exclusions.Excludes(field, pattern.Text); !excluded && !wild {
				continue
			}
			key, exact := Key{Field: field, Key: pattern.Text, Cause: pattern.Source, DependsOnGuard: true}, policy.Key{Field: field, Name: pattern.Text}
			switch {
			case p.Exclusions.Action == policy.Warn:
				key.DependsOnGuard, key.Reason = false, "not removed: exclusions.action is Warn"
			case whyNone != "":
				key.Reason = whyNone
			case wild:
				key.Reason = "a pattern"
			case !slices.Contains(stored.Wanted, exact):
				key.Reason = "contested by " + stored.Contested.Policies(exact)
			case copiers:
				key.Reason = "Karmada removes it, but the copiers do not"
			default:
				key.DependsOnGuard, key.Reason = false, "Karmada removes it"
			}
			all = append(all, key)
		}
	}
	return all
}
