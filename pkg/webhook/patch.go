package webhook

import (
	"encoding/json"
	"strconv"
	"strings"

	"github.com/karmada-guard/karmada-guard/pkg/policy"
)

var pointerEscaper = strings.NewReplacer("~", "~0", "/", "~1")

// jsonPatch appends edits as RFC 6902 operations. A patch that does not apply
// fails the request even under failurePolicy: Ignore.
func jsonPatch(out output, object *policy.Object, edits []policy.Edit, others []policy.PatchOperation) output {
	out = out.raw("[")
	for _, other := range others {
		text, _ := json.Marshal(other) // Its value is JSON already.
		out = append(out, text...).raw(",")
	}
	for _, field := range policy.Fields {
		// A manifest is only ever edited in maps that it has.
		if sets, _ := count(edits, field); sets > 0 && object.Keys(field) == nil {
			out = out.raw(`{"op":"add","value":{},"path":"/metadata/`).raw(string(field)).raw(`"},`)
		}
	}
	for _, edit := range edits {
		var manifest string
		if edit.Manifest != policy.Itself {
			manifest = "/spec/workload/manifests/" + strconv.Itoa(edit.Manifest)
		}
		if edit.Remove {
			out = out.raw(`{"op":"remove"`)
		} else {
			out = out.raw(`{"op":"add","value":`).text(edit.Value)
		}
		out = out.raw(`,"path":`).text(manifest + "/metadata/" + string(edit.Field) + "/" + pointerEscaper.Replace(edit.Key)).raw("},")
	}
	for _, field := range policy.Fields {
		// The API server reads a stored empty map as absent. If a custom resource were left with one,
		// a repeat of the write would count as a change, and its controller would never settle.
		if sets, removals := count(edits, field); sets == 0 && removals > 0 && removals == len(object.Keys(field)) {
			out = out.raw(`{"op":"remove","path":"/metadata/`).raw(string(field)).raw(`"},`)
		}
	}
	return out.closed(']')
}

// count is of the edits to one of the object's own maps.
func count(edits []policy.Edit, field policy.Field) (sets, removals int) {
	for _, edit := range edits {
		switch {
		case edit.Manifest != policy.Itself || edit.Field != field:
		case edit.Remove:
			removals++
		default:
			sets++
		}
	}
	return sets, removals
}
