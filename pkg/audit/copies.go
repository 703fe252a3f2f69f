package audit

import (
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/karmada-guard/karmada-guard/pkg/internal/copiers"
	"github.com/karmada-guard/karmada-guard/pkg/policy"
	"github.com/karmada-guard/karmada-guard/pkg/translate"
)

// The guard edits only the controllers' own writes, so a patch from here would
// repair nothing. Each remedy says how to make the controller write.
const (
	editSource   = "with the guard running, make any change to the source object, and its controller writes the copy again"
	editOrRemove = editSource + "; or remove the keys from the copy with kubectl"
	removeByHand = "remove the keys from the copy with kubectl; Accurate never updates a copy in create mode"
	thenRestart  = ", restart it, then make any change to the source object"
)

func (a *Audit) copies(ctx context.Context, c *policy.Copier) error {
	if len(c.Resources) == 0 {
		return nil
	}
	setup, err := copiers.Inspect(ctx, a.Client, c)
	for _, unserved := range setup.Unserved {
		a.Report(Finding{Problem: wrongCopier, Kind: "copier", Name: c.Name, Detail: unserved.Error(), Remedy: "correct its resources, or install the CRD"})
	}
	for _, served := range setup.Served {
		err = errors.Join(err, a.each(ctx, a.Client.Objects(served.Resource).MetadataOnly(), served.Resource.Resource, c.Selector, func(copied *policy.Object) {
			if copied.Kind = served.Kind; !c.IsCopy(copied) || copied.Skipped() {
				return
			}
			if setup.NoAccount {
				setup.NoAccount = false
				a.Report(Finding{Problem: wrongCopier, Kind: "copier", Name: c.Name, Detail: fmt.Sprintf("%s is a copy, but %s", copied, copiers.NoAccount(c)), Remedy: copiers.WrongUser(c)})
			}
			a.lookForPresets(copied)
			if removals := c.Excluded(a.Policy, copied); len(removals) > 0 {
				a.Report(about(excludedKeys, copied, strings.TrimPrefix(describeKeys(copied, removals), copied.String()+" "), a.remedy(c, copied)))
			}
		}))
	}
	return err
}

func (a *Audit) remedy(c *policy.Copier, copied *policy.Object) string {
	switch {
	case !c.KeepsTree():
		return editOrRemove
	case c.Rule != policy.AccurateExclusions:
		return editSource
	case copied.Annotations[policy.AccurateMode] != "update":
		return removeByHand
	}
	if _, stalling, _ := a.Policy.SplitByStall(copied, true, a.state); len(stalling) > 0 { // A State never fails.
		return a.configureAccurate(stalling)
	}
	return editSource
}

// configureAccurate names the keys that 'print accurate' leaves out, since Accurate's lists have no exceptions.
func (a *Audit) configureAccurate(stalling []policy.Edit) string {
	remedy := "give Accurate the values from 'karmada-guard print accurate'"
	for _, field := range policy.Fields {
		globs, _ := translate.Accurate(&a.Policy.Exclusions, field)
		var missing []string
		for _, e := range stalling {
			covers := func(glob string) bool {
				matched, _ := path.Match(glob, e.Key) // The globs are escaped.
				return matched
			}
			if e.Field == field && !slices.ContainsFunc(globs, covers) {
				missing = append(missing, e.Key)
			}
		}
		if len(missing) > 0 {
			remedy += fmt.Sprintf(", add %s to its %s", strings.Join(missing, ", "), policy.AccurateSetting(field))
		}
	}
	return remedy + thenRestart
}
