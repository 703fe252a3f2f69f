// Package override has Karmada remove the exact excluded keys itself, through a
// ClusterOverridePolicy. Its Works then arrive clean, and do not depend on the guard.
package override

import (
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/client-go/tools/cache"

	"github.com/karmada-guard/karmada-guard/pkg/decode"
	"github.com/karmada-guard/karmada-guard/pkg/match"
	"github.com/karmada-guard/karmada-guard/pkg/message"
	"github.com/karmada-guard/karmada-guard/pkg/policy"
)

// WhyNone says why a config has no override policy, or returns "".
func WhyNone(p *policy.Policy) string {
	switch x := &p.Exclusions; {
	case !p.OnControlPlane():
		return "site is " + string(p.Site)
	case x.Action != policy.Strip:
		return "exclusions.action is " + string(x.Action)
	case !x.OverridePolicy:
		return "exclusions.overridePolicy is false"
	case len(p.OverriddenKeys()) == 0:
		return "the config excludes no exact key"
	}
	return ""
}

// Patterns returns the entries of the list that Karmada cannot remove.
func Patterns(p *policy.Policy) []match.Pattern {
	x := &p.Exclusions.Exclude
	return slices.DeleteFunc(slices.Concat(x.Labels.List(), x.Annotations.List()), func(pattern match.Pattern) bool {
		return !strings.Contains(pattern.Text, "*")
	})
}

// Summarise reads a stored override policy as admission does, and keeps only what contesting a key depends on.
func Summarise(stored *unstructured.Unstructured) *policy.Object {
	summary := &policy.Object{Kind: stored.GetKind(), Namespace: stored.GetNamespace(), Name: stored.GetName()}
	text, _ := stored.MarshalJSON() // It was read from JSON.
	if decoded, err := decode.Object(text); err == nil {
		summary.Override = decoded.Override
	}
	return summary
}

// Contested holds, for each key, the other policies that would break if the guard's own removed it.
type Contested map[policy.Key][]*policy.Object

// Add notes the keys that one policy contests.
func (c Contested) Add(p *policy.Policy, other *policy.Object) {
	for _, key := range p.Overridden(other.DependsOn()) {
		c[key] = append(c[key], other)
	}
}

// Keys are sorted.
func (c Contested) Keys() []policy.Key { return slices.SortedFunc(maps.Keys(c), policy.CompareKeys) }

// Without returns the keys that nothing contests.
func (c Contested) Without(keys []policy.Key) []policy.Key {
	return slices.DeleteFunc(slices.Clone(keys), func(key policy.Key) bool { return c[key] != nil })
}

// Policies names those that contest the key.
func (c Contested) Policies(key policy.Key) string {
	var names []string
	for _, other := range c[key] {
		names = append(names, nameOf(other))
	}
	slices.Sort(names)
	return message.Enumerate(names)
}

func nameOf(other *policy.Object) string {
	return other.Kind + " " + cache.NewObjectName(other.Namespace, other.Name).String()
}
