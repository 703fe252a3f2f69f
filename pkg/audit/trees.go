package audit

import (
	"context"
	"maps"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/karmada-guard/karmada-guard/pkg/cluster"
	"github.com/karmada-guard/karmada-guard/pkg/policy"
)

func (a *Audit) inheritedKeys(ctx context.Context) error {
	for _, name := range slices.Sorted(maps.Keys(a.state.Namespaces)) {
		namespace := a.state.Namespaces[name]
		edits, err := a.Policy.InheritedKeys(namespace, a.Client.Live(ctx, cluster.RequestTimeout))
		if err != nil {
			return err
		}
		var keys []string
		template := a.state.Namespaces[namespace.Labels[policy.AccurateTemplate]]
		for _, edit := range edits {
			// An instance keeps a value that is not its template's.
			if template == nil || template.Keys(edit.Field)[edit.Key] == namespace.Keys(edit.Field)[edit.Key] {
				keys = append(keys, edit.Key)
			}
		}
		if len(keys) > 0 {
			a.Report(about(inheritedKeys, namespace, "inherited "+policy.Enumerate(keys),
				"with the guard running, put any annotation on the namespace, and its controller writes it again"))
		}
	}
	return nil
}

func (a *Audit) optOuts(ctx context.Context) error {
	err := a.Client.EachHierarchy(ctx, func(namespace string, declared policy.Declaration) {
		for _, idle := range policy.IdleOptOuts(namespace, declared) {
			a.Report(Finding{Problem: idleOptOut, Kind: "Namespace", Name: namespace, Detail: idle.Problem, Remedy: idle.Remedy})
		}
	})
	// Earlier releases needed no such right.
	if apierrors.IsForbidden(err) || apierrors.IsNotFound(err) {
		a.note("HNC's propagate-none entries were not checked: " + err.Error())
		return nil
	}
	return err
}
