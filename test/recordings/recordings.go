// Package recordings holds AdmissionReviews recorded from the real controllers.
// README.md beside it says how they were made.
package recordings

import (
	"embed"
	"encoding/json"
	"fmt"

	admissionv1 "k8s.io/api/admission/v1"
)

// Files has a folder for each controller.
//
//go:embed karmada accurate hnc deletions replicator
var Files embed.FS

// Request returns a recorded request, named by its path without ".json".
func Request(name string) (*admissionv1.AdmissionRequest, error) {
	content, err := Files.ReadFile(name + ".json")
	if err != nil {
		return nil, err
	}
	var review admissionv1.AdmissionReview
	if err := json.Unmarshal(content, &review); err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return review.Request, nil
}
