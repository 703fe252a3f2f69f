package controller

import (
	"github.com/karmada-guard/karmada-guard/pkg/karmada"
	"github.com/karmada-guard/karmada-guard/pkg/policy"
)

// From Karmada 1.16, a dependency gets two settings from any binding that its requiredBy names. The guard's entry
// names the dependency itself, so it would keep them for ever.

func hasInheritable(b *karmada.Binding) bool {
	return b.Preserved || b.ConflictResolution == karmada.Overwrite
}

// inheritsFrom returns the bindings from which a dependency with the guard's entry has such a setting.
func inheritsFrom(dependency *policy.Object) (others []karmada.Reference) {
	if dependency == nil {
		return nil
	}
	if b := dependency.Binding; b.Own != nil && b.Placement == nil && hasInheritable(b) {
		for _, other := range b.RequiredBy {
			others = append(others, karmada.Reference{Namespace: other.Namespace, Name: other.Name})
		}
	}
	return others
}

// resetInherited clears the settings that none of those bindings has any more. With no such binding left
// they stay, since Karmada would then have preserved the copy by what it last inherited.
func resetInherited(dependency *policy.Object, read func(karmada.Reference) *policy.Object) (patch []policy.PatchOperation) {
	others := inheritsFrom(dependency)
	if others == nil {
		return nil
	}
	var preserves, overwrites bool
	for _, at := range others {
		if other := read(at); other != nil && other.Binding != nil {
			preserves = preserves || other.Binding.Preserved
			overwrites = overwrites || other.Binding.ConflictResolution == karmada.Overwrite
		}
	}
	if dependency.Binding.Preserved && !preserves {
		patch = append(patch, policy.NewPatchOperation("replace", "/spec/preserveResourcesOnDeletion", false))
	}
	if dependency.Binding.ConflictResolution == karmada.Overwrite && !overwrites {
		patch = append(patch, policy.NewPatchOperation("replace", "/spec/conflictResolution", "Abort"))
	}
	return patch
}
