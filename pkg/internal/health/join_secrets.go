package health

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
)

var joinSecrets = &source{what: "the join Secrets", applies: clusters.applies, after: clusters, read: readJoinSecrets}

// joinSecret is one that a live Cluster refers to. stored is its metadata, or nil if it is missing.
type joinSecret struct {
	member *karmada.Cluster
	at     karmada.Reference
	stored *policy.Object
}

func readJoinSecrets(ctx context.Context, s *Snapshot) error {
	for _, member := range sorted(s.Clusters) {
		for _, at := range member.Secrets {
			if !member.Terminating && at.Name != "" {
				s.joinSecrets = append(s.joinSecrets, joinSecret{member: member, at: at})
			}
		}
	}
	secrets, listed := s.client.Objects(karmada.Secrets).MetadataOnly(), map[karmada.Reference]*policy.Object{}
	const fewSecrets = 50
	if len(s.joinSecrets) > fewSecrets {
		// Whatever this misses, by an error or for want of the label, is asked for by name.
		_ = secrets.Each(ctx, karmada.SystemLabel+"=true", func(secret *policy.Object) {
			listed[secret.Reference()] = secret
		}, nextPage)
	}
	gets, ctx := errgroup.WithContext(ctx)
	gets.SetLimit(8)
	for i := range s.joinSecrets {
		secret := &s.joinSecrets[i]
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
	return gets.Wait()
}

func missingJoinSecrets(s *Snapshot) (found findings) {
	for _, secret := range s.joinSecrets {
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
