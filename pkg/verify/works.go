package verify

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/karmada-guard/karmada-guard/pkg/karmada"
	"github.com/karmada-guard/karmada-guard/pkg/policy"
	"github.com/karmada-guard/karmada-guard/pkg/rules"
)

var (
	mayCreateWorks = rules.May(karmada.Works, "create")

	workExclusionsProbe = probe{rule: rules.WorkExclusions, run: (*verifier).exclusions, rights: mayCreateWorks}
	credentialsProbe    = probe{rule: rules.JoinCredentials, run: (*verifier).credentials, rights: mayCreateWorks}
	ownObjectsProbe     = probe{rule: rules.OwnObjects, run: (*verifier).ownObjects, rights: mayCreateWorks}

	unlabelledCredentialsProbe = probe{
		rule:          rules.UnlabelledCredentials,
		run:           (*verifier).unlabelledCredentials,
		rights:        mayCreateWorks,
		needsClusters: true,
	}
)

type metadata = metav1.ObjectMeta

type manifest struct {
	APIVersion string   `json:"apiVersion"`
	Kind       string   `json:"kind"`
	Metadata   metadata `json:"metadata"`
	Spec       struct {
		Workload struct {
			Manifests []manifest `json:"manifests"`
		} `json:"workload"`
	} `json:"spec,omitzero"`
}

func (m manifest) json() []byte {
	text, _ := json.Marshal(m) // Strings and maps of strings always encode.
	return text
}

var errNoWorks = errors.New("the API server lacks the CRD " + karmada.WorkCRD + "; wait for Karmada's installer, or check the kubeconfig")

func (v *verifier) tryWork(ctx context.Context, want expectation, delivered manifest) error {
	if v.snapshot.NoWorks {
		v.unknown(want.rule, "the API server has no Works", errNoWorks)
		return nil
	}
	work := manifest{APIVersion: karmada.Works.APIVersion(), Kind: "Work", Metadata: metadata{Name: trialName}}
	work.Spec.Workload.Manifests = []manifest{delivered}
	outcome, err := v.client.Objects(karmada.Works).DryRun().Create(ctx, metav1.NamespaceDefault, work.json())
	return v.judge(want, outcome, err)
}

// trialKey returns metadata with one key that matches a pattern and that the rule acts on.
func trialKey(patterns policy.KeyPatterns, acts func(*policy.Object) bool) (meta metadata, key string) {
	for _, field := range policy.Fields {
		for _, key := range examples(patterns.For(field).List()...) {
			trial := (&policy.Object{}).Edited([]policy.Edit{{Manifest: policy.Itself, Field: field, Key: key, Value: "verify"}})
			if acts(trial) {
				return metadata{Namespace: metav1.NamespaceDefault, Name: trialName, Labels: trial.Labels, Annotations: trial.Annotations}, key
			}
		}
	}
	return metadata{}, ""
}

func (v *verifier) excludedKey() (meta metadata, key string) {
	return trialKey(v.policy.Exclusions.Exclude, func(o *policy.Object) bool { return len(v.policy.ExcludedOnCopy(o)) > 0 })
}

func (v *verifier) exclusions(ctx context.Context) error {
	meta, key := v.excludedKey()
	if key == "" {
		v.skip(rules.WorkExclusions, "the config excludes no key")
		return nil
	}
	return v.tryWork(ctx, expectation{
		rule: rules.WorkExclusions, attempt: fmt.Sprintf("propagating the key %q", key), action: v.policy.Exclusions.Action,
		edited: func(work *policy.Object) bool { return len(v.policy.ExcludedKeys(work)) == 0 },
	}, manifest{APIVersion: "v1", Kind: "ConfigMap", Metadata: meta})
}

func (v *verifier) ownObjects(ctx context.Context) error {
	want := expectation{rule: rules.OwnObjects, attempt: "propagating the guard's own webhooks", action: rules.ActionOf(v.policy, rules.OwnObjects)}
	return v.tryWork(ctx, want, manifest{
		APIVersion: karmada.ValidatingConfigurations.APIVersion(), Kind: "ValidatingWebhookConfiguration", Metadata: metadata{Name: policy.OwnName},
	})
}

func secretWith(meta metadata) manifest {
	return manifest{APIVersion: "v1", Kind: "Secret", Metadata: meta}
}

func (v *verifier) credentials(ctx context.Context) error {
	name := v.managedName()
	if name == "" {
		v.skip(rules.JoinCredentials, "the config manages no namespace by name")
		return nil
	}
	return v.tryWork(ctx, expectation{rule: rules.JoinCredentials, attempt: fmt.Sprintf("propagating a join Secret from %q", name), action: policy.Deny},
		secretWith(metadata{Namespace: name, Name: trialName, Labels: map[string]string{karmada.SystemLabel: "true"}}))
}

func (v *verifier) unlabelledCredentials(ctx context.Context) error {
	for _, at := range v.joinSecrets() {
		work := &policy.Object{Manifests: []policy.Object{{Kind: "Secret", Namespace: at.Namespace, Name: at.Name}}}
		secret, _ := rules.DeliveredCredentials(v.policy, work, policy.State{Clusters: v.snapshot.Clusters}) // A State never fails.
		if secret != nil {
			return v.tryWork(ctx, expectation{rule: rules.UnlabelledCredentials, attempt: fmt.Sprintf("propagating %s without its label", secret), action: policy.Deny},
				secretWith(metadata{Namespace: at.Namespace, Name: at.Name}))
		}
	}
	v.skip(rules.UnlabelledCredentials, "no Cluster has its Secrets in a custom namespace")
	return nil
}
