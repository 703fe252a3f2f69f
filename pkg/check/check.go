// Package check says what the guard would do with manifests, without a cluster.
package check

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/karmada-guard/karmada-guard/pkg/policy"
)

// Outcome is what would happen.
type Outcome string

// Refused is the one outcome that makes check fail.
const Refused Outcome = "refused"

const (
	labelled  Outcome = "labelled"
	stripped  Outcome = "stripped"
	kept      Outcome = "kept"
	warned    Outcome = "warned"
	depends   Outcome = "depends"
	noted     Outcome = "noted"
	unchanged Outcome = "unchanged"
)

// Result is one thing that would happen to an object. Its JSON form is the output of check.
type Result struct {
	File      string  `json:"file"`
	Kind      string  `json:"kind"`
	Namespace string  `json:"namespace,omitempty"`
	Name      string  `json:"name"`
	Outcome   Outcome `json:"outcome"`
	// Field, Key and Value are set for an edit.
	Field policy.Field `json:"field,omitempty"`
	Key   string       `json:"key,omitempty"`
	Value string       `json:"value,omitempty"`
	// Cause is the config entry behind the outcome.
	Cause  string `json:"cause,omitempty"`
	Detail string `json:"detail,omitempty"`
}

// Paths checks files and folders. A bad one does not stop the others from being checked.
// A Result without a Kind is a note on something that was not judged.
func Paths(p *policy.Policy, paths []string, excluded Patterns, stdin io.Reader, report func(Result)) error {
	c := &checker{policy: p, report: report, excluded: excluded, readable: readableFolders(paths)}
	for _, path := range paths {
		before := c.objects
		switch info, err := os.Stat(path); {
		case path == stdinPath:
			if c.read(path, stdin, named) && c.objects == before {
				c.fail(path, errors.New("holds no Kubernetes object; did the command before the pipe fail?"))
			}
		case excluded.match(path):
		case err != nil:
			c.fail(path, errors.Unwrap(err))
		case info.IsDir():
			c.folder(path)
		default:
			if isKustomization(path) {
				c.note(path, "was read as a plain file; to build it, name its folder")
			}
			c.file(path, named)
		}
	}
	if len(paths) > 0 && c.objects == 0 && len(c.errs) == 0 {
		return errors.New("found no Kubernetes object to check")
	}
	return errors.Join(c.errs...)
}

// stdinPath is the path that stands for standard input.
const stdinPath = "-"

type checker struct {
	policy   *policy.Policy
	report   func(Result)
	excluded Patterns
	objects  int
	errs     []error
	// readable holds the folders in which a kustomization may read files.
	readable []string
}

func (c *checker) fail(path string, err error) {
	c.errs = append(c.errs, fmt.Errorf("%s: %w", path, err))
}
func (c *checker) note(path, text string) { c.report(Result{File: path, Outcome: noted, Detail: text}) }

// origin says how check came by a file. One that it has only found in a folder need not be a manifest.
type origin bool

const named, inFolder origin = false, true

func (c *checker) file(path string, from origin) {
	f, err := os.Open(path)
	if err != nil {
		c.fail(path, errors.Unwrap(err))
		return
	}
	defer f.Close()
	c.read(path, f, from)
}

// maxFaults is how many of a file's errors, and of its notes, are shown one by one.
const maxFaults = 10

// read judges each object of one input, and reports whether it could read them all.
func (c *checker) read(path string, input io.Reader, from origin) bool {
	content, err := readText(input)
	if err != nil {
		c.fail(path, err)
		return false
	}
	// A repository holds much that is not strict YAML or JSON, such as a tsconfig.json with comments.
	isOtherData := from == inFolder && !bytes.Contains(content, []byte("apiVersion"))
	var strays, faults int
	for d := range documents(content) {
		if d.err == nil {
			d.err = c.object(path, d)
		}
		if d.err != nil && isOtherData && !errors.Is(d.err, errHalfTyped) {
			d.err = errNoObject
		}
		if errors.Is(d.err, errNoObject) {
			if strays++; strays <= maxFaults {
				c.note(path, fmt.Sprintf("%s: %v", d.place, d.err))
			}
		} else if d.err != nil {
			if faults++; faults <= maxFaults {
				c.fail(path, fmt.Errorf("%s: %w", d.place, d.err))
			}
		}
	}
	if strays > maxFaults {
		c.note(path, fmt.Sprintf("%d more are not Kubernetes objects", strays-maxFaults))
	}
	if faults > maxFaults {
		c.fail(path, fmt.Errorf("%d more could not be read", faults-maxFaults))
	}
	return faults == 0
}

func (c *checker) object(path string, d document) error {
	object, results, err := judge(c.policy, d.kind, d.json)
	if err != nil {
		return err
	}
	// The first look at a document takes "Kind" for "kind", and an API server does not.
	if d.kind != "AdmissionReview" && (object.APIVersion == "" || object.Kind == "") {
		return errHalfTyped
	}
	if c.objects++; len(results) == 0 {
		results = []Result{{Outcome: unchanged}}
	}
	for _, result := range results {
		result.File, result.Kind, result.Namespace, result.Name = path, cmp.Or(object.Kind, d.kind), object.Namespace, object.Name
		c.report(result)
	}
	return nil
}
