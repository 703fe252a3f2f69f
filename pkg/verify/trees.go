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

func (v *verifier) notInherited(ctx context.Context) error {
	// A namespace with no ancestor inherits nothing from HNC.
	const below = trialName + ".tree.hnc.x-k8s.io/depth"
	inherits := func(o *policy.Object) bool {
		o.Name, o.Labels[below] = metav1.NamespaceDefault, "1"
		edits, _ := v.policy.InheritedByHNC(o, policy.State{}) // A State never fails.
		return len(edits) > 0
	}
	meta, key := trialKey(v.policy.NotInherited, inherits)
	if key == "" {
		return nil
	}
	meta.Namespace, meta.Name = "", metav1.NamespaceDefault
	for _, c := range v.policy.EnabledCopiers() {
		if !c.KeepsTree() {
			continue
		}
		trial := manifest{APIVersion: "v1", Kind: "Namespace", Metadata: *meta.DeepCopy()}
		if c.Rule != policy.HNCExclusions {
			delete(trial.Metadata.Labels, below)
		}
		user := c.Users.List()[0].Text
		outcome, err := v.client.Objects(cluster.Namespaces).DryRun().As(user).Apply(ctx, meta.Name, policy.AccurateManager, trial.json())
		if lacksRights(err, user) {
			v.fail(policy.NotInherited, user+" may not write namespaces", wrongUser(c))
		} else if err := v.judge(expectation{
			rule: policy.NotInherited, attempt: fmt.Sprintf("%s passing down the key %q", c.Name, key), action: policy.Strip,
			edited: func(o *policy.Object) bool { return !o.Has(policy.Labels, key) && !o.Has(policy.Annotations, key) },
		}, outcome, err); err != nil {
			return err
		}
	}
	return nil
}

// anchor tries leaves first, since each controller itself refuses to delete the anchor of a namespace with children.
func (v *verifier) anchor(ctx context.Context) error {
	var leaves, branches []*policy.Object
	for _, namespace := range v.listed {
		if _, isParent := slices.BinarySearch(v.policy.Discovered.Cascading, namespace.Name); isParent && v.policy.Parent(namespace) != "" {
			branches = append(branches, namespace)
		} else if v.policy.Parent(namespace) != "" {
			leaves = append(leaves, namespace)
		}
	}
	found, before := slices.Concat(leaves, branches), len(v.results)
	v.skip(policy.AnchorDeletion, "no sub-namespace here is protected at present, and a dry run cannot make one")
	for _, namespace := range found[:min(len(found), maxCandidates)] {
		anchor, resource := &policy.Object{Namespace: v.policy.Parent(namespace), Name: namespace.Name}, cluster.Anchors
		if v.policy.Accurate.Enabled && namespace.Has(policy.Labels, policy.AccurateParent) {
			resource = cluster.SubNamespaces
		}
		if !v.protected(ctx, namespace) {
			continue
		}
		outcome, err := v.client.Objects(resource).DryRun().Delete(ctx, anchor)
		if v.results = v.results[:before]; apierrors.IsNotFound(err) {
			v.skip(policy.AnchorDeletion, fmt.Sprintf("namespace %q has no anchor", anchor.Name))
			continue
		}
		want := expectation{rule: policy.AnchorDeletion, attempt: fmt.Sprintf("deleting the anchor of %q", anchor.Name), action: v.policy.Namespaces.Deletion}
		if err := v.judge(want, outcome, err); err != nil || v.results[before].Status != Unknown {
			return err
		}
	}
	if v.results[before].Status == skipped && v.lookupErr != nil {
		v.results = v.results[:before]
		v.unknown(policy.AnchorDeletion, "a lookup failed", v.lookupErr)
	}
	return nil
}
