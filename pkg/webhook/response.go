package webhook

import (
	"maps"
	"net/http"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	admissionv1 "k8s.io/api/admission/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/karmada-guard/karmada-guard/pkg/decode"
	"github.com/karmada-guard/karmada-guard/pkg/policy"
)

const (
	// kubectl and controllers print a warning without saying which webhook sent it.
	warningPrefix = "karmada-guard: "
	// maxAuditBytes keeps one odd Work from flooding the audit log.
	maxAuditBytes = 2048
)

type answer struct {
	APIVersion string                        `json:"apiVersion"`
	Kind       string                        `json:"kind"`
	Response   admissionv1.AdmissionResponse `json:"response"`
}

func respond(review decode.Review, decision policy.Decision) ([]byte, error) {
	response := admissionv1.AdmissionResponse{
		UID:              types.UID(review.UID),
		Allowed:          decision.Refusal == "",
		AuditAnnotations: auditAnnotations(decision),
	}
	for _, warning := range decision.Warnings {
		response.Warnings = append(response.Warnings, warningPrefix+warning)
	}
	if !response.Allowed {
		response.Result = &metav1.Status{Code: http.StatusForbidden, Reason: metav1.StatusReasonForbidden, Message: decision.Refusal}
	}
	if len(decision.Edits) > 0 {
		var err error
		if response.Patch, err = jsonPatch(review.Object, decision.Edits); err != nil {
			return nil, err
		}
		response.PatchType = new(admissionv1.PatchTypeJSONPatch)
	}
	return json.Marshal(answer{APIVersion: "admission.k8s.io/v1", Kind: "AdmissionReview", Response: response}, json.Deterministic(true))
}

// auditAnnotations names changed keys in the values, since an audit key may not hold a slash.
func auditAnnotations(decision policy.Decision) map[string]string {
	changed := map[string]map[string]bool{}
	for _, edit := range decision.Edits {
		if edit.Cause == "" {
			continue
		}
		name := "set-" + string(edit.Field)
		if edit.Remove {
			name = "removed-" + string(edit.Field)
		}
		if changed[name] == nil {
			changed[name] = map[string]bool{}
		}
		changed[name][edit.Key] = true
	}
	annotations := map[string]string{}
	for name, keys := range changed {
		annotations[name] = clip(strings.Join(slices.Sorted(maps.Keys(keys)), ","))
	}
	if len(decision.Edits) == 0 && len(decision.Warnings) > 0 {
		annotations["warned"] = clip(strings.Join(decision.Warnings, "; "))
	}
	return annotations
}

func clip(value string) string {
	if len(value) <= maxAuditBytes {
		return value
	}
	return strings.ToValidUTF8(value[:maxAuditBytes], "") + "..."
}
