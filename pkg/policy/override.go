package policy

import (
	"strings"
)

// OverridePolicyName is that of the guard's own ClusterOverridePolicy, with which Karmada removes the exact excluded keys.
const OverridePolicyName = OwnName

// Override is what an override policy does with the labels and annotations of the objects that it selects.
type Override struct {
	// SelectsBy holds the labels in its selectors. Karmada ignores a selector that stands beside a name.
	SelectsBy []Key
	// Needs holds the keys that an overrider addresses by their path. It fails if one is missing.
	Needs []Key
	// Sets and Removes hold those that it puts on a copy, and takes off.
	Sets, Removes []Key
	// OnlyRemoves is true if it has no other overrider.
	OnlyRemoves bool
	// ByKindOnly is true unless a selector has a name or labels.
	ByKindOnly bool
}

// DependsOn returns the keys that an override policy misses if the guard's own has removed them.
func (o *Object) DependsOn() []Key {
	switch override := o.Override; {
	case override == nil:
		return nil
	// Karmada matches these only after it has applied every ClusterOverridePolicy.
	case o.Kind == "OverridePolicy":
		return sortedKeySet(override.SelectsBy, override.Needs)
	// The guard's own has no selector, so only a policy that is as broad can come before it. Ties go by name.
	case override.ByKindOnly && o.Name < OverridePolicyName:
		return nil
	default:
		return sortedKeySet(override.Needs)
	}
}

// UsesOverridePolicy is true if the config has Karmada remove the exact keys.
func (p *Policy) UsesOverridePolicy() bool {
	return p.OnControlPlane() && p.Exclusions.Action == Strip && p.Exclusions.OverridePolicy
}

// OverriddenKeys returns what the guard's override policy removes while no key is contested, labels first.
func (p *Policy) OverriddenKeys() []Key { return p.Overridden(p.Exclusions.ExactKeys()) }

// Overridden returns those of the keys that are among the OverriddenKeys.
func (p *Policy) Overridden(keys []Key) (overridden []Key) {
	for _, key := range keys {
		pattern, _ := p.Exclusions.Exclude.For(key.Field).Find(key.Name)
		_, excluded := p.Exclusions.Excludes(key.Field, key.Name)
		if excluded && !strings.Contains(pattern.Text, "*") && p.UsesOverridePolicy() {
			overridden = append(overridden, key)
		}
	}
	return overridden
}

// IsRedundant is true for someone's override policy that only removes keys which the guard's own removes too.
func (p *Policy) IsRedundant(o *Object) bool {
	isOwn := o.Kind == "ClusterOverridePolicy" && o.Name == OverridePolicyName
	override := o.Override
	return override != nil && !isOwn && override.OnlyRemoves && len(override.Removes) > 0 &&
		len(p.Overridden(override.Removes)) == len(override.Removes)
}
