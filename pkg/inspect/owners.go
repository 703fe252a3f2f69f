package inspect

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/karmada-guard/karmada-guard/pkg/karmada"
	"github.com/karmada-guard/karmada-guard/pkg/message"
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

func (s *Snapshot) missingOwner(resource karmada.Resource, o *policy.Object, owner metav1.OwnerReference, patchType string) Finding {
	var patch struct {
		Metadata metav1.ObjectMeta `json:"metadata"`
	}
	// With the UID, the patch fails on a later object of the same name.
	patch.Metadata.UID, patch.Metadata.OwnerReferences = types.UID(o.UID), []metav1.OwnerReference{owner}
	text, _ := json.Marshal(patch) // An API type always encodes.
	at := o.Reference()

	f := about(o, "has no ownerReference to "+(&policy.Object{Kind: owner.Kind, Name: owner.Name}).String()+
		", as after a restore, so the guard lets anyone delete it",
		"audit --fix puts back those that Karmada had set; for this one alone, run: kubectl patch "+
			kubectlName(resource, at)+" --type="+patchType+" --patch "+message.ShellWord(string(text)))
	f.repair = func(ctx context.Context) error {
		if err := s.confirmOwner(ctx, owner); err != nil {
			return err
		}
		_, err := s.client.Objects(resource).Patch(ctx, at.Namespace, at.Name, string(text))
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
