// Package decode reads, from JSON in any field order, only what the policy
// needs. Everything else is checked for syntax and skipped without a copy.
package decode

import (
	"errors"
	"fmt"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/karmada-guard/karmada-guard/pkg/policy"
)

type metadata struct {
	Name              text      `json:"name"`
	GenerateName      text      `json:"generateName"`
	Namespace         text      `json:"namespace"`
	UID               text      `json:"uid"`
	ResourceVersion   text      `json:"resourceVersion"`
	DeletionTimestamp text      `json:"deletionTimestamp"`
	ManagedFields     applied   `json:"managedFields"`
	Labels            stringMap `json:"labels"`
	Annotations       stringMap `json:"annotations"`
}

type manifest struct {
	APIVersion text               `json:"apiVersion"`
	Kind       text               `json:"kind"`
	Metadata   ifObject[metadata] `json:"metadata"`
}

// object serves for every kind, since the kind may come last in a review.
type object struct {
	manifest
	Spec ifObject[struct {
		SuspendDispatching flag `json:"suspendDispatching"`
		Preserve           flag `json:"preserveResourcesOnDeletion"`
		Workload           ifObject[struct {
			Manifests ifArray[ifObject[manifest]] `json:"manifests"`
		}] `json:"workload"`
	}] `json:"spec"`
	Status ifObject[struct {
		Conditions ifArray[ifObject[struct {
			Type    text `json:"type"`
			Status  text `json:"status"`
			Message text `json:"message"`
		}]] `json:"conditions"`
	}] `json:"status"`
}

func (m *manifest) forPolicy() policy.Object {
	group, _, grouped := strings.Cut(string(m.APIVersion), "/")
	if !grouped {
		group = ""
	}
	meta := &m.Metadata.value
	return policy.Object{
		APIVersion:      string(m.APIVersion),
		UID:             string(meta.UID),
		ResourceVersion: string(meta.ResourceVersion),
		Group:           group,
		Kind:            string(m.Kind),
		Namespace:       string(meta.Namespace),
		Name:            string(meta.Name),
		GenerateName:    string(meta.GenerateName),
		Labels:          meta.Labels,
		Annotations:     meta.Annotations,
		Applied:         meta.ManagedFields.keys,
		Terminating:     meta.DeletionTimestamp != "",
	}
}

func (o *object) forPolicy() *policy.Object {
	if o == nil {
		return nil
	}
	result := o.manifest.forPolicy()
	result.Suspended, result.Preserved = bool(o.Spec.value.SuspendDispatching), bool(o.Spec.value.Preserve)
	for _, condition := range o.Status.value.Conditions {
		// Karmada has no reason code for this.
		if c := condition.value; c.Type == "Applied" && c.Status == "False" && strings.Contains(string(c.Message), "Karmada will not manage this resource") {
			result.Conflicted = true
		}
	}
	manifests := o.Spec.value.Workload.value.Manifests
	result.Manifests = make([]policy.Object, len(manifests))
	for i := range manifests {
		result.Manifests[i] = manifests[i].value.forPolicy()
	}
	return &result
}

// Object reads one API object.
func Object(data []byte) (*policy.Object, error) {
	var o object
	if err := unmarshal(data, &o); err != nil {
		return nil, err
	}
	return o.forPolicy(), nil
}

// Tracking names to find duplicates is costly, and the API server sends none.
var allowDuplicates = jsontext.AllowDuplicateNames(true)

func unmarshal[T any](data []byte, into *T) error {
	return withoutInput(json.Unmarshal(data, into, allowDuplicates))
}

// withoutInput rewords an error that could quote the input, which may be a Secret.
func withoutInput(err error) error {
	if err == nil {
		return nil
	}
	if syntax, found := errors.AsType[*jsontext.SyntacticError](err); found {
		return fmt.Errorf("JSON is invalid, truncated or nested too deeply at byte %d", syntax.ByteOffset)
	}
	if semantic, found := errors.AsType[*json.SemanticError](err); found {
		return fmt.Errorf("JSON has a value of the wrong type at byte %d", semantic.ByteOffset)
	}
	return fmt.Errorf("read JSON: %w", err)
}
