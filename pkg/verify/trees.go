package verify

import (
	"context"
	"fmt"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/karmada-guard/karmada-guard/pkg/inspect"
	"github.com/karmada-guard/karmada-guard/pkg/karmada"
	"github.com/karmada-guard/karmada-guard/pkg/policy"
	"github.com/karmada-guard/karmada-guard/pkg/rules"
)

func notInheritedProbe(p *policy.Policy) probe {
	return probe{rule: rules.NotInherited, run: (*verifier).notInherited, rights: impersonation(slices.Collect(p.TreeControllers))}
}

func anchorProbe(p *policy.Policy) probe {
	var rights []rules.Right
	for c := range p.TreeControllers {
		rights = append(rights, rules.May(c.Tree.Anchor, "delete")...)
	}
	return probe{rule: rules.AnchorDeletion, run: (*verifier).anchor, rights: rights}
}

func (v *verifier) notInherited(ctx context.Context) error {
	// A namespace with no ancestor inherits nothing from HNC.
	const below = trialName + ".tree.hnc.x-k8s.io/depth"
	inherits := func(o *policy.Object) bool {
		o.Name, o.Labels[below] = metav1.NamespaceDefault, "1"
		edits, _ := rules.HNC.Tree.Inherited(v.policy, o, nil, policy.State{}) // A State never fails.
		return len(edits) > 0
	}
	meta, key := trialKey(v.policy.NotInherited, inherits)
	if key == "" {
		return nil
	}
	meta.Namespace, meta.Name = "", metav1.NamespaceDefault
	for c := range v.policy.TreeControllers {
		trial := manifest{APIVersion: "v1", Kind: "Namespace", Metadata: *meta.DeepCopy()}
		if c.Rule != rules.HNCExclusions {
			delete(trial.Metadata.Labels, below)
		}
		setup, err := inspect.ReadCopierSetup(ctx, v.client, c)
		if err != nil {
			return err
		}
		if len(setup.Users) == 0 {
			v.skip(rules.NotInherited, "no ServiceAccount matches "+c.Path+", so there is no one to act as")
			continue
		}
		user := setup.Users[0]
		outcome, err := v.client.Objects(karmada.Namespaces).DryRun().As(user).Apply(ctx, meta.Name, policy.AccurateManager, trial.json())
		if lacksRights(err, user) {
			v.fail(rules.NotInherited, user+" may not write namespaces", wrongUser(c))
		} else if err := v.judge(expectation{
			rule: rules.NotInherited, attempt: fmt.Sprintf("%s passing down the key %q", c.Name, key), action: policy.Strip,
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
	v.skip(rules.AnchorDeletion, "no sub-namespace here is protected at present, and a dry run cannot make one")
	for _, namespace := range found[:min(len(found), maxCandidates)] {
		anchor, resource := &policy.Object{Namespace: v.policy.Parent(namespace), Name: namespace.Name}, karmada.Anchors
		if v.policy.Copier(rules.AccurateExclusions) != nil && namespace.Has(policy.Labels, rules.AccurateParent) {
			resource = karmada.SubNamespaces
		}
		if !v.protected(ctx, namespace) {
			continue
		}
		outcome, err := v.client.Objects(resource).DryRun().Delete(ctx, anchor)
		if v.results = v.results[:before]; apierrors.IsNotFound(err) {
			v.skip(rules.AnchorDeletion, fmt.Sprintf("namespace %q has no anchor", anchor.Name))
			continue
		}
		want := expectation{rule: rules.AnchorDeletion, attempt: fmt.Sprintf("deleting the anchor of %q", anchor.Name), action: v.policy.Namespaces.Deletion}
		if err := v.judge(want, outcome, err); err != nil || v.results[before].Status != Unknown {
			return err
		}
	}
	if v.results[before].Status == skipped && v.lookupErr != nil {
		v.results = v.results[:before]
		v.unknown(rules.AnchorDeletion, "a lookup failed", v.lookupErr)
	}
	return nil
}
