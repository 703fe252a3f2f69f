package decode

import (
	"bytes"
	"errors"
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/karmada-guard/karmada-guard/pkg/policy"
)

// Review is an AdmissionReview's request.
type Review struct {
	UID    string
	DryRun bool
	policy.Request
}

type review struct {
	APIVersion string `json:"apiVersion"`
	Kind       string `json:"kind"`
	Request    *struct {
		UID       string           `json:"uid"`
		Operation policy.Operation `json:"operation"`
		Resource  struct {
			Group string `json:"group"`
			Name  string `json:"resource"`
		} `json:"resource"`
		UserInfo struct {
			Username string `json:"username"`
		} `json:"userInfo"`
		DryRun      bool    `json:"dryRun"`
		SubResource string  `json:"subResource"`
		Object      *object `json:"object"`
		OldObject   *object `json:"oldObject"`
	} `json:"request"`
}

// AdmissionReview reads a review, and refuses one that lacks what a decision rests on.
func AdmissionReview(data []byte) (Review, error) {
	var r review
	if err := unmarshal(data, &r); err != nil {
		return Review{}, err
	}
	if err := r.validate(); err != nil {
		return Review{}, err
	}
	result := Review{
		UID:    r.Request.UID,
		DryRun: r.Request.DryRun,
		Request: policy.Request{
			Operation:   r.Request.Operation,
			Resource:    policy.Resource(r.Request.Resource),
			User:        r.Request.UserInfo.Username,
			Subresource: r.Request.SubResource,
			Object:      r.Request.Object.forPolicy(),
			Old:         r.Request.OldObject.forPolicy(),
		},
	}
	if result.Operation == policy.Update && slices.ContainsFunc(result.Object.Manifests, func(m policy.Object) bool { return m.IsSystemSecret() }) {
		result.SameManifests = sameManifests(data)
	}
	return result, nil
}

// sameManifests takes a second pass, which keeps copying out of the first.
func sameManifests(review []byte) bool {
	type work struct {
		Spec struct {
			Workload struct {
				Manifests jsontext.Value `json:"manifests"`
			} `json:"workload"`
		} `json:"spec"`
	}
	var r struct {
		Request struct {
			Object    work `json:"object"`
			OldObject work `json:"oldObject"`
		} `json:"request"`
	}
	next, old := &r.Request.Object.Spec.Workload.Manifests, &r.Request.OldObject.Spec.Workload.Manifests
	return unmarshal(review, &r) == nil && next.Canonicalize() == nil && old.Canonicalize() == nil && bytes.Equal(*next, *old)
}

func (r *review) validate() error {
	request := r.Request
	switch {
	case r.APIVersion != "admission.k8s.io/v1" || r.Kind != "AdmissionReview":
		return errors.New("not an AdmissionReview of admission.k8s.io/v1")
	case request == nil:
		return errors.New("request is missing")
	case request.UID == "":
		return errors.New("request.uid is missing")
	case request.Resource.Name == "":
		return errors.New("request.resource is missing")
	case request.Operation != policy.Create && request.Operation != policy.Update && request.Operation != policy.Delete:
		return errors.New("request.operation is not CREATE, UPDATE or DELETE")
	case request.Operation != policy.Delete && request.Object == nil:
		return errors.New("request.object is missing")
	case request.Operation != policy.Create && (request.OldObject == nil || request.OldObject.Metadata.value.Name == ""):
		return errors.New("request.oldObject is missing or has no name")
	}
	return nil
}
