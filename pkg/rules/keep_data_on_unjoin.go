package rules

import (
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/karmada-guard/karmada-guard/pkg/karmada"
	"github.com/karmada-guard/karmada-guard/pkg/match"
	"github.com/karmada-guard/karmada-guard/pkg/message"
	"github.com/karmada-guard/karmada-guard/pkg/policy"
)

// KeepDataOnUnjoin has Karmada's finalizer removed from a Work that holds data, before an unjoin deletes that Work.
// Karmada deletes the member's copy only when it handles the finalizer.
const KeepDataOnUnjoin policy.Rule = "keep-data-on-unjoin"

var keepDataOnUnjoin = rule{
	name:     KeepDataOnUnjoin,
	requests: when(keepsData, requestsFor(deletes, karmada.Works)...),
	validating: &phase{
		// The namespace controller deletes a collection. It waits for the guard, as the unjoin does already.
		condition:  func(p *policy.Policy) string { return match.All(match.Not(isOrdinaryDeletionCEL), deletesDataCEL(p)) },
		failClosed: always,
		second: &secondWebhook{
			suffix:    byController,
			condition: func(p *policy.Policy) string { return match.All(isOrdinaryDeletionCEL, deletesDataCEL(p)) },
		},
		decide: judgeDataWork,
	},
	rights: func(p *policy.Policy) []Right {
		return append(bindingLookups(p), May(karmada.Works, "get", "patch")...)
	},
	hasSideEffects: true,
	overlaps:       true,
}

// isOrdinaryDeletionCEL is how Karmada removes the Work of a deleted template. 'karmadactl unregister' looks the same.
var isOrdinaryDeletionCEL = match.All(isFromControllerCEL, wasBoundCEL)

func deletesDataCEL(p *policy.Policy) string {
	return match.All(
		match.Quote(karmada.ExecutionFinalizer)+" in oldObject.metadata.?finalizers.orValue([])",
		deliversCEL("oldObject"),
		match.Any(fmt.Sprintf("size(%s) > %d", "oldObject"+manifestsPath, maxManifests), someManifestCEL("oldObject", isOfKindCEL(dataKinds...))),
		match.Not(match.HasTrue("oldObject.spec.preserveResourcesOnDeletion")),
		match.Not(match.All(hasOwnerCEL, isFromGarbageCollectorCEL)),
		isExecutionSpaceCEL(p, oldNamespaceCEL), wasLockedCEL)
}

// DataIn returns the manifest that the Work's deletion would take off the member, if it is data.
func DataIn(p *policy.Policy, work *policy.Object) *policy.Object {
	if work == nil || work.ExecutionFinalizer == 0 || work.Preserved || work.Unlocked() || !p.IsExecutionSpace(work.Namespace) {
		return nil
	}
	manifests := work.Delivered()
	for i, m := range manifests {
		if slices.Contains(dataKinds, schema.GroupKind{Group: m.Group, Kind: m.Kind}) {
			return &manifests[i]
		}
	}
	return nil
}

func judgeDataWork(p *policy.Policy, r policy.Request) policy.Decision {
	if DataIn(p, r.Old) == nil || r.Old.OwnerCount > 0 && fromGarbageCollector(r) {
		return policy.Decision{}
	}
	// Anyone who reaches the port can post a review, so only what is stored may lead to a patch.
	work, readErr := r.Lookups.Work(r.Old.Reference())
	if readErr != nil {
		// The review is enough to refuse, or to see that there is nothing to keep.
		work = r.Old
	}
	data := DataIn(p, work)
	if data == nil {
		return policy.Decision{}
	}
	keeps, err := staysOnMember(work, r.Lookups)
	switch {
	case err != nil:
		return policy.Decision{Refusal: fmt.Sprintf(
			"%s holds data, and the guard could not read whether that should stay on the member: %v; try again", r.Old, err)}
	case !keeps:
		return policy.Decision{}
	case readErr != nil:
		return RefuseUnreleased(work, readErr)
	}
	return policy.Decision{Release: work, Cause: causeKeepData, Warnings: []string{
		fmt.Sprintf("%s stays on member cluster %s, though its Work is deleted", data, message.Quote(work.Member())),
	}}
}

// staysOnMember is true unless someone has deleted the data's template, or has asked for its deletion with an unlock.
func staysOnMember(work *policy.Object, lookups policy.Lookups) (bool, error) {
	space, err := lookups.Namespace(work.Namespace)
	if space == nil || space.Unlocked() {
		return false, err
	}
	if at, isBound := work.BoundBy(); isBound {
		binding, err := lookups.Binding(at)
		if binding == nil || binding.Terminating || binding.Unlocked() {
			return false, err
		}
		if binding.Wants(work.Member()) {
			return true, nil
		}
	} else if owner, isOwned := byNamespace.ownerOf(work); isOwned {
		namespace, err := lookups.Namespace(owner.Name)
		return namespace != nil && !namespace.Terminating && owner.Is(namespace.UID), err
	}
	// What is left is a handwritten Work, or one that its binding has dropped. An unjoin may be the cause.
	if space.Terminating {
		return true, nil
	}
	isLive, err := lookups.ClusterIsLive(work.Member())
	return !isLive && err == nil, err
}

// RefuseUnreleased is the answer when the finalizer of a Decision's Release could not be removed.
func RefuseUnreleased(work *policy.Object, err error) policy.Decision {
	return policy.Decision{Rule: KeepDataOnUnjoin, Cause: causeKeepData, Refusal: fmt.Sprintf(
		"%s holds data that should stay on the member, and the guard could not remove its finalizer: %v; "+
			"try again, and if the guard lacks a right, karmada-guard status gives the command", work, err)}
}
