package policy

import (
	"fmt"
	"slices"

	"github.com/karmada-guard/karmada-guard/pkg/internal/cel"
)

// NotInherited keeps the listed keys of a namespace from reaching the namespaces below it.
const NotInherited Rule = "not-inherited"

var notInherited = rule{
	name:     NotInherited,
	requests: when((*Policy).HasTrees, Match{Operations: writes, Resource: NamespaceResource, Version: "v1"}),
	mutating: &phase{condition: mayInheritListedKey, decide: removeInheritedKeys, failClosed: func(p *Policy) bool { return !p.Exclusions.FailOpen }},
	rights: forTrees(func(c *Copier, p *Policy) []Right {
		return may(!p.NotInherited.Empty() || c.tree.optOut != "", c.tree.declaration, "get")
	}),
	verifyRights: forTrees((*Copier).impersonation),
	overlaps:     true,
}

func mayInheritListedKey(p *Policy) string {
	ownLabels := slices.Concat(OwnKeys.List(), builtInPatterns(sortedKeys(p.Namespaces.Labels)...).List())
	listed := holdsKey(p.NotInherited, "object", "1", keptKeys{cel.True, KeyPatterns{Labels: NewPatterns(ownLabels...), Annotations: OwnKeys}})
	var writers, optedOut []string
	for c := range p.treeControllers {
		if writers = append(writers, c.wroteExpression(p)); c.tree.optOut != "" {
			optedOut = append(optedOut, cel.All(c.wroteExpression(p), holdsKey(KeyPatterns{Annotations: builtInPatterns(c.tree.optOut + "*")}, "object", "1")))
		}
	}
	return cel.Any(cel.All(cel.Any(writers...), listed), cel.Any(optedOut...))
}

// Declaration holds the keys that a namespace has set for itself, through its controller.
type Declaration struct {
	Labels, Annotations map[string]string
}

func (d Declaration) keys(f Field) map[string]string {
	return (&Object{Labels: d.Labels, Annotations: d.Annotations}).Keys(f)
}

// OwnKeys are the guard's own, which notInherited passes over.
var OwnKeys = builtInPatterns("karmada-guard.io/*", "*.karmada-guard.io/*", ManagedByLabel)

func (p *Policy) alwaysInherited(f Field, key string) bool {
	_, configured := p.Namespaces.Labels[key]
	return f == Labels && configured || OwnKeys.Matches(key) || NeverExcluded.Matches(key)
}

// notInheritedKeys returns a removal for each of the namespace's keys on the list.
func (p *Policy) notInheritedKeys(namespace *Object) []Edit {
	var edits []Edit
	for _, field := range Fields {
		for _, key := range sortedKeys(namespace.Keys(field)) {
			if pattern, found := p.NotInherited.For(field).find(key); found && !p.alwaysInherited(field, key) {
				edits = append(edits, Edit{Manifest: Itself, Field: field, Key: key, Remove: true, Cause: pattern.Source})
			}
		}
	}
	return edits
}

// restoreOrRemove adds the edit, if any, that leaves the key as the declaration has it.
func restoreOrRemove(edits []Edit, namespace *Object, removal Edit, declaration Declaration) []Edit {
	value, declared := declaration.keys(removal.Field)[removal.Key]
	if declared && value == namespace.Keys(removal.Field)[removal.Key] {
		return edits
	}
	removal.Remove, removal.Value, removal.origin = !declared, value, declaredValue
	return append(edits, removal)
}

// InheritedKeys returns the edits that a stored namespace would get at its controller's next write.
func (p *Policy) InheritedKeys(namespace *Object, live Live) ([]Edit, error) {
	for c := range p.treeControllers {
		if !namespace.Terminating && c.tree.manages(namespace) {
			return c.tree.inherited(p, namespace, nil, live)
		}
	}
	return nil, nil
}

// removeInheritedKeys reads declarations live. With a stale one it would strip a namespace's
// own key, the write would change nothing, and the controller would not try again.
func removeInheritedKeys(p *Policy, r Request) Decision {
	var edits []Edit
	var err error
	for c := range p.treeControllers {
		if c.wrote(p, r) {
			edits, err = c.tree.inherited(p, r.Object, r.Old, r.Live)
			break
		}
	}
	if err == nil {
		return edited(r.Object, edits)
	}
	problem := fmt.Sprintf("%s has keys that may be inherited, and the guard could not read what it declares: %v", r.Object, err)
	if p.Exclusions.FailOpen {
		return Decision{Warnings: []string{problem}}
	}
	return Decision{Refusal: problem + "; try again"}
}
