package decode

import (
	"bytes"
	"errors"
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/karmada-guard/karmada-guard/pkg/karmada"
	"github.com/karmada-guard/karmada-guard/pkg/policy"
)

// Review is an AdmissionReview's request.
type Review struct {
	UID    string
	DryRun bool
	policy.Request
}

// AdmissionReview reads a review, and refuses one that lacks what a decision rests on.
func AdmissionReview(data []byte) (Review, error) {
	review, err := readReview(data, func(*Review) depth { return withWork })
	if err == nil && review.Operation == policy.Update && slices.ContainsFunc(review.Object.Manifests, func(m policy.Object) bool { return m.IsSecret() }) {
		review.SameManifests = sameContents(data) && slices.EqualFunc(review.Object.Manifests, review.Old.Manifests,
			func(a, b policy.Object) bool { return a.Namespace == b.Namespace && a.Name == b.Name })
	}
	return review, err
}

// MutatingReview is AdmissionReview with no more of the old object than Policy.Mutate reads.
func MutatingReview(data []byte) (Review, error) {
	return readReview(data, func(soFar *Review) depth { return neededToMutate(soFar, data) })
}

// ownDomain begins the role label. A review that nowhere has it is about a namespace that never had that label.
var ownDomain = []byte("karmada-guard.io")

// neededToMutate is the old object's identity for a Work. So it is for a namespace, unless
// Accurate applies it, or it may just have lost its role label.
func neededToMutate(soFar *Review, data []byte) depth {
	switch {
	// The API server sends both before the old object, but JSON promises no order.
	case soFar.Resource.Name == "" || soFar.Object == nil, soFar.Object.Binding != nil:
		return withWork
	case soFar.Resource == karmada.Works:
		return identityOnly
	case soFar.Resource != karmada.Namespaces:
		return withKeys
	case soFar.Object.Applied != nil:
		return withKeys
	case !soFar.Object.Has(policy.Labels, policy.RoleLabel) && bytes.Contains(data, ownDomain):
		return withKeys
	}
	return identityOnly
}

// readReview asks ofOld how much of the old object to read, when it comes to that.
func readReview(data []byte, ofOld func(soFar *Review) depth) (Review, error) {
	var review Review
	var rightVersion, rightKind, hasRequest bool
	err := whole(data, func(r *reader) {
		for name := range r.fields() {
			switch string(name) {
			case "apiVersion":
				rightVersion = string(r.unquoted()) == "admission.k8s.io/v1"
			case "kind":
				rightKind = string(r.unquoted()) == "AdmissionReview"
			case "request":
				hasRequest = r.at('{')
				r.request(&review, ofOld)
			default:
				r.skip()
			}
		}
	})
	switch {
	case err != nil:
	case !rightVersion || !rightKind:
		err = errors.New("not an AdmissionReview of admission.k8s.io/v1")
	case !hasRequest:
		err = errors.New("request is missing")
	case review.UID == "":
		err = errors.New("request.uid is missing")
	case review.Resource.Name == "":
		err = errors.New("request.resource is missing")
	case review.Operation != policy.Create && review.Operation != policy.Update && review.Operation != policy.Delete:
		err = errors.New("request.operation is not CREATE, UPDATE or DELETE")
	case review.Operation != policy.Delete && review.Object == nil:
		err = errors.New("request.object is missing")
	case review.Operation != policy.Create && (review.Old == nil || review.Old.Name == ""):
		err = errors.New("request.oldObject is missing or has no name")
	default:
		return review, nil
	}
	return Review{}, err
}

var errEnvelope = errors.New("a field of the request has the wrong type")

// expect is for the request's own fields. To read one of the wrong type as absent could change the decision.
func (r *reader) expect(kind jsontext.Kind) *reader {
	if r.err == nil && !r.at(kind) && !r.at('n') {
		if r.skip(); r.err == nil {
			r.err = errEnvelope
		}
	}
	return r
}

func (r *reader) request(review *Review, ofOld func(*Review) depth) {
	for name := range r.fields() {
		switch string(name) {
		case "uid":
			review.UID = r.expect('"').text()
		case "operation":
			review.Operation = policy.Operation(r.expect('"').text())
		case "resource":
			r.expect('{').resource(&review.Resource)
		case "subResource":
			review.Subresource = r.expect('"').text()
		case "userInfo":
			r.expect('{').field("username", func() { review.User = r.expect('"').text() })
		case "name":
			review.Named = len(r.expect('"').unquoted()) > 0
		case "options":
			for option := range r.expect('{').fields() {
				review.SetsPropagation = review.SetsPropagation || string(option) == "propagationPolicy"
				review.SetsPreconditions = review.SetsPreconditions || string(option) == "preconditions"
				r.skip()
			}
		case "dryRun":
			review.DryRun = r.flag()
		case "object":
			review.Object = r.expect('{').optionalObject(withWork)
		case "oldObject":
			review.Old = r.expect('{').optionalObject(ofOld(review))
		default:
			r.skip()
		}
	}
}

func (r *reader) resource(resource *karmada.Resource) {
	for name := range r.fields() {
		switch string(name) {
		case "group":
			resource.Group = r.expect('"').text()
		case "resource":
			resource.Name = r.expect('"').text()
		default:
			r.skip()
		}
	}
}

func (r *reader) optionalObject(d depth) (object *policy.Object) {
	if r.at('{') {
		object = new(policy.Object)
	}
	r.object(object, d)
	return object
}
