package rules

import (
	"slices"

	"github.com/karmada-guard/karmada-guard/pkg/karmada"
	"github.com/karmada-guard/karmada-guard/pkg/match"
	"github.com/karmada-guard/karmada-guard/pkg/policy"
)

// When Karmada takes over a member's own object, it leaves each key that the Work lacks. The old owner's tracking key
// would stay, and that owner would prune the copy. So the Work has the excluded keys with empty values until it is applied.
// Karmada deletes them on the member when they then leave the Work.

const overwrite = "overwrite"

// mayTakeOverCEL is true for ordinary deliveries too, so its webhook fails open.
func mayTakeOverCEL(p *policy.Policy) string {
	const conditions = "object.status.conditions"
	isApplied := match.All(match.IsMap("object.status"), "has("+conditions+") && type("+conditions+") == list",
		conditions+`.exists(c, type(c) == map && has(c.type) && c.type == "Applied" && has(c.status) && c.status == "True")`)
	overwrites := boundedManifestCEL("object", maxManifests, hasAnnotationCEL(karmada.ConflictResolutionAnnotation, overwrite))
	isPending := match.All(match.Bool(!p.Exclusions.Exclude.Empty()), overwrites, match.Not(isApplied))
	return match.All(match.Bool(StripsWorks(p)), match.Any(hasTakeoverLabelCEL("object"), isPending))
}

func hasTakeoverLabelCEL(work string) string {
	labels := work + ".metadata.labels"
	return match.All(match.IsMap(labels), match.HasKey(labels, policy.TakeoverLabel))
}

// takeOver returns the edits that come after the removals.
func takeOver(p *policy.Policy, work *policy.Object, removals []policy.Edit) []policy.Edit {
	isLabelled := work.Has(policy.Labels, policy.TakeoverLabel)
	label := policy.Edit{Manifest: policy.Itself, Field: policy.Labels, Key: policy.TakeoverLabel, Value: "true"}
	// Any other failure is about an object that is Karmada's already.
	isFirstDelivery := !work.OnMember && (isLabelled || work.Conflicted || !work.Unapplied)
	switch {
	case isFirstDelivery && slices.ContainsFunc(work.Delivered(), overwrites):
		edits := emptyValues(p, work, removals)
		if len(edits) > 0 && !isLabelled {
			edits = append(edits, label)
		}
		return edits
	case isLabelled:
		edits := p.EmptiedKeys(work)
		for i := range edits {
			// The source object never had these.
			edits[i].Cause = ""
		}
		label.Remove = true
		return append(edits, label)
	}
	return nil
}

// emptyValues covers the keys that were just removed, and each exact key, since the override policy may have removed that.
func emptyValues(p *policy.Policy, work *policy.Object, removals []policy.Edit) (edits []policy.Edit) {
	for _, removal := range removals {
		if overwrites(*removal.Target(work)) && mayBeEmpty(policy.Key{Field: removal.Field, Name: removal.Key}) {
			edits = append(edits, policy.Edit{Manifest: removal.Manifest, Field: removal.Field, Key: removal.Key})
		}
	}
	exact := slices.DeleteFunc(p.Exclusions.ExactKeys(), func(key policy.Key) bool { return !mayBeEmpty(key) })
	for i, manifest := range work.Manifests[:min(len(work.Manifests), maxManifests)] {
		for _, key := range exact {
			if overwrites(manifest) && manifest.Keys(key.Field) != nil && !manifest.Has(key.Field, key.Name) {
				edits = append(edits, policy.Edit{Manifest: i, Field: key.Field, Key: key.Name})
			}
		}
	}
	return edits
}

// overwrites is false for a claim whose class the member chooses. Karmada cannot update such a claim,
// so it could neither take one over, nor delete the empty keys.
func overwrites(manifest policy.Object) bool {
	return manifest.Annotations[karmada.ConflictResolutionAnnotation] == overwrite && (!manifest.IsClaim() || manifest.HasStorageClass)
}

var kubernetesKeys = match.BuiltIn("kubernetes.io/*", "*.kubernetes.io/*", "k8s.io/*", "*.k8s.io/*")

// mayBeEmpty is false for Kubernetes' own keys, tracking keys aside. A member may reject an empty one, or act on it.
func mayBeEmpty(key policy.Key) bool {
	return !kubernetesKeys.Matches(key.Name) || key.Name == ArgoStockLabel || slices.Contains(pruningKeys, key)
}
