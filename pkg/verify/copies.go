package verify

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/karmada-guard/karmada-guard/pkg/cluster"
	"github.com/karmada-guard/karmada-guard/pkg/policy"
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

var errNoWorks = errors.New("the API server lacks the CRD " + policy.WorkCRD + "; wait for Karmada's installer, or check the kubeconfig")

func (v *verifier) tryWork(ctx context.Context, want expectation, kind string, delivered metadata) error {
	if v.snapshot.NoWorks {
		v.unknown(want.rule, "the API server has no Works", errNoWorks)
		return nil
	}
	work := manifest{APIVersion: cluster.Works.GroupVersion().String(), Kind: "Work", Metadata: metadata{Name: trialName}}
	work.Spec.Workload.Manifests = []manifest{{APIVersion: "v1", Kind: kind, Metadata: delivered}}
	outcome, err := v.client.Objects(cluster.Works).DryRun().Create(ctx, metav1.NamespaceDefault, work.json())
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
		v.skip(policy.WorkExclusions, "the config excludes no key")
		return nil
	}
	return v.tryWork(ctx, expectation{
		rule: policy.WorkExclusions, attempt: fmt.Sprintf("propagating the key %q", key), action: v.policy.Exclusions.Action,
		edited: func(work *policy.Object) bool { return len(v.policy.ExcludedKeys(work)) == 0 },
	}, "ConfigMap", meta)
}

func (v *verifier) credentials(ctx context.Context) error {
	name := v.managedName()
	if name == "" {
		v.skip(policy.JoinCredentials, "the config manages no namespace by name")
		return nil
	}
	return v.tryWork(ctx, expectation{rule: policy.JoinCredentials, attempt: fmt.Sprintf("propagating a join Secret from %q", name), action: policy.Deny},
		"Secret", metadata{Namespace: name, Name: trialName, Labels: map[string]string{policy.SystemLabel: "true"}})
}
