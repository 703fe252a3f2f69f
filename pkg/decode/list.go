package decode

import (
	"io"

	"github.com/karmada-guard/karmada-guard/pkg/policy"
)

// List visits the items of a list as they arrive, so that a page of large
// objects is never held whole. It returns the token for the next page.
func List(input io.Reader, visit func(*policy.Object)) (next string, err error) {
	return list(input, func(r *reader) {
		var item policy.Object
		if r.object(&item, withWork); r.err == nil {
			visit(&item)
		}
	})
}

// ListJSON is List for a caller that decodes the items itself. Each is good only until visit returns.
func ListJSON(input io.Reader, visit func(item []byte) error) (next string, err error) {
	return list(input, func(r *reader) {
		if item := r.raw(); r.err == nil {
			r.err = visit(item)
		}
	})
}

func list(input io.Reader, readItem func(*reader)) (next string, err error) {
	r := new(reader)
	r.decoder.Reset(input, allowDuplicates)
	for name := range r.fields() {
		switch string(name) {
		case "metadata":
			r.field("continue", func() { next = r.text() })
		case "items":
			for range r.elements {
				readItem(r)
			}
		default:
			r.skip()
		}
	}
	return next, r.failure()
}
