// Package check says what the guard would do with manifests, without a cluster.
package check

import (
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/karmada-guard/karmada-guard/pkg/decode"
	"github.com/karmada-guard/karmada-guard/pkg/internal/override"
	"github.com/karmada-guard/karmada-guard/pkg/policy"
)

// Outcome is what would happen.
type Outcome string

// Refused is the one outcome that makes check fail.
const Refused Outcome = "refused"

const (
	labelled  Outcome = "labelled"
	stripped  Outcome = "stripped"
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
func Paths(p *policy.Policy, paths []string, stdin io.Reader, report func(Result)) error {
	var errs []error
	for _, path := range paths {
		found, err := files(path)
		errs = append(errs, err)
		for _, file := range found {
			if err := checkFile(p, file, stdin, report); err != nil {
				errs = append(errs, fmt.Errorf("%s: %w", file, err))
			}
		}
	}
	return errors.Join(errs...)
}

func checkFile(p *policy.Policy, file string, content io.Reader, report func(Result)) error {
	if file != stdinPath {
		f, err := os.Open(file)
		if err != nil {
			return errors.Unwrap(err)
		}
		defer f.Close()
		content = f
	}
	return documents(content, func(kind string, document []byte) error {
		object, results, err := checkDocument(p, kind, document)
		if err != nil {
			return err
		}
		if len(results) == 0 {
			results = []Result{{Outcome: unchanged}}
		}
		for _, result := range results {
			result.File, result.Kind, result.Namespace, result.Name = file, object.Kind, object.Namespace, object.Name
			report(result)
		}
		return nil
	})
}

func checkDocument(p *policy.Policy, kind string, document []byte) (*policy.Object, []Result, error) {
	if kind == "AdmissionReview" {
		review, err := decode.AdmissionReview(document)
		if err != nil {
			return nil, nil, err
		}
		return review.Subject(), admit(p, review.Request), nil
	}
	object, err := decode.Object(document)
	if err != nil {
		return nil, nil, err
	}
	resource, _ := meta.UnsafeGuessKindToResource(schema.GroupVersionKind{Group: object.Group, Kind: object.Kind})
	request := policy.Request{Operation: policy.Create, Resource: policy.Resource{Group: resource.Group, Name: resource.Resource}, Object: object}
	results := admit(p, request)
	for _, copied := range p.Copies(request.Resource, object) {
		for _, result := range admit(p, copied.Request) {
			result.Detail = "if " + copied.Propagator + " propagates it: " + result.Detail
			results = append(results, result)
		}
	}
	if !override.IsPolicy(object) {
		return object, results, nil
	}
	contested, err := contestedKeys(p, document)
	return object, append(results, contested...), err
}

// contestedKeys names the keys that an override policy would take out of the guard's own.
func contestedKeys(p *policy.Policy, document []byte) ([]Result, error) {
	var other unstructured.Unstructured
	if err := other.UnmarshalJSON(document); err != nil {
		return nil, err
	}
	var results []Result
	for _, key := range override.Mentions(override.Keys(p))(&other) {
		cause, _ := p.Exclusions.Excludes(key.Field, key.Name)
		results = append(results, Result{Outcome: noted, Field: key.Field, Key: key.Name, Cause: cause, Detail: override.ContestedNote(p, key)})
	}
	return results, nil
}

// admit takes a request through both phases, as the API server does.
func admit(p *policy.Policy, r policy.Request) []Result {
	live := &offline{}
	r.Live = live
	mutation := p.Mutate(r)
	var results []Result
	for _, edit := range mutation.Edits {
		if edit.Cause == "" {
			continue
		}
		result := Result{Outcome: labelled, Field: edit.Field, Key: edit.Key, Value: edit.Value, Cause: edit.Cause, Detail: edit.Describe(r.Object)}
		if edit.Remove {
			result.Outcome = stripped
		}
		results = append(results, result)
	}
	if len(mutation.Edits) > 0 {
		r.Object = r.Object.Edited(mutation.Edits)
	}

	verdict := p.Validate(r)
	for _, warning := range verdict.Warnings {
		results = append(results, Result{Outcome: warned, Cause: verdict.Cause, Detail: warning})
	}
	if verdict.Refusal != "" {
		results = append(results, Result{Outcome: Refused, Cause: verdict.Cause, Detail: verdict.Refusal})
	}
	// Discovery could only give a managed namespace another role.
	if role, _ := p.Role(r.Subject()); r.Resource == policy.NamespaceResource && role != "" {
		live.asked = slices.DeleteFunc(live.asked, func(question string) bool { return question == aboutDiscovery })
	}
	if len(live.asked) > 0 {
		results = append(results, Result{Outcome: depends, Detail: "depends on live state: " + strings.Join(live.asked, "; ")})
	}
	return results
}
