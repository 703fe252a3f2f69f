package policy

import (
	"fmt"
	"slices"
	"strings"

	"github.com/karmada-guard/karmada-guard/pkg/internal/cel"
)

// The labels that the guard keeps on a managed namespace.
const (
	ManagedByLabel = "app.kubernetes.io/managed-by"
	SkipLabel      = "namespace.karmada.io/skip-auto-propagation"
	RoleLabel      = "karmada-guard.io/role"
)

// NamespaceLabels keeps those labels on each managed namespace.
const NamespaceLabels Rule = "namespace-labels"

var namespaceLabels = rule{
	name: NamespaceLabels,
	// Both subresources can change labels.
	requests: when(always, Match{Operations: writes, Resource: NamespaceResource, Version: "v1", Subresources: []string{"status", "finalize"}}),
	// This one fails open. Where labels are required, the next fails closed.
	mutating:     &phase{condition: needsLabelEdits, decide: labelNamespace},
	validating:   &phase{condition: lacksRequiredLabels, decide: requireLabels, failClosed: always},
	rights:       func(*Policy) []Right { return may(true, NamespaceResource, "get", "list", "watch", "patch") },
	verifyRights: func(*Policy) []Right { return may(true, NamespaceResource, "get", "list", "create", "patch") },
}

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

// labelled is true, in CEL, for a managed namespace that needs no edits.
func labelled(p *Policy) string {
	terms := []string{
		cel.HasKey("labels", ManagedByLabel),
		fmt.Sprintf(`labels[?%s].orValue("") == role`, cel.Quote(RoleLabel)),
	}
	skip := cel.HasValue("labels", SkipLabel, "true")
	if propagated := p.Namespaces.Propagate.match("name").Expression; propagated != cel.False {
		skip = fmt.Sprintf("(%s ? %s : %s)", propagated, cel.Not(cel.HasKey("labels", SkipLabel)), skip)
	}
	terms = append(terms, skip)
	for _, key := range sortedKeys(p.Namespaces.Labels) {
		terms = append(terms, cel.HasValue("labels", key, p.Namespaces.Labels[key]))
	}
	return cel.All(terms...)
}

func needsLabelEdits(p *Policy) string {
	// Only a lookup can say whether the parent of a new sub-namespace is managed.
	changesParent := fmt.Sprintf(`%s != (oldObject == null ? "" : %s)`, p.parentExpression("object"), p.parentExpression("oldObject"))
	return cel.Any(cel.All(cel.Bool(p.HasTrees()), changesParent), p.labelStandsIn(), withRole("object", p.roleExpression(p.Discovered.Inherited),
		fmt.Sprintf(`role == "" ? %s : %s`, cel.HasKey("labels", RoleLabel), cel.Not(labelled(p)))))
}

func labelNamespace(p *Policy, r Request) Decision {
	resolved, err := p.resolveRole(r.Object, r.Live)
	if err != nil {
		return Decision{} // Validation refuses the write, if it must.
	}
	if resolved.role == "" && r.Old != nil {
		resolved.role, resolved.cause = p.roleByLabel(r.Old)
	}
	return edited(r.Object, p.labelEdits(r.Object, resolved.role, resolved.cause))
}

// neverPropagated are rewritten by Karmada's installers, which must not wait for the guard.
var neverPropagated = []string{DefaultInstall.Text, DefaultCluster.Text}

func lacksRequiredLabels(p *Policy) string {
	unlabelled := cel.All(cel.Bool(p.Site == ControlPlane),
		`role != ""`, "role != "+cel.Quote(string(ExecutionRole)), cel.Not(cel.In("name", neverPropagated)), cel.Not(labelled(p)))
	changes := func(key string) string {
		return cel.All(cel.HasKey(oldLabels, key), fmt.Sprintf(`labels[?%[1]s].orValue("") != %[2]s[%[1]s]`, cel.Quote(key), oldLabels))
	}
	lacks := cel.Any(unlabelled, cel.All(p.labelStandsIn(), `role == ""`, cel.Any(changes(RoleLabel), changes(SkipLabel))))
	if lacks == cel.False {
		return cel.False
	}
	return withRole("object", p.roleExpression(nil), lacks)
}

// requireLabels catches what the mutating webhook missed, or a later one undid.
// A namespace that is propagated for lack of a label cannot be called back, but
// elsewhere labels can wait: the guard's own pods may need that namespace first.
func requireLabels(p *Policy, r Request) Decision {
	namespace := r.Object
	if p.Site != ControlPlane || slices.Contains(neverPropagated, namespace.Name) {
		return Decision{}
	}
	role, cause, err := p.ownLiveRole(namespace, r.Live)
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
	return Decision{Cause: cause, Unmutated: true, Refusal: fmt.Sprintf(
		"namespace %s is Karmada's %s namespace and must have the labels %s; "+
			"try again, and if this repeats, look for a mutating webhook that undoes the guard's labels",
		quoted(namespace.Name), role, strings.Join(wanted, ", "))}
}
