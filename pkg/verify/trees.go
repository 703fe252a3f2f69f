package verify

import (
	"context"
	"fmt"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/karmada-guard/karmada-guard/pkg/cluster"
	"github.com/karmada-guard/karmada-guard/pkg/policy"
)

// copied acts as the controller's user, since the guard looks at no one else's copies.
func (v *verifier) copied(ctx context.Context, copier *policy.Copier, g *policy.Propagator) error {
	rule := copier.Rule
	meta, key := v.excludedKey()
	if key == "" {
		v.skip(rule, "the config excludes no key")
		return nil
	}
	(&policy.Object{Labels: meta.Labels, Annotations: meta.Annotations}).Keys(copier.Marker.Field)[copier.Marker.Name] = trialName
	for _, configured := range g.Resources {
		resource, kind, err := v.client.Resolve(ctx, configured)
		if err != nil {
			return err
		}
		trial := manifest{APIVersion: resource.GroupVersion().String(), Kind: kind, Metadata: meta}
		outcome, err := v.client.Objects(resource).DryRun().As(g.User).Create(ctx, meta.Namespace, trial.json())
		// Some kinds need more than metadata.
		if !apierrors.IsInvalid(err) {
			return v.judge(expectation{
				rule: rule, attempt: fmt.Sprintf("copying a %s with the key %q", kind, key), action: v.policy.Exclusions.Action,
				edited: func(o *policy.Object) bool { return len(v.policy.ExcludedOnCopy(o)) == 0 },
			}, outcome, err)
		}
	}
	v.skip(rule, "no object of the configured resources can be made from metadata alone")
	return nil
}

func (v *verifier) notInherited(ctx context.Context) error {
	inherits := func(o *policy.Object) bool {
		o.Name = metav1.NamespaceDefault
		edits, _ := v.policy.InheritedByHNC(o, policy.State{}) // A State never fails.
		return len(edits) > 0
	}
	meta, key := trialKey(v.policy.NotInherited, inherits)
	if key == "" {
		return nil
	}
	meta.Namespace, meta.Name = "", metav1.NamespaceDefault
	trial := manifest{APIVersion: "v1", Kind: "Namespace", Metadata: meta}
	for copier, settings := range v.policy.EnabledCopiers {
		outcome, err := v.client.Objects(cluster.Namespaces).DryRun().As(settings.User).Apply(ctx, meta.Name, policy.AccurateManager, trial.json())
		if err := v.judge(expectation{
			rule: policy.NotInherited, attempt: fmt.Sprintf("%s passing down the key %q", copier.Name, key), action: policy.Strip,
			edited: func(o *policy.Object) bool { return !o.Has(policy.Labels, key) && !o.Has(policy.Annotations, key) },
		}, outcome, err); err != nil {
			return err
		}
	}
	return nil
}

func (v *verifier) anchor(ctx context.Context) error {
	i := slices.IndexFunc(v.listed, func(namespace *policy.Object) bool {
		return v.policy.Parent(namespace) != "" && v.protected(ctx, namespace)
	})
	if i < 0 {
		v.skip(policy.AnchorDeletion, "no sub-namespace here is protected at present")
		return nil
	}
	anchor, resource := &policy.Object{Namespace: v.policy.Parent(v.listed[i]), Name: v.listed[i].Name}, cluster.Anchors
	if v.policy.Accurate.Enabled && v.listed[i].Has(policy.Labels, policy.AccurateParent) {
		resource = cluster.SubNamespaces
	}
	outcome, err := v.client.Objects(resource).DryRun().Delete(ctx, anchor)
	if apierrors.IsNotFound(err) {
		v.skip(policy.AnchorDeletion, fmt.Sprintf("namespace %q has no anchor", anchor.Name))
		return nil
	}
	return v.judge(expectation{rule: policy.AnchorDeletion, attempt: fmt.Sprintf("deleting the anchor of %q", anchor.Name), action: v.policy.Namespaces.Deletion}, outcome, err)
}
