package inspect

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/karmada-guard/karmada-guard/pkg/policy"
	"github.com/karmada-guard/karmada-guard/pkg/rules"
	"github.com/karmada-guard/karmada-guard/pkg/translate"
)

// The guard edits only the controllers' own writes, so a patch from here would
// repair nothing. Each remedy says how to make the controller write.
const (
	editSource   = "with the guard running, edit the source object, so that its controller copies it again"
	editOrRemove = editSource + "; or remove the keys from the copy with kubectl"
	removeByHand = "remove the keys from the copy with kubectl; Accurate never updates a copy in create mode"
	thenRestart  = ", restart it, then make any change to the source object"
)

var copies = register(topic[copiersFound]{
	order:      80,
	what:       "the copiers' copies",
	requiredBy: inAudit,
	read:       readCopies,
	itemChecks: copyChecks,
	checks:     checks[copiersFound]{{"copier-setup", inAudit, wrongCopiers}},
})

var copyChecks = checks[storedCopy]{{"excluded-keys", inAudit, keysOnCopy}}

type storedCopy struct {
	*policy.Object
	copier *policy.Copier
}

type copiersFound struct {
	copiers []*foundCopier
	presets presetUses
}

type foundCopier struct {
	*policy.Copier
	CopierSetup
	// firstCopy is the first that was listed.
	firstCopy *policy.Object
}

func readCopies(ctx context.Context, s *Snapshot) (copiersFound, error) {
	all := copiersFound{presets: presetUses{}}
	var errs []error
	for _, c := range s.Policy.Copiers {
		if len(c.Resources) == 0 {
			continue
		}
		setup, err := ReadCopierSetup(ctx, s.client, c)
		found := &foundCopier{Copier: c, CopierSetup: setup}
		all.copiers, errs = append(all.copiers, found), append(errs, err)
		for _, served := range setup.Served {
			objects := s.client.ObjectsOf(served).MetadataOnly()
			errs = append(errs, s.stream(ctx, objects, served.Name, c.Selector, func(copied *policy.Object) {
				if copied.Kind = served.Kind; c.IsCopy(copied) && !copied.Skipped() {
					found.firstCopy = cmp.Or(found.firstCopy, copied)
					all.presets.count(s.Policy, copied)
					copyChecks.run(s, storedCopy{copied, c})
				}
			}))
		}
	}
	return all, errors.Join(errs...)
}

func wrongCopiers(_ *Snapshot, all copiersFound) (found findings) {
	for _, c := range all.copiers {
		copier := &policy.Object{Kind: "copier", Name: c.Name}
		for _, unserved := range c.Unserved {
			found = append(found, about(copier, unserved.Error(), "correct its resources, or install the CRD"))
		}
		if c.NoAccount && c.firstCopy != nil {
			detail := fmt.Sprintf("%s is a copy, but %s", c.firstCopy, NoAccount(c.Copier))
			found = append(found, about(copier, detail, WrongUser(c.Copier)))
		}
	}
	return found
}

func keysOnCopy(s *Snapshot, copied storedCopy) findings {
	removals := copied.copier.Excluded(s.Policy, copied.Object)
	if len(removals) == 0 {
		return nil
	}
	detail := strings.TrimPrefix(describeKeys(copied.Object, removals), copied.String()+" ")
	return findings{about(copied.Object, detail, s.remedyForCopy(copied.copier, copied.Object))}
}

func (s *Snapshot) remedyForCopy(c *policy.Copier, copied *policy.Object) string {
	switch {
	case c.Tree == nil:
		return editOrRemove
	case c.Rule != rules.AccurateExclusions:
		return editSource
	case copied.Annotations[rules.AccurateMode] != "update":
		return removeByHand
	}
	update := policy.Request{Operation: policy.Update, Object: copied, Lookups: s.State}
	if _, kept, _ := rules.SplitRemovable(update, s.Policy.ExcludedOnCopy(copied)); len(kept) > 0 { // A State never fails.
		return s.configureAccurate(kept)
	}
	return editSource
}

// configureAccurate names the keys that 'print accurate' leaves out, since Accurate's lists have no exceptions.
func (s *Snapshot) configureAccurate(kept []policy.Edit) string {
	remedy := "give Accurate the values from 'karmada-guard print accurate'"
	for _, field := range policy.Fields {
		globs, _ := translate.Accurate(&s.Policy.Exclusions, field)
		var missing []string
		for _, e := range kept {
			covers := func(glob string) bool {
				matched, _ := path.Match(glob, e.Key) // The globs are escaped.
				return matched
			}
			if e.Field == field && !slices.ContainsFunc(globs, covers) {
				missing = append(missing, e.Key)
			}
		}
		if len(missing) > 0 {
			remedy += fmt.Sprintf(", add %s to its %s", strings.Join(missing, ", "), rules.AccurateSetting(field))
		}
	}
	return remedy + thenRestart
}
