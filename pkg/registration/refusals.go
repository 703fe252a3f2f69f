package registration

import (
	"time"

	"github.com/go-json-experiment/json"
)

// Any replica may be the one that refuses, and only the leader writes the Lease. So each replica keeps one
// Event about the Lease, which status can find without going through all the Events of the cluster.
const (
	RefusalsReason     = "RepeatedRefusals"
	RefusalsAnnotation = "karmada-guard.io/refusals"
	// UnlistedAnnotation counts the objects for which RefusalsAnnotation has no room.
	UnlistedAnnotation = "karmada-guard.io/unlisted-refusals"
)

// RefusalMemory is how long a refusal counts.
const RefusalMemory = 10 * time.Minute

// Refusal is a write that has been refused again and again.
type Refusal struct {
	Kind      string `json:"kind"`
	Namespace string `json:"namespace,omitempty"`
	Name      string `json:"name"`
	// These three are of the last attempt.
	Operation string `json:"operation"`
	Rule      string `json:"rule"`
	User      string `json:"user"`

	Count int `json:"count"`
	// Last is by the API server's clock.
	Last time.Time `json:"last"`
}

// Expired is true once the refusal no longer counts.
func (r Refusal) Expired(now time.Time) bool { return now.Sub(r.Last) > RefusalMemory }

// FormatRefusals returns the value of RefusalsAnnotation.
func FormatRefusals(refusals []Refusal) string {
	text, _ := json.Marshal(refusals) // Its strings were read from valid JSON.
	return string(text)
}

// ParseRefusals reads a RefusalsAnnotation.
func ParseRefusals(annotation string) (refusals []Refusal, err error) {
	err = json.Unmarshal([]byte(annotation), &refusals)
	return refusals, err
}
