// Package override has Karmada remove the exact excluded keys itself, through a
// ClusterOverridePolicy. Its Works then arrive clean, and do not depend on the guard.
package override

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"unicode"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/client-go/tools/cache"

	"github.com/karmada-guard/karmada-guard/pkg/policy"
)

func compareKeys(a, b policy.Key) int {
	return cmp.Or(cmp.Compare(b.Field, a.Field), cmp.Compare(a.Name, b.Name))
}

// WhyNone says why a config has no override policy, or returns "".
func WhyNone(p *policy.Policy) string {
	switch x := &p.Exclusions; {
	case p.Site != policy.ControlPlane:
		return "site is " + string(p.Site)
	case x.Action != policy.Strip:
		return "exclusions.action is " + string(x.Action)
	case !x.OverridePolicy:
		return "exclusions.overridePolicy is false"
	case len(exactKeys(p)) == 0:
		return "the config excludes no exact key"
	}
	return ""
}

// Keys returns what the policy removes if no other override policy is in its way, labels first.
func Keys(p *policy.Policy) []policy.Key {
	if WhyNone(p) != "" {
		return nil
	}
	return exactKeys(p)
}

func exactKeys(p *policy.Policy) []policy.Key {
	var keys []policy.Key
	for _, field := range policy.Fields {
		for _, pattern := range p.Exclusions.Exclude.For(field).List() {
			if _, excluded := p.Exclusions.Excludes(field, pattern.Text); excluded && !strings.Contains(pattern.Text, "*") {
				keys = append(keys, policy.Key{Field: field, Name: pattern.Text})
			}
		}
	}
	slices.SortFunc(keys, compareKeys)
	return slices.Compact(keys)
}

// Patterns returns the entries of the list that Karmada cannot remove.
func Patterns(p *policy.Policy) []policy.Pattern {
	x := &p.Exclusions.Exclude
	return slices.DeleteFunc(slices.Concat(x.Labels.List(), x.Annotations.List()), func(pattern policy.Pattern) bool {
		return !strings.Contains(pattern.Text, "*")
	})
}

// Mentions returns a function that finds which of the keys another override policy mentions.
// Ours runs first, so a selector on such a key would stop matching, and a patch of it would fail.
func Mentions(keys []policy.Key) func(*unstructured.Unstructured) []policy.Key {
	byName := map[string][]policy.Key{}
	for _, key := range keys {
		byName[key.Name] = append(byName[key.Name], key)
	}
	return func(object *unstructured.Unstructured) []policy.Key {
		if object.GetKind() == Kind && object.GetName() == Name {
			return nil
		}
		found := map[policy.Key]bool{}
		eachWord(object.Object["spec"], func(word string) {
			for _, key := range byName[word] {
				found[key] = true
			}
		})
		return slices.SortedFunc(maps.Keys(found), compareKeys)
	}
}

var pointerEscapes = strings.NewReplacer("~1", "/", "~0", "~")

// eachWord visits whatever could be a key, in JSON of any shape: an overrider's value is free-form.
func eachWord(value any, visit func(string)) {
	switch value := value.(type) {
	case map[string]any:
		for name, member := range value {
			eachWord(name, visit)
			eachWord(member, visit)
		}
	case []any:
		for _, element := range value {
			eachWord(element, visit)
		}
	case string:
		for word := range strings.FieldsFuncSeq(value, endsWord) {
			if visit(word); word[0] == '/' {
				for token := range strings.SplitSeq(word, "/") {
					visit(pointerEscapes.Replace(token))
				}
			}
		}
	}
}

func endsWord(r rune) bool {
	return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("-_./~", r)
}

// Contested holds the other policies that mention each key.
type Contested map[policy.Key][]policy.Object

// add takes the name as a cache has it.
func (c Contested) add(kind, name string, mentioned []policy.Key) {
	at, _ := cache.ParseObjectName(name) // A cache has made it.
	for _, key := range mentioned {
		c[key] = append(c[key], policy.Object{Kind: kind, Namespace: at.Namespace, Name: at.Name})
	}
}

// Without returns the keys that nothing contests.
func (c Contested) Without(keys []policy.Key) []policy.Key {
	return slices.DeleteFunc(slices.Clone(keys), func(key policy.Key) bool { return c[key] != nil })
}

// Policies names those that contest the key.
func (c Contested) Policies(key policy.Key) string {
	var names []string
	for _, other := range c[key] {
		names = append(names, other.Kind+" "+cache.NewObjectName(other.Namespace, other.Name).String())
	}
	slices.Sort(names)
	return policy.Enumerate(names)
}
