package policy

import "fmt"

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

// settle adds the edit, if any, that leaves the key as the declaration has it.
func settle(edits []Edit, namespace *Object, removal Edit, declaration Declaration) []Edit {
	value, declared := declaration.keys(removal.Field)[removal.Key]
	if declared && value == namespace.Keys(removal.Field)[removal.Key] {
		return edits
	}
	removal.Remove, removal.Value, removal.restores = !declared, value, declared
	return append(edits, removal)
}

// disinherit reads declarations live. With a stale one it would strip a namespace's
// own key, the write would change nothing, and the controller would not try again.
func (p *Policy) disinherit(r Request) Decision {
	var edits []Edit
	var err error
	if p.Accurate.wrote(r) {
		edits, err = p.InheritedByAccurate(r.Object, r.Live)
	} else if p.HNC.wrote(r) {
		edits, err = p.InheritedByHNC(r.Object, r.Live)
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
