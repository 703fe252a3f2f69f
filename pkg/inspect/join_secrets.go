package inspect

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"

	"golang.org/x/sync/errgroup"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/karmada-guard/karmada-guard/pkg/karmada"
	"github.com/karmada-guard/karmada-guard/pkg/message"
	"github.com/karmada-guard/karmada-guard/pkg/policy"
	"github.com/karmada-guard/karmada-guard/pkg/rules"
)

var _ = register(topic[[]joinSecret]{
	order:   120,
	what:    "the join Secrets",
	applies: hasClusterAPI,
	after:   members.source,
	read:    readJoinSecrets,
	checks: checks[[]joinSecret]{
		{"missing-join-secret", inBoth, missingJoinSecrets},
		{"missing-owner", inBoth, ownerlessJoinSecrets},
		{"unlocked", inBoth, unlockedJoinSecrets},
	},
})

// joinSecret is one that a live Cluster refers to. stored is its metadata, or nil if it is missing.
type joinSecret struct {
	member *karmada.Cluster
	at     karmada.Reference
	stored *policy.Object
}

func readJoinSecrets(ctx context.Context, s *Snapshot) (all []joinSecret, _ error) {
	for _, member := range sorted(s.Clusters) {
		for _, at := range member.Secrets {
			if !member.Terminating && at.Name != "" {
				all = append(all, joinSecret{member: member, at: at})
			}
		}
	}
	secrets, listed := s.client.Objects(karmada.Secrets).MetadataOnly(), map[karmada.Reference]*policy.Object{}
	const fewSecrets = 50
	if len(all) > fewSecrets {
		// Whatever this misses, by an error or for want of the label, is asked for by name.
		_ = secrets.Each(ctx, karmada.SystemLabel+"=true", func(secret *policy.Object) {
			listed[secret.Reference()] = secret
		}, nextPage)
	}
	gets, ctx := errgroup.WithContext(ctx)
	gets.SetLimit(8)
	for i := range all {
		secret := &all[i]
		gets.Go(func() (err error) {
			if secret.stored = listed[secret.at]; secret.stored == nil {
				secret.stored, err = secrets.Get(ctx, secret.at.Namespace, secret.at.Name)
			}
			if err == nil {
				secret.stored.Group, secret.stored.Kind = "", "Secret"
			} else if !apierrors.IsNotFound(err) {
				return err
			}
			return nil
		})
	}
	return all, gets.Wait()
}

func missingJoinSecrets(_ *Snapshot, all []joinSecret) (found findings) {
	for _, secret := range all {
		if secret.stored == nil {
			detail := fmt.Sprintf("refers to Secret %q, which is missing, so Karmada cannot reach it with those credentials",
				secret.at.Namespace+"/"+secret.at.Name)
			found = append(found, aboutMember(secret.member, detail, restoreSecret(secret.member, secret.at)))
		}
	}
	return found
}

// restoreSecret copies the token from the member again. A second join would be refused, and an unjoin would empty the member.
func restoreSecret(member *karmada.Cluster, at karmada.Reference) string {
	if member.Pull {
		return "restart karmada-agent on the member, which then writes it again"
	}
	source := "karmada-" + member.Name
	if at.Name == member.Name+"-impersonator" {
		source = "karmada-impersonator"
	}
	metadata, _ := json.Marshal(metav1.ObjectMeta{ // An API type always encodes.
		Namespace: at.Namespace, Name: at.Name, Labels: map[string]string{karmada.SystemLabel: "true"},
		OwnerReferences: []metav1.OwnerReference{clusterAsOwner(member)},
	})
	// In JSON, two braces can meet only inside a string, where they would begin an action of the template.
	template := `{"apiVersion":"v1","kind":"Secret","metadata":` + strings.ReplaceAll(string(metadata), "{{", `\u007b\u007b`) +
		`,"data":{"token":"{{.data.token}}","caBundle":"{{index .data "ca.crt"}}"}}`
	return fmt.Sprintf(`set MEMBER_KUBECONFIG, and run: `+
		`kubectl --kubeconfig "${MEMBER_KUBECONFIG:?}" get secret --namespace %s %s --output go-template=%s | kubectl create -f -`,
		message.ShellWord(at.Namespace), message.ShellWord(source), message.ShellWord(template))
}

func ownerlessJoinSecrets(s *Snapshot, all []joinSecret) (found findings) {
	if !rules.Enabled(s.Policy, rules.JoinSecretDeletion) {
		return nil
	}
	// Several Clusters may share a Secret, and any one of them will do as its owner.
	settled := map[karmada.Reference]bool{}
	for _, secret := range all {
		settled[secret.at] = settled[secret.at] || secret.stored == nil || isOwnedBy(secret.stored, "Cluster", secret.member.Name)
	}
	for _, secret := range all {
		if settled[secret.at] {
			continue
		}
		settled[secret.at] = true
		f := s.missingOwner(karmada.Secrets, secret.stored, clusterAsOwner(secret.member))
		// A join makes the Cluster the owner a moment after it has made the Cluster.
		f.Members, f.since = []string{secret.member.Name}, parseTime(secret.member.Created)
		// Someone else's Secret may have other owners, or be meant to outlive the Cluster.
		if !secret.stored.IsSystemSecret() {
			f.repair = nil
			f.Remedy = "Karmada did not make this Secret, so audit --fix leaves it alone; to protect it, " +
				"and have an unjoin delete it, run: " + jsonPatchCommand(karmada.Secrets, secret.at, addOwnerPatch(secret.stored, clusterAsOwner(secret.member)))
		}
		found = append(found, f)
	}
	return found
}

func unlockedJoinSecrets(s *Snapshot, all []joinSecret) (found findings) {
	for _, secret := range all {
		if secret.stored != nil {
			found = append(found, s.unlocked(karmada.Secrets, secret.stored)...)
		}
	}
	return found
}
