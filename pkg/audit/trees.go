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
	touchNamespace = "with the guard running, put any annotation on the namespace, and its controller writes it again"
	editSource     = "with the guard running, make any change to the source object, and its controller writes the copy again"
	removeByHand   = "remove the keys from the copy with kubectl; Accurate never updates a copy in create mode"
	teachAccurate  = "give Accurate the values from 'karmada-guard print accurate', restart it, then make any change to the source object"
)

func (a *Audit) trees(ctx context.Context) error {
	p := a.Policy
	return errors.Join(
		a.inheritedKeys(ctx),
		a.copies(ctx, &p.Accurate, "app.kubernetes.io/created-by=accurate", a.accurateRemedy),
		a.copies(ctx, &p.HNC, policy.HNCMarker, func(*policy.Object) string { return editSource }))
}

func (a *Audit) inheritedKeys(ctx context.Context) error {
	for _, name := range slices.Sorted(maps.Keys(a.state.Namespaces)) {
		namespace, live := a.state.Namespaces[name], a.Client.Live(ctx, cluster.RequestTimeout)
		var edits []policy.Edit
		var err error
		switch {
		case namespace.Terminating:
		case a.Policy.Accurate.Enabled && namespace.Applied != nil:
			edits, err = a.Policy.InheritedByAccurate(namespace, live)
		case a.Policy.HNC.Enabled && namespace.InHNCTree():
			edits, err = a.Policy.InheritedByHNC(namespace, live)
		}
		if err != nil {
			return err
		}
		if len(edits) > 0 {
			keys := make([]string, len(edits))
			for i, edit := range edits {
				keys[i] = edit.Key
			}
			a.Report(about(inheritedKeys, namespace, "inherited "+policy.Enumerate(keys), touchNamespace))
		}
	}
	return nil
}

// copies reports those for which remedy returns any.
func (a *Audit) copies(ctx context.Context, g *policy.Propagator, selector string, remedy func(*policy.Object) string) error {
	if !g.Enabled {
		return nil
	}
	var errs []error
	for _, configured := range g.Resources {
		resource, kind, err := a.Client.Resolve(ctx, configured)
		if err == nil {
			err = a.each(ctx, resource, selector, func(copied *policy.Object) {
				removals := a.Policy.ExcludedOnCopy(copied)
				if len(removals) == 0 {
					return
				}
				if copied.Kind = kind; remedy(copied) != "" {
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
		return teachAccurate
	}
	return editSource
}
