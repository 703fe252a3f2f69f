package override

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/karmada-guard/karmada-guard/pkg/policy"
)

type foreignOverrider struct {
	Operator, Path string
	Value          json.RawMessage
}

type foreignOverriders struct{ Plaintext, LabelsOverrider, AnnotationsOverrider []foreignOverrider }

// Added returns the excluded keys that another policy puts on the copies.
func Added(p *policy.Policy, object *unstructured.Unstructured) []policy.Key {
	var spec struct {
		Overriders    foreignOverriders
		OverrideRules []struct{ Overriders foreignOverriders }
	}
	// It was read from JSON, and whatever has another shape adds no key.
	text, _ := json.Marshal(object.Object["spec"])
	_ = json.Unmarshal(text, &spec)
	all := []foreignOverriders{spec.Overriders}
	for _, rule := range spec.OverrideRules {
		all = append(all, rule.Overriders)
	}
	found := map[policy.Key]bool{}
	for _, o := range all {
		for field, ofField := range map[policy.Field][]foreignOverrider{policy.Labels: o.LabelsOverrider, policy.Annotations: o.AnnotationsOverrider} {
			for _, step := range slices.Concat(ofField, o.Plaintext) {
				for _, name := range step.sets(field) {
					if _, excluded := p.Exclusions.Excludes(field, name); excluded {
						found[policy.Key{Field: field, Name: name}] = true
					}
				}
			}
		}
	}
	return slices.SortedFunc(maps.Keys(found), compareKeys)
}

func (o foreignOverrider) sets(field policy.Field) []string {
	whole := "/metadata/" + string(field)
	token, one := strings.CutPrefix(o.Path, whole+"/")
	var keys map[string]json.RawMessage
	switch {
	case o.Operator == "remove":
	case one:
		return []string{pointerEscapes.Replace(token)}
	case o.Path == "" || o.Path == whole:
		_ = json.Unmarshal(o.Value, &keys)
	}
	return slices.Collect(maps.Keys(keys))
}

// AddedNote says what becomes of such a key.
func AddedNote(p *policy.Policy, key policy.Key) string {
	fate := map[policy.Action]string{
		policy.Strip: "the guard strips it, and it never reaches a member",
		policy.Deny:  "the guard refuses those Works",
		policy.Warn:  "under Strip it would never reach a member",
	}[p.Exclusions.Action]
	return fmt.Sprintf("sets the excluded %s, so %s; to deliver it, list it in exclusions.keep", key, fate)
}
