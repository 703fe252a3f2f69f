package audit

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/karmada-guard/karmada-guard/pkg/cluster"
	"github.com/karmada-guard/karmada-guard/pkg/policy"
)

// The guard edits only the controllers' own writes, so a patch from here would
// repair nothing. Each remedy says how to make the controller write.
const (
	annotateNamespace = "with the guard running, put any annotation on the namespace, and its controller writes it again"
	editSource        = "with the guard running, make any change to the source object, and its controller writes the copy again"
	removeByHand      = "remove the keys from the copy with kubectl; Accurate never updates a copy in create mode"
	configureAccurate = "give Accurate the values from 'karmada-guard print accurate', restart it, then make any change to the source object"
)

func (a *Audit) trees(ctx context.Context) error {
	err := a.inheritedKeys(ctx)
	for copier, settings := range a.Policy.EnabledCopiers {
		remedy := func(*policy.Object) string { return editSource }
		if copier.Rule == policy.AccurateExclusions {
			remedy = a.accurateRemedy
		}
		err = errors.Join(err, a.copies(ctx, settings, copier.Selector, remedy))
	}
	return err
}

func (a *Audit) inheritedKeys(ctx context.Context) error {
	for _, name := range slices.Sorted(maps.Keys(a.state.Namespaces)) {
		namespace := a.state.Namespaces[name]
		edits, err := a.Policy.InheritedKeys(namespace, a.Client.Live(ctx, cluster.RequestTimeout))
		if err != nil {
			return err
		}
		if len(edits) > 0 {
			keys := make([]string, len(edits))
			for i, edit := range edits {
				keys[i] = edit.Key
			}
			a.Report(about(inheritedKeys, namespace, "inherited "+policy.Enumerate(keys), annotateNamespace))
		}
	}
	return nil
}

// copies reports those for which remedy returns any.
func (a *Audit) copies(ctx context.Context, g *policy.Propagator, selector string, remedy func(*policy.Object) string) error {
	var errs []error
	for _, configured := range g.Resources {
		resource, kind, err := a.Client.Resolve(ctx, configured)
		if err == nil {
			err = a.each(ctx, resource, selector, func(copied *policy.Object) {
				copied.Kind = kind
				if removals := a.Policy.ExcludedOnCopy(copied); len(removals) > 0 && remedy(copied) != "" {
					a.Report(about(excludedKeys, copied, strings.TrimPrefix(describeKeys(copied, removals), copied.String()+" "), remedy(copied)))
				}
			})
		}
		errs = append(errs, err)
	}
	return errors.Join(errs...)
}

func (a *Audit) accurateRemedy(copied *policy.Object) string {
	switch _, stalling, _ := a.Policy.SplitByStall(copied, true, a.state); { // A State never fails.
	case !copied.Has(policy.Annotations, policy.AccurateMarker):
		return ""
	case copied.Annotations[policy.AccurateMode] != "update":
		return removeByHand
	case len(stalling) > 0:
		return configureAccurate
	}
	return editSource
}
