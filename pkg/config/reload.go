package config

import (
	"bytes"

	"github.com/karmada-guard/karmada-guard/pkg/policy"
)

// Reloader follows a config file. It reads by path each time, so an edit, a
// rename and a ConfigMap's symlink swap all look the same to it.
type Reloader struct {
	path string
	// seen is the content at the last poll, and parsed the content behind policy and err.
	seen, parsed []byte
	policy       *policy.Policy
	err          error
}

// NewReloader loads the file, which must be valid.
func NewReloader(path string) (*Reloader, error) {
	content, err := read(path)
	if err != nil {
		return nil, err
	}
	p, err := parse(path, content)
	if err != nil {
		return nil, err
	}
	return &Reloader{path: path, seen: content, parsed: content, policy: p}, nil
}

// Policy returns the last good policy.
func (r *Reloader) Policy() *policy.Policy { return r.policy }

// Poll reads the file again and returns what is wrong with it, if anything.
// New content counts once two polls in a row have seen it, since the first half
// of a file that is being written can be a valid config.
func (r *Reloader) Poll() error {
	content, err := read(r.path)
	if err != nil {
		return err
	}
	settled := bytes.Equal(content, r.seen)
	r.seen = content
	if !settled || bytes.Equal(content, r.parsed) {
		return r.err
	}
	r.parsed = content
	var p *policy.Policy
	if p, r.err = parse(r.path, content); r.err == nil && p.Hash != r.policy.Hash {
		r.policy = p
	}
	return r.err
}
