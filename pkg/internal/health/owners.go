package health

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/karmada-guard/karmada-guard/pkg/internal/finding"
	"github.com/karmada-guard/karmada-guard/pkg/karmada"
	"github.com/karmada-guard/karmada-guard/pkg/message"
	"github.com/karmada-guard/karmada-guard/pkg/policy"
	"github.com/karmada-guard/karmada-guard/pkg/rules"
)

func clusterAsOwner(member *karmada.Cluster) metav1.OwnerReference {
	return metav1.OwnerReference{APIVersion: "cluster.karmada.io/v1alpha1", Kind: "Cluster", Name: member.Name, UID: types.UID(member.UID)}
}

// isOwnedBy does not compare UIDs. One that differs belongs to an owner that has been replaced since the snapshot,
// or to one that is gone, and the garbage collector then sees to the object.
func isOwnedBy(o *policy.Object, kind, name string) bool {
	return slices.ContainsFunc(o.Owners, func(owner policy.Owner) bool { return owner.Kind == kind && owner.Name == name })
}

func ownerlessJoinSecrets(s *Snapshot) (found findings) {
	if !rules.Enabled(s.Policy, rules.JoinSecretDeletion) {
		return nil
	}
	// Several Clusters may share a Secret, and any one of them will do as its owner.
	settled := map[karmada.Reference]bool{}
	for _, secret := range s.joinSecrets {
		settled[secret.at] = settled[secret.at] || secret.stored == nil || isOwnedBy(secret.stored, "Cluster", secret.member.Name)
	}
	for _, secret := range s.joinSecrets {
		if settled[secret.at] {
			continue
		}
		settled[secret.at] = true
		f := s.missingOwner(karmada.Secrets, secret.stored, clusterAsOwner(secret.member), "strategic")
		// A join makes the Cluster the owner a moment after it has made the Cluster.
		f.Members, f.Since = []string{secret.member.Name}, parseTime(secret.member.Created)
		// Someone else's Secret may have other owners, or be meant to outlive the Cluster.
		if !secret.stored.IsSystemSecret() {
			f.Repair = nil
		}
		found = append(found, f)
	}
	return found
}

// ownerlessWork is for the Work that Karmada makes of itself for each namespace, and names after it.
func ownerlessWork(s *Snapshot, work item) findings {
	names := work.DeliveredNamespaces()
	if len(names) != 1 || len(work.Manifests) != 1 || work.FromPolicy() || !strings.HasPrefix(work.Name, names[0]+"-") {
		return nil
	}
	namespace := s.State.Namespaces[names[0]]
	if namespace == nil || namespace.Terminating || s.Policy.SkipsPropagation(namespace) || isOwnedBy(work.Object, "Namespace", namespace.Name) {
		return nil
	}
	// These are not protected with an owner either.
	if !rules.Enabled(s.Policy, rules.WorkDeletion) || work.Terminating || work.Preserved {
		return nil
	}
	owner := metav1.OwnerReference{APIVersion: "v1", Kind: "Namespace", Name: namespace.Name, UID: types.UID(namespace.UID)}
	f := s.missingOwner(karmada.Works, work.Object, owner, "merge")
	f.Members = []string{work.Member()}
	return findings{f}
}

func (s *Snapshot) missingOwner(resource karmada.Resource, o *policy.Object, owner metav1.OwnerReference, patchType string) finding.Finding {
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
	f.Repair = func(ctx context.Context) error {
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
