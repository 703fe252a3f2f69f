// Package report is what the leader tells status, on its Lease. That needs no further right, and
// still works when the rights that the report is about are gone.
package report

import (
	"github.com/go-json-experiment/json"

	"github.com/karmada-guard/karmada-guard/pkg/internal/finding"
)

// Annotation holds a Report in JSON.
const Annotation = "karmada-guard.io/report"

// NamespaceAnnotation is on the validating configuration, and says where the Lease is.
// Anyone could put a Lease of that name in a namespace of their own.
const NamespaceAnnotation = "karmada-guard.io/lease-namespace"

// Report is what only the running guard can know.
type Report struct {
	Version  string            `json:"version"`
	Config   string            `json:"config"`
	Problems []finding.Finding `json:"problems,omitempty"`
}

func (r Report) String() string {
	text, _ := json.Marshal(r) // Its strings come from the API server and the config, so they are valid.
	return string(text)
}

// Parse takes a missing or damaged annotation for an empty one.
func Parse(annotation string) (r Report) {
	if json.Unmarshal([]byte(annotation), &r) != nil {
		return Report{}
	}
	return r
}
