package policy

import (
	"cmp"
	"slices"
	"strings"
)

// OverridePolicyName is that of the guard's own ClusterOverridePolicy, with which Karmada removes the exact excluded keys.
const OverridePolicyName = "karmada-guard"

// Karmada's two kinds of override policy.
var (
	OverridePolicyResource        = Resource{Group: "policy.karmada.io", Name: "overridepolicies"}
	ClusterOverridePolicyResource = Resource{Group: "policy.karmada.io", Name: "clusteroverridepolicies"}
)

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

// CompareKeys puts labels first.
func CompareKeys(a, b Key) int {
	return cmp.Or(cmp.Compare(b.Field, a.Field), cmp.Compare(a.Name, b.Name))
}

func sortedKeySet(keys ...[]Key) []Key {
	return slices.Compact(slices.SortedFunc(slices.Values(slices.Concat(keys...)), CompareKeys))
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

func usesOverridePolicy(p *Policy) bool {
	return onControlPlane(p) && p.Exclusions.Action == Strip && p.Exclusions.OverridePolicy
}

// OverriddenKeys returns what the guard's override policy removes while no key is contested, labels first.
func (p *Policy) OverriddenKeys() []Key {
	var keys []Key
	for _, field := range Fields {
		for _, pattern := range p.Exclusions.Exclude.For(field).List() {
			keys = append(keys, Key{field, pattern.Text})
		}
	}
	return p.Overridden(sortedKeySet(keys))
}

// Overridden returns those of the keys that are among the OverriddenKeys.
func (p *Policy) Overridden(keys []Key) (overridden []Key) {
	for _, key := range keys {
		pattern, _ := p.Exclusions.Exclude.For(key.Field).find(key.Name)
		_, excluded := p.Exclusions.Excludes(key.Field, key.Name)
		if excluded && !strings.Contains(pattern.Text, "*") && usesOverridePolicy(p) {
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

// WhileDown says what becomes of a key that only the guard removes.
func (x *Exclusions) WhileDown() string {
	if x.FailOpen {
		return "while the guard is down, such a key reaches the members"
	}
	return "while the guard is down, an object with such a key is not delivered, and one that is moved runs on neither member"
}
