package rules

import (
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/karmada-guard/karmada-guard/pkg/karmada"
	"github.com/karmada-guard/karmada-guard/pkg/match"
	"github.com/karmada-guard/karmada-guard/pkg/policy"
)

// OwnObjects refuses a Work that would deliver the guard's webhook configurations or its admission policy.
// No propagation policy selects an object with the OwnLabels, so this is for the bindings that exist, and for handwritten Works.
const OwnObjects policy.Rule = "own-objects"

// OwnObjectsHarm says what such a copy does.
const OwnObjectsHarm = "on a member it would refuse writes that it cannot judge, or replace that of the member's own guard"

var ownKinds = []schema.GroupKind{
	{Group: karmada.AdmissionPolicies.Group, Kind: "MutatingWebhookConfiguration"},
	{Group: karmada.AdmissionPolicies.Group, Kind: "ValidatingWebhookConfiguration"},
	{Group: karmada.AdmissionPolicies.Group, Kind: "ValidatingAdmissionPolicy"},
	{Group: karmada.AdmissionPolicies.Group, Kind: "ValidatingAdmissionPolicyBinding"},
}

var ownObjects = rule{
	name:       OwnObjects,
	setting:    protectNamespaces,
	requests:   when((*policy.Policy).OnControlPlane, workWrites),
	validating: &phase{condition: fixed(startsDeliveringOwnObjectCEL()), failClosed: protectNamespaces.denies, decide: judgeOwnObjects},
	overlaps:   true,
}

// OwnLabels returns those of each object that the guard keeps in a cluster.
func OwnLabels() map[string]string {
	return map[string]string{"app.kubernetes.io/name": policy.OwnName, karmada.ClaimedByLabel: policy.OwnName}
}

// IsOwnObject is true for one that must stay on the control plane.
func IsOwnObject(kind schema.GroupKind, name string) bool {
	return name == policy.OwnName && slices.Contains(ownKinds, kind)
}

// OwnObjectIn returns the first such manifest that a Work delivers, or nil. The Work may be nil.
func OwnObjectIn(work *policy.Object) *policy.Object {
	if work == nil {
		return nil
	}
	manifests := work.Delivered()
	for i := range manifests {
		if m := &manifests[i]; IsOwnObject(schema.GroupKind{Group: m.Group, Kind: m.Kind}, m.Name) {
			return m
		}
	}
	return nil
}

func startsDeliveringOwnObjectCEL() string {
	isOwn := match.All(match.IsMap("m.metadata"), "has(m.metadata.name) && m.metadata.name == "+match.Quote(policy.OwnName), isOfKindCEL(ownKinds...))
	return match.All(boundedManifestCEL("object", maxSearchedManifests, isOwn),
		match.Not(match.All("oldObject != null", boundedManifestCEL("oldObject", maxSearchedManifests, isOwn))))
}

// judgeOwnObjects lets a Work that delivers one already be updated, since its clean-up needs that. status reports it.
func judgeOwnObjects(p *policy.Policy, r policy.Request) policy.Decision {
	own := OwnObjectIn(r.Object)
	if own == nil || OwnObjectIn(r.Old) != nil {
		return policy.Decision{}
	}
	decision := protectNamespaces.refuseOrWarn(p, fmt.Sprintf("%s is the guard's own, and %s", own, OwnObjectsHarm),
		"narrow the propagation policy that selects it")
	decision.Cause = protectNamespaces.path
	return decision
}
