package rules

import (
	"fmt"
	"maps"
	"slices"

	"github.com/karmada-guard/karmada-guard/pkg/karmada"
	"github.com/karmada-guard/karmada-guard/pkg/match"
	"github.com/karmada-guard/karmada-guard/pkg/policy"
)

// NotInherited keeps the listed keys of a namespace from reaching the namespaces below it.
const NotInherited policy.Rule = "not-inherited"

var notInherited = rule{
	name:     NotInherited,
	requests: when((*policy.Policy).HasTrees, ResourceRule{Operations: writes, Resource: karmada.Namespaces}),
	mutating: &phase{condition: mayInheritListedKeyCEL, decide: removeInheritedKeys, failClosed: func(p *policy.Policy) bool { return !p.Exclusions.FailOpen }},
	rights: forTrees(func(c *policy.Copier, p *policy.Policy) []Right {
		return onlyIf(!p.NotInherited.Empty() || c.Tree.OptOut != "", May(c.Tree.Declaration, "get"))
	}),
	overlaps: true,
}

func mayInheritListedKeyCEL(p *policy.Policy) string {
	ownLabels := slices.Concat(OwnKeys.List(), match.BuiltIn(slices.Sorted(maps.Keys(p.Namespaces.Labels))...).List())
	listed := holdsKeyCEL(p.NotInherited, "object", "1", keptKeys{match.True, policy.KeyPatterns{Labels: match.NewPatterns(ownLabels...), Annotations: OwnKeys}})
	var users []match.Pattern
	var optedOut []string
	for c := range p.TreeControllers {
		users = append(users, c.Users.List()...)
		if c.Tree.OptOut != "" {
			optsOut := holdsKeyCEL(policy.KeyPatterns{Annotations: match.BuiltIn(c.Tree.OptOut + "*")}, "object", "1")
			optedOut = append(optedOut, isUserAndCEL(c.Users, optsOut))
		}
	}
	return match.Any(isUserAndCEL(match.NewPatterns(users...), listed), match.Any(optedOut...))
}

// OwnKeys are the guard's own, which notInherited passes over.
var OwnKeys = match.BuiltIn("karmada-guard.io/*", "*.karmada-guard.io/*", policy.ManagedByLabel)

func alwaysInherited(p *policy.Policy, f policy.Field, key string) bool {
	_, configured := p.Namespaces.Labels[key]
	return f == policy.Labels && configured || OwnKeys.Matches(key) || policy.NeverExcluded.Matches(key)
}

// notInheritedKeys returns a removal for each of the namespace's keys on the list.
func notInheritedKeys(p *policy.Policy, namespace *policy.Object) []policy.Edit {
	var edits []policy.Edit
	for _, field := range policy.Fields {
		for _, key := range slices.Sorted(maps.Keys(namespace.Keys(field))) {
			if pattern, found := p.NotInherited.For(field).Find(key); found && !alwaysInherited(p, field, key) {
				edits = append(edits, policy.Edit{Manifest: policy.Itself, Field: field, Key: key, Remove: true, Cause: pattern.Source})
			}
		}
	}
	return edits
}

// restoreOrRemove adds the edit, if any, that leaves the key as the declaration has it.
func restoreOrRemove(edits []policy.Edit, namespace *policy.Object, removal policy.Edit, declaration policy.Declaration) []policy.Edit {
	value, declared := declaration.Keys(removal.Field)[removal.Key]
	if declared && value == namespace.Keys(removal.Field)[removal.Key] {
		return edits
	}
	removal.Remove, removal.Value, removal.Origin = !declared, value, policy.DeclaredValue
	return append(edits, removal)
}

// InheritedKeys returns the edits that a stored namespace would get at its controller's next write.
func InheritedKeys(p *policy.Policy, namespace *policy.Object, lookups policy.Lookups) ([]policy.Edit, error) {
	for c := range p.TreeControllers {
		if !namespace.Terminating && c.Tree.Manages(namespace) {
			return c.Tree.Inherited(p, namespace, nil, lookups)
		}
	}
	return nil, nil
}

// removeInheritedKeys reads declarations live. With a stale one it would strip a namespace's
// own key, the write would change nothing, and the controller would not try again.
func removeInheritedKeys(p *policy.Policy, r policy.Request) policy.Decision {
	var edits []policy.Edit
	var err error
	for c := range p.TreeControllers {
		// With patterns, one user may match both controllers, and then the namespace tells which one wrote.
		if isUser(c.Users, r.User) && c.Tree.Manages(r.Object) {
			edits, err = c.Tree.Inherited(p, r.Object, r.Old, r.Lookups)
			break
		}
	}
	if err == nil {
		return edited(r.Object, edits)
	}
	problem := fmt.Sprintf("%s has keys that may be inherited, and the guard could not read what it declares: %v", r.Object, err)
	if p.Exclusions.FailOpen {
		return policy.Decision{Warnings: []string{problem}}
	}
	return policy.Decision{Refusal: problem + "; try again"}
}

// forTrees gathers something from each controller of a tree.
func forTrees[T any](of func(*policy.Copier, *policy.Policy) []T) func(*policy.Policy) []T {
	return func(p *policy.Policy) (all []T) {
		for c := range p.TreeControllers {
			all = append(all, of(c, p)...)
		}
		return all
	}
}
