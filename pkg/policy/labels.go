package policy

import (
	"fmt"
	"strings"
)

// The labels that the guard keeps on a managed namespace.
const (
	ManagedByLabel = "app.kubernetes.io/managed-by"
	SkipLabel      = "namespace.karmada.io/skip-auto-propagation"
	RoleLabel      = "karmada-guard.io/role"
)

// StaysHome is true for a namespace that Karmada should not copy to members.
func (p *Policy) StaysHome(namespace *Object) bool {
	role, _ := p.Role(namespace)
	return role != "" && !p.Namespaces.Propagate.Matches(namespace.Name)
}

// LabelEdits returns what it takes to give the namespace the labels it should have.
func (p *Policy) LabelEdits(namespace *Object) []Edit {
	if namespace.Terminating {
		return nil
	}
	role, cause := p.Role(namespace)
	return p.labelEdits(namespace, role, cause)
}

func (p *Policy) labelEdits(namespace *Object, role Role, cause string) []Edit {
	edits := make([]Edit, 0, 3+len(p.Namespaces.Labels))
	set := func(key, value, cause string) {
		if current, found := namespace.Labels[key]; !found || current != value {
			edits = append(edits, Edit{Manifest: Itself, Field: Labels, Key: key, Value: value, Cause: cause})
		}
	}
	remove := func(key, cause string) {
		if namespace.Has(Labels, key) {
			edits = append(edits, Edit{Manifest: Itself, Field: Labels, Key: key, Remove: true, Cause: cause})
		}
	}

	if role == "" {
		// The skip label stays: taking it off would copy the namespace to every member.
		remove(RoleLabel, "not managed")
		return edits
	}
	// Helm refuses to adopt a namespace whose managed-by is not its own.
	if !namespace.Has(Labels, ManagedByLabel) {
		set(ManagedByLabel, "karmada", cause)
	}
	set(RoleLabel, string(role), cause)
	if pattern, found := p.Namespaces.Propagate.find(namespace.nameOrPrefix()); found {
		remove(SkipLabel, pattern.Source)
	} else {
		set(SkipLabel, "true", cause)
	}
	for _, key := range sortedKeys(p.Namespaces.Labels) {
		set(key, p.Namespaces.Labels[key], "namespaces.labels")
	}
	return edits
}

func (p *Policy) labelNamespace(namespace *Object, live Live) Decision {
	s, err := p.liveRole(namespace, live)
	if err != nil {
		return Decision{} // Validation refuses the write, if it must.
	}
	return edited(namespace, p.labelEdits(namespace, s.role, s.cause))
}

// requireLabels catches what the mutating webhook missed, or a later one undid.
// A namespace that is propagated for lack of a label cannot be called back, but
// elsewhere labels can wait: the guard's own pods may need that namespace first.
// So can those of the two names that Karmada never propagates, and that its installers rewrite.
func (p *Policy) requireLabels(namespace *Object, live Live) Decision {
	if p.Site != ControlPlane || namespace.Name == DefaultInstall.Text || namespace.Name == DefaultCluster.Text {
		return Decision{}
	}
	role, cause, err := p.ownLiveRole(namespace, live)
	if err != nil {
		return Decision{Refusal: fmt.Sprintf(
			"namespace %s may be one that Karmada depends on, and the guard could not read the discovered namespaces: %v; try again",
			quoted(namespace.Name), err)}
	}
	edits := p.labelEdits(namespace, role, cause)
	if role == "" || role == ExecutionRole || len(edits) == 0 {
		return Decision{}
	}
	wanted := listed(edits, func(e Edit) string {
		if e.Remove {
			return "no " + e.Key
		}
		return e.Key + "=" + e.Value
	})
	return Decision{Cause: cause, Refusal: fmt.Sprintf(
		"namespace %s is Karmada's %s namespace and must have the labels %s; "+
			"try again, and if this repeats, look for a mutating webhook that undoes the guard's labels",
		quoted(namespace.Name), role, strings.Join(wanted, ", "))}
}
