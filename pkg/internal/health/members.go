package health

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"

	"golang.org/x/sync/errgroup"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/karmada-guard/karmada-guard/pkg/cluster"
	"github.com/karmada-guard/karmada-guard/pkg/policy"
)

func (c *Check) heldMembers() {
	if c.State.Clusters == nil {
		return
	}
	for _, space := range sorted(c.State.Namespaces) {
		if member := strings.TrimPrefix(space.Name, policy.ExecutionPrefix); c.Policy.Holds(space, c.State.Clusters[member]) {
			finding := about("held-member", space, fmt.Sprintf("Cluster %q was deleted, and the member is held: %s", member, policy.HoldPrice), policy.WaysOutOfHold(space))
			finding.Members = []string{member}
			c.Report(finding)
		}
	}
}

func aboutMember(problem string, member *policy.Member, detail, remedy string) Finding {
	return Finding{Problem: problem, Kind: "Cluster", Name: member.Name, Detail: detail, Members: []string{member.Name}, Remedy: remedy}
}

func (c *Check) executionSpaces() {
	for _, member := range sorted(c.State.Clusters) {
		name := policy.ExecutionPrefix + member.Name
		switch space := c.State.Namespaces[name]; {
		case member.Terminating:
		case space == nil:
			c.Report(aboutMember("missing-execution-space", member, fmt.Sprintf("has no namespace %q, so nothing is delivered to it", name),
				"put it back, then "+restartKarmada+"; run: kubectl create namespace "+policy.ShellWord(name)))
		case space.Terminating:
			c.Report(aboutMember("missing-execution-space", member, fmt.Sprintf("is losing its workloads, since namespace %q is being deleted", name),
				"wait until it has gone, then "+restartKarmada))
		}
	}
}

// joinSecrets reads only their metadata.
func (c *Check) joinSecrets(ctx context.Context) error {
	type wanted struct {
		member *policy.Member
		at     policy.Reference
		stored *policy.Object
	}
	var all []wanted
	for _, member := range sorted(c.State.Clusters) {
		for _, at := range member.Secrets {
			if !member.Terminating && at.Name != "" {
				all = append(all, wanted{member: member, at: at})
			}
		}
	}
	secrets, listed := c.Client.Objects(cluster.V1(policy.SecretResource)).MetadataOnly(), map[policy.Reference]*policy.Object{}
	const fewSecrets = 50
	if len(all) > fewSecrets {
		// Whatever this misses, by an error or for want of the label, is asked for by name.
		_ = secrets.Each(ctx, policy.SystemLabel+"=true", func(secret *policy.Object) {
			listed[policy.Reference{Namespace: secret.Namespace, Name: secret.Name}] = secret
		}, nextPage)
	}
	gets, getCtx := errgroup.WithContext(ctx)
	gets.SetLimit(8)
	for i := range all {
		w := &all[i]
		if w.stored = listed[w.at]; w.stored == nil {
			gets.Go(func() (err error) {
				if w.stored, err = secrets.Get(getCtx, w.at.Namespace, w.at.Name); apierrors.IsNotFound(err) {
					return nil
				}
				return err
			})
		}
	}
	if err := gets.Wait(); err != nil {
		return err
	}
	for _, w := range all {
		if w.stored != nil {
			w.stored.Kind = "Secret"
			c.Unlock(ctx, policy.SecretResource, w.stored)
			continue
		}
		c.Report(aboutMember("missing-join-secret", w.member,
			fmt.Sprintf("refers to Secret %q, which is missing, so Karmada cannot reach it with those credentials", w.at.Namespace+"/"+w.at.Name), restoreSecret(w.member, w.at)))
	}
	return nil
}

// restoreSecret copies the token from the member again. A second join would be refused, and an unjoin would empty the member.
func restoreSecret(member *policy.Member, at policy.Reference) string {
	if member.Pull {
		return "restart karmada-agent on the member, which then writes it again"
	}
	source := "karmada-" + member.Name
	if at.Name == member.Name+"-impersonator" {
		source = "karmada-impersonator"
	}
	metadata, _ := json.Marshal(metav1.ObjectMeta{ // An API type always encodes.
		Namespace: at.Namespace, Name: at.Name, Labels: map[string]string{policy.SystemLabel: "true"},
		OwnerReferences: []metav1.OwnerReference{{APIVersion: "cluster.karmada.io/v1alpha1", Kind: "Cluster", Name: member.Name, UID: types.UID(member.UID)}},
	})
	// In JSON, two braces can meet only inside a string, where they would begin an action of the template.
	template := `{"apiVersion":"v1","kind":"Secret","metadata":` + strings.ReplaceAll(string(metadata), "{{", `\u007b\u007b`) +
		`,"data":{"token":"{{.data.token}}","caBundle":"{{index .data "ca.crt"}}"}}`
	return fmt.Sprintf(`set MEMBER_KUBECONFIG, and run: kubectl --kubeconfig "${MEMBER_KUBECONFIG:?}" get secret --namespace %s %s --output go-template=%s | kubectl create -f -`,
		policy.ShellWord(at.Namespace), policy.ShellWord(source), policy.ShellWord(template))
}
