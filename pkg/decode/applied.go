package decode

import (
	"bytes"
	"strings"

	"github.com/karmada-guard/karmada-guard/pkg/policy"
)

// applied reads, from managedFields, the keys of Accurate's last server-side apply.
func (r *reader) applied() (keys *policy.Declaration) {
	entries := r.raw()
	// Most objects have never met Accurate, and their entries are not worth a walk.
	if !bytes.Contains(entries, []byte(policy.AccurateManager)) {
		return nil
	}
	var others []policy.Declaration
	r.err = whole(entries, func(r *reader) {
		for range r.elements {
			var manager, operation string
			var owned policy.Declaration
			for name := range r.fields() {
				switch string(name) {
				case "manager":
					manager = r.text()
				case "operation":
					operation = r.text()
				case "fieldsV1":
					r.field("f:metadata", func() { owned = r.ownedKeys() })
				default:
					r.skip()
				}
			}
			if manager == policy.AccurateManager && operation == "Apply" {
				keys = &owned
			} else if manager != policy.AccurateManager {
				others = append(others, owned)
			}
		}
	})
	for i := 0; keys != nil && i < len(others); i++ {
		share(keys.Labels, others[i].Labels)
		share(keys.Annotations, others[i].Annotations)
	}
	return keys
}

func share(applied, other map[string]string) {
	for key := range other {
		if _, found := applied[key]; found {
			applied[key] = policy.SharedField
		}
	}
}

func (r *reader) ownedKeys() policy.Declaration {
	owned := policy.Declaration{Labels: map[string]string{}, Annotations: map[string]string{}}
	for name := range r.fields() {
		into := map[string]map[string]string{"f:labels": owned.Labels, "f:annotations": owned.Annotations}[string(name)]
		for field := range r.keys() {
			if key, isKey := strings.CutPrefix(field, "f:"); isKey && into != nil {
				into[key] = ""
			}
		}
	}
	return owned
}
