package decode

import (
	"io"

	"github.com/karmada-guard/karmada-guard/pkg/policy"
)

// List visits the items of a list as they arrive, so that a page of large
// objects is never held whole. It returns the token for the next page.
func List(input io.Reader, visit func(*policy.Object)) (next string, err error) {
	r := new(reader)
	r.decoder.Reset(input, allowDuplicates)
	for name := range r.fields() {
		switch string(name) {
		case "metadata":
			r.field("continue", func() { next = r.text() })
		case "items":
			for range r.elements {
				var item policy.Object
				if r.object(&item, withWork); r.err == nil {
					visit(&item)
				}
			}
		default:
			r.skip()
		}
	}
	return next, r.failure()
}
