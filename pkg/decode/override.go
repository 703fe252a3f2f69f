package decode

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/karmada-guard/karmada-guard/pkg/policy"
)

type overrideSpec struct {
	ResourceSelectors []struct {
		Name          string `json:"name"`
		LabelSelector *struct {
			MatchLabels      map[string]string `json:"matchLabels"`
			MatchExpressions []struct {
				Key string `json:"key"`
			} `json:"matchExpressions"`
		} `json:"labelSelector"`
	} `json:"resourceSelectors"`
	Rules []overrideRule `json:"overrideRules"`
	// Karmada uses these deprecated overriders only where there are no rules.
	overrideRule
}

type overrideRule struct {
	// Overriders is in the order in which Karmada applies them.
	Overriders struct {
		Images []struct {
			Predicate struct {
				Path string `json:"path"`
			} `json:"predicate"`
		} `json:"imageOverrider"`
		Commands    []struct{}     `json:"commandOverrider"`
		Args        []struct{}     `json:"argsOverrider"`
		Labels      []keyOverrider `json:"labelsOverrider"`
		Annotations []keyOverrider `json:"annotationsOverrider"`
		Fields      []struct {
			Path string `json:"fieldPath"`
		} `json:"fieldOverrider"`
		Plaintext []plaintextOverrider `json:"plaintext"`
	} `json:"overriders"`
}

type keyOverrider struct {
	Operator string            `json:"operator"`
	Value    map[string]string `json:"value"`
}

type plaintextOverrider struct {
	Operator string          `json:"operator"`
	Path     string          `json:"path"`
	Value    json.RawMessage `json:"value"`
}

func readOverridePolicy(o *policy.Object, text []byte) {
	var spec overrideSpec
	_ = json.Unmarshal(text, &spec)
	o.Override = &policy.Override{OnlyRemoves: true, ByKindOnly: true}
	for _, selector := range spec.ResourceSelectors {
		labels := selector.LabelSelector
		if selector.Name != "" || labels != nil {
			o.Override.ByKindOnly = false
		}
		if selector.Name != "" || labels == nil {
			continue
		}
		o.Override.SelectsBy = append(o.Override.SelectsBy, keysIn(policy.Labels, labels.MatchLabels)...)
		for _, term := range labels.MatchExpressions {
			o.Override.SelectsBy = append(o.Override.SelectsBy, policy.Key{Field: policy.Labels, Name: term.Key})
		}
	}
	if len(spec.Rules) == 0 {
		spec.Rules = []overrideRule{spec.overrideRule}
	}
	for _, rule := range spec.Rules {
		(&ruleReader{Override: o.Override, added: map[policy.Key]bool{}}).read(rule)
	}
}

// ruleReader adds one rule to an Override.
type ruleReader struct {
	*policy.Override
	// added holds the keys that this rule has put there itself, and so cannot miss.
	added map[policy.Key]bool
}

func (r *ruleReader) read(rule overrideRule) {
	all := &rule.Overriders
	if len(all.Images)+len(all.Commands)+len(all.Args)+len(all.Fields) > 0 {
		r.OnlyRemoves = false
	}
	for _, image := range all.Images {
		r.need(keyAt(image.Predicate.Path))
	}
	// These two pass over a key that is missing.
	for _, step := range all.Labels {
		r.apply(step.Operator, keysIn(policy.Labels, step.Value))
	}
	for _, step := range all.Annotations {
		r.apply(step.Operator, keysIn(policy.Annotations, step.Value))
	}
	for _, field := range all.Fields {
		r.need(keyAt(field.Path))
	}
	for _, step := range all.Plaintext {
		r.readPlaintext(step)
	}
}

func (r *ruleReader) readPlaintext(step plaintextOverrider) {
	key := keyAt(step.Path)
	if key != nil {
		if step.Operator != "add" {
			r.need(key)
		}
		r.apply(step.Operator, key)
		return
	}
	r.OnlyRemoves = false
	for _, field := range policy.Fields {
		var values map[string]string
		if step.Path == "/metadata/"+string(field) && step.Operator != "remove" && json.Unmarshal(step.Value, &values) == nil {
			r.apply("add", keysIn(field, values))
		}
	}
}

func (r *ruleReader) need(keys []policy.Key) {
	for _, key := range keys {
		if !r.added[key] {
			r.Needs = append(r.Needs, key)
		}
	}
}

func (r *ruleReader) apply(operator string, keys []policy.Key) {
	if operator == "remove" {
		r.Removes = append(r.Removes, keys...)
	} else {
		r.Sets, r.OnlyRemoves = append(r.Sets, keys...), false
	}
	for _, key := range keys {
		r.added[key] = operator == "add" || operator == "replace" && r.added[key]
	}
}

func keysIn(field policy.Field, values map[string]string) (keys []policy.Key) {
	for _, name := range slices.Sorted(maps.Keys(values)) {
		keys = append(keys, policy.Key{Field: field, Name: name})
	}
	return keys
}

var pointerEscapes = strings.NewReplacer("~1", "/", "~0", "~")

// keyAt returns the one label or annotation of the object itself that a JSON Pointer addresses, or none.
func keyAt(pointer string) []policy.Key {
	for _, field := range policy.Fields {
		if token, found := strings.CutPrefix(pointer, "/metadata/"+string(field)+"/"); found && !strings.Contains(token, "/") {
			return []policy.Key{{Field: field, Name: pointerEscapes.Replace(token)}}
		}
	}
	return nil
}
