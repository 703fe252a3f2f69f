package inspect

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/karmada-guard/karmada-guard/pkg/karmada"
	"github.com/karmada-guard/karmada-guard/pkg/policy"
)

func clusterAsOwner(member *karmada.Cluster) metav1.OwnerReference {
	return metav1.OwnerReference{APIVersion: "cluster.karmada.io/v1alpha1", Kind: "Cluster", Name: member.Name, UID: types.UID(member.UID)}
}

// isOwnedBy does not compare UIDs. One that differs belongs to an owner that has been replaced since the snapshot,
// or to one that is gone, and the garbage collector then sees to the object.
func isOwnedBy(o *policy.Object, kind, name string) bool {
	return slices.ContainsFunc(o.Owners, func(owner policy.Owner) bool { return owner.Kind == kind && owner.Name == name })
}

// The patches are JSON Patches, since a merge patch would replace the whole list of owners.
const ownersPath = "/metadata/ownerReferences"

// addOwnerPatch fails on a later object of the same name.
func addOwnerPatch(o *policy.Object, owner metav1.OwnerReference) string {
	text, _ := json.Marshal(owner) // An API type always encodes.
	add := fmt.Sprintf(`{"op":"add","path":"%s/-","value":%s}`, ownersPath, text)
	if o.OwnerCount == 0 {
		add = fmt.Sprintf(`{"op":"test","path":"%[1]s","value":null},{"op":"add","path":"%[1]s","value":[%s]}`, ownersPath, text)
	}
	return fmt.Sprintf(`[{"op":"test","path":"/metadata/uid","value":%q},%s]`, o.UID, add)
}

// removeOwnerPatch fails if another owner has taken its place in the list.
func removeOwnerPatch(owner policy.Owner) string {
	uid, _ := json.Marshal(owner.UID) // A string always encodes.
	return fmt.Sprintf(`[{"op":"test","path":"%[1]s/%[2]d/uid","value":%[3]s},{"op":"remove","path":"%[1]s/%[2]d"}]`,
		ownersPath, owner.Index, uid)
}

func (s *Snapshot) missingOwner(resource karmada.Resource, o *policy.Object, owner metav1.OwnerReference) Finding {
	at, patch := o.Reference(), addOwnerPatch(o, owner)
	f := about(o, "has no ownerReference to "+(&policy.Object{Kind: owner.Kind, Name: owner.Name}).String()+
		", as after a restore, so the guard lets anyone delete it",
		"audit --fix puts back those that Karmada had set; for this one alone, run: "+jsonPatchCommand(resource, at, patch))
	f.repair = func(ctx context.Context) error {
		if err := s.confirmOwner(ctx, owner); err != nil {
			return err
		}
		_, err := s.client.Objects(resource).JSONPatch(ctx, at.Namespace, at.Name, patch)
		return err
	}
	return f
}

var ownerResources = map[string]karmada.Resource{
	"Namespace": karmada.Namespaces,
	"Cluster":   karmada.Clusters,
}

// confirmOwner reads it again, since the garbage collector would delete an object whose owner is gone.
func (s *Snapshot) confirmOwner(ctx context.Context, owner metav1.OwnerReference) error {
	current, err := s.client.Objects(ownerResources[owner.Kind]).Get(ctx, "", owner.Name)
	if err == nil && (current.Terminating || current.UID != string(owner.UID)) {
		return fmt.Errorf("%s %q has been deleted since the audit began; run it again", owner.Kind, owner.Name)
	}
	return err
}
