package harness

import (
	"context"
	"encoding/json"
	"maps"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// OverridePolicies is the resource of the namespaced stand-in CRD.
var OverridePolicies = schema.GroupVersionResource{Group: "policy.karmada.io", Version: "v1alpha1", Resource: "overridepolicies"}

// OverridePolicy is the guard's ClusterOverridePolicy, as Karmada reads it.
type OverridePolicy struct {
	metav1.ObjectMeta `json:"metadata"`
	Spec              struct {
		OverrideRules []struct {
			Overriders overriders `json:"overriders"`
		} `json:"overrideRules"`
	} `json:"spec"`
}

type overriders struct {
	Labels      []overrider `json:"labelsOverrider,omitempty"`
	Annotations []overrider `json:"annotationsOverrider,omitempty"`
}

type overrider struct {
	Operator string            `json:"operator"`
	Value    map[string]string `json:"value"`
}

// OverridePolicy returns the one that the guard keeps.
func (s *APIServer) OverridePolicy(ctx context.Context) (*OverridePolicy, error) {
	body, err := s.RESTClient().Get().AbsPath("/apis", OverridePolicies.Group, OverridePolicies.Version, "clusteroverridepolicies", "karmada-guard").DoRaw(ctx)
	if err != nil {
		return nil, err
	}
	var stored OverridePolicy
	return &stored, json.Unmarshal(body, &stored)
}

// AwaitOverridePolicy returns it once there is one.
func (s *APIServer) AwaitOverridePolicy(ctx context.Context) (stored *OverridePolicy, err error) {
	err = Await(ctx, Patience, func() (err error) {
		stored, err = s.OverridePolicy(ctx)
		return err
	})
	return stored, err
}

// Removes returns the sorted keys that the policy removes.
func (p *OverridePolicy) Removes() (labels, annotations []string) {
	removed := func(list []overrider) (keys []string) {
		for _, o := range list {
			if o.Operator == "remove" {
				keys = append(keys, slices.Sorted(maps.Keys(o.Value))...)
			}
		}
		return keys
	}
	for _, rule := range p.Spec.OverrideRules {
		labels, annotations = append(labels, removed(rule.Overriders.Labels)...), append(annotations, removed(rule.Overriders.Annotations)...)
	}
	return labels, annotations
}

// Render does to a Work what Karmada does under the policy: the keys go, and an annotation records that.
func (p *OverridePolicy) Render(work *Work) error {
	labels, annotations := p.Removes()
	without := func(all map[string]string, keys []string) map[string]string {
		maps.DeleteFunc(all, func(key, _ string) bool { return slices.Contains(keys, key) })
		return all
	}
	work.Manifest().SetLabels(without(work.Manifest().GetLabels(), labels))
	work.Manifest().SetAnnotations(without(work.Manifest().GetAnnotations(), annotations))
	type applied struct {
		PolicyName string     `json:"policyName"`
		Overriders overriders `json:"overriders"`
	}
	record, err := json.Marshal([]applied{{p.Name, p.Spec.OverrideRules[0].Overriders}})
	metav1.SetMetaDataAnnotation(&work.ObjectMeta, "policy.karmada.io/applied-cluster-overrides", string(record))
	return err
}
