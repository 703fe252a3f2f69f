package webhook

import (
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"

	"github.com/karmada-guard/karmada-guard/pkg/policy"
)

type operation struct {
	Op   string `json:"op"`
	Path string `json:"path"`
	// Value is a string, or an empty object where a map must be made first.
	Value any `json:"value,omitzero"`
}

var pointerEscaper = strings.NewReplacer("~", "~0", "/", "~1")

// jsonPatch writes edits as RFC 6902 operations. A patch that does not apply
// fails the request even under failurePolicy: Ignore.
func jsonPatch(object *policy.Object, edits []policy.Edit) ([]byte, error) {
	operations := make([]operation, 0, len(edits)+1)
	created := map[string]bool{}
	for _, edit := range edits {
		parent := "/metadata/" + string(edit.Field)
		if edit.Manifest != policy.Itself {
			parent = "/spec/workload/manifests/" + strconv.Itoa(edit.Manifest) + parent
		}
		path := parent + "/" + pointerEscaper.Replace(edit.Key)
		if edit.Remove {
			operations = append(operations, operation{Op: "remove", Path: path})
			continue
		}
		if edit.Target(object).Keys(edit.Field) == nil && !created[parent] {
			created[parent] = true
			operations = append(operations, operation{Op: "add", Path: parent, Value: struct{}{}})
		}
		operations = append(operations, operation{Op: "add", Path: path, Value: edit.Value})
	}
	// The API server reads a stored empty map as absent. If a custom resource were left with one,
	// a repeat of the write would count as a change, and its controller would never settle.
	for _, field := range policy.Fields {
		if empties(object, edits, field) {
			operations = append(operations, operation{Op: "remove", Path: "/metadata/" + string(field)})
		}
	}
	return json.Marshal(operations)
}

func empties(object *policy.Object, edits []policy.Edit, field policy.Field) bool {
	removed := 0
	for _, edit := range edits {
		if edit.Manifest != policy.Itself || edit.Field != field {
			continue
		}
		if !edit.Remove {
			return false
		}
		removed++
	}
	return removed > 0 && removed == len(object.Keys(field))
}
