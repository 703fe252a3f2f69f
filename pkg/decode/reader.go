// Package decode reads, from JSON in any field order, only what the policy
// needs. Everything else is checked for syntax and skipped without a copy.
//
// It walks tokens, since decoding into structs cost twice as much on a small Work.
package decode

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"iter"
	"sync"

	"github.com/go-json-experiment/json/jsontext"
)

// Tracking names to find duplicates is costly, and the API server sends none.
var allowDuplicates = jsontext.AllowDuplicateNames(true)

// reader takes a value of the wrong type for an absent one: nothing validates a
// Work's manifests before admission, so any field can hold any JSON.
// After its first error, it reads nothing more.
type reader struct {
	decoder jsontext.Decoder
	input   bytes.Buffer
	err     error
}

var readers = sync.Pool{New: func() any { return new(reader) }}

// whole reads data, which must be one JSON value, with walk.
func whole(data []byte, walk func(*reader)) error {
	r := readers.Get().(*reader)
	defer readers.Put(r)
	// The decoder reads a bytes.Buffer in place.
	r.input, r.err = *bytes.NewBuffer(data), nil
	r.decoder.Reset(&r.input, allowDuplicates)
	walk(r)
	if _, err := r.decoder.ReadToken(); r.err == nil && !errors.Is(err, io.EOF) {
		r.err = &jsontext.SyntacticError{ByteOffset: r.decoder.InputOffset()}
	}
	return r.failure()
}

// failure holds no text from the input, which may be a Secret.
func (r *reader) failure() error {
	offset := r.decoder.InputOffset()
	if syntax, found := errors.AsType[*jsontext.SyntacticError](r.err); found {
		offset = syntax.ByteOffset
	} else if !errors.Is(r.err, io.EOF) {
		return r.err
	}
	return fmt.Errorf("JSON is invalid, truncated or nested too deeply at byte %d", offset)
}

// raw returns the next value, which is good until the next read.
func (r *reader) raw() (value jsontext.Value) {
	if r.err == nil {
		value, r.err = r.decoder.ReadValue()
	}
	return value
}

func (r *reader) skip() { r.raw() }

func (r *reader) unquoted() []byte {
	value := r.raw()
	switch {
	case len(value) == 0 || value[0] != '"':
		return nil
	case bytes.IndexByte(value, '\\') < 0:
		return value[1 : len(value)-1]
	}
	text, _ := jsontext.AppendUnquote(make([]byte, 0, len(value)), value) // The decoder has checked it.
	return text
}

func (r *reader) text() string { return string(r.unquoted()) }
func (r *reader) flag() bool   { return string(r.raw()) == "true" }

func (r *reader) at(kind jsontext.Kind) bool { return r.err == nil && r.decoder.PeekKind() == kind }

// members calls next for each member of an object or array, or skips any other value.
func (r *reader) members(opening, closing jsontext.Kind, next func() bool) {
	if !r.at(opening) {
		r.skip()
		return
	}
	for _, r.err = r.decoder.ReadToken(); r.err == nil && !r.at(closing); {
		if !next() {
			return
		}
	}
	if r.err == nil {
		_, r.err = r.decoder.ReadToken()
	}
}

// fields yields each name of an object. The caller must read or skip its value,
// and the name is good only until then.
func (r *reader) fields() iter.Seq[[]byte] {
	return func(yield func([]byte) bool) { r.members('{', '}', func() bool { return yield(r.unquoted()) }) }
}

// elements yields once for each element of an array, which the caller must read.
func (r *reader) elements(yield func() bool) { r.members('[', ']', yield) }

// field calls read for one field of an object, and skips the others.
func (r *reader) field(name string, read func()) {
	for found := range r.fields() {
		if string(found) == name {
			read()
		} else {
			r.skip()
		}
	}
}
