package decode

import (
	"maps"
	"slices"
)

// sameContents compares all of the manifests but their metadata, which the guard itself may have
// edited. It takes a second pass, which keeps copying out of the first.
func sameContents(review []byte) bool {
	contents := map[string][]map[string]string{}
	err := whole(review, func(r *reader) {
		r.field("request", func() {
			for name := range r.fields() {
				version := string(name)
				r.field("spec", func() {
					r.field("workload", func() { r.field("manifests", func() { contents[version] = r.contents() }) })
				})
			}
		})
	})
	return err == nil && slices.EqualFunc(contents["object"], contents["oldObject"], maps.Equal)
}

// contents returns each manifest's fields as canonical JSON.
func (r *reader) contents() (manifests []map[string]string) {
	for range r.elements {
		fields := map[string]string{}
		for name := range r.fields() {
			field := string(name)
			value := r.raw().Clone()
			_ = value.Canonicalize() // It fails only on repeated names, and then the text stays as it is.
			fields[field] = string(value)
		}
		delete(fields, "metadata")
		manifests = append(manifests, fields)
	}
	return manifests
}
