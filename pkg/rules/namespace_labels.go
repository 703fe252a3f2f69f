package rules

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/karmada-guard/karmada-guard/pkg/karmada"
	"github.com/karmada-guard/karmada-guard/pkg/match"
	"github.com/karmada-guard/karmada-guard/pkg/message"
	"github.com/karmada-guard/karmada-guard/pkg/policy"
)

// NamespaceLabels keeps those labels on each managed namespace.
const NamespaceLabels policy.Rule = "namespace-labels"

var namespaceLabels = rule{
	name: NamespaceLabels,
	// Both subresources can change labels.
	requests: when(always, ResourceRule{Operations: writes, Resource: karmada.Namespaces, Subresources: []string{"status", "finalize"}}),
	// This one fails open. Where labels are required, the next fails closed.
	mutating:   &phase{condition: needsLabelEditsCEL, decide: labelNamespace},
	validating: &phase{condition: lacksRequiredLabelsCEL, decide: requireLabels, failClosed: always},
	rights:     func(*policy.Policy) []Right { return May(karmada.Namespaces, "get", "list", "watch", "patch") },
}

// LabelEdits returns what it takes to give the namespace the labels it should have.
func LabelEdits(p *policy.Policy, namespace *policy.Object) []policy.Edit {
	if namespace.Terminating {
		return nil
	}
	role, cause := p.Role(namespace)
	return labelEdits(p, namespace, role, cause)
}

func labelEdits(p *policy.Policy, namespace *policy.Object, role policy.Role, cause string) []policy.Edit {
	edits := make([]policy.Edit, 0, 3+len(p.Namespaces.Labels))
	set := func(key, value, cause string) {
		if current, found := namespace.Labels[key]; !found || current != value {
			edits = append(edits, policy.Edit{Manifest: policy.Itself, Field: policy.Labels, Key: key, Value: value, Cause: cause})
		}
	}
	remove := func(key, cause string) {
		if namespace.Has(policy.Labels, key) {
			edits = append(edits, policy.Edit{Manifest: policy.Itself, Field: policy.Labels, Key: key, Remove: true, Cause: cause})
		}
	}

	if role == "" {
		// The skip label stays: taking it off would copy the namespace to every member.
		remove(policy.RoleLabel, "not managed")
		return edits
	}
	// Helm refuses to adopt a namespace whose managed-by is not its own.
	if !namespace.Has(policy.Labels, policy.ManagedByLabel) {
		set(policy.ManagedByLabel, "karmada", cause)
	}
	set(policy.RoleLabel, string(role), cause)
	if pattern, found := p.Namespaces.Propagate.Find(namespace.NameOrPrefix()); found {
		remove(karmada.SkipLabel, pattern.Source)
	} else {
		set(karmada.SkipLabel, "true", cause)
	}
	for _, key := range slices.Sorted(maps.Keys(p.Namespaces.Labels)) {
		set(key, p.Namespaces.Labels[key], "namespaces.labels")
	}
	return edits
}

// isLabelledCEL is true for a managed namespace that needs no edits.
func isLabelledCEL(p *policy.Policy) string {
	terms := []string{
		match.HasKey("labels", policy.ManagedByLabel),
		fmt.Sprintf(`labels[?%s].orValue("") == role`, match.Quote(policy.RoleLabel)),
	}
	skip := match.HasValue("labels", karmada.SkipLabel, "true")
	if propagated := p.Namespaces.Propagate.CEL("name").Expression; propagated != match.False {
		skip = fmt.Sprintf("(%s ? %s : %s)", propagated, match.Not(match.HasKey("labels", karmada.SkipLabel)), skip)
	}
	terms = append(terms, skip)
	for _, key := range slices.Sorted(maps.Keys(p.Namespaces.Labels)) {
		terms = append(terms, match.HasValue("labels", key, p.Namespaces.Labels[key]))
	}
	return match.All(terms...)
}

func needsLabelEditsCEL(p *policy.Policy) string {
	// Only a lookup can say whether the parent of a new sub-namespace is managed.
	changesParent := fmt.Sprintf(`%s != (oldObject == null ? "" : %s)`, parentCEL(p, "object"), parentCEL(p, "oldObject"))
	return match.Any(match.All(match.Bool(p.HasTrees()), changesParent), mayBeOmittedCEL(p), withRoleCEL("object", roleCEL(p, p.Discovered.Inherited),
		fmt.Sprintf(`role == "" ? %s : %s`, match.HasKey("labels", policy.RoleLabel), match.Not(isLabelledCEL(p)))))
}

func labelNamespace(p *policy.Policy, r policy.Request) policy.Decision {
	resolved, err := p.ResolveRole(r.Object, r.Lookups)
	if err != nil {
		return policy.Decision{} // Validation refuses the write, if it must.
	}
	if resolved.Role == "" && r.Old != nil {
		resolved.Role, resolved.Cause = p.RoleByLabel(r.Old)
	}
	return edited(r.Object, labelEdits(p, r.Object, resolved.Role, resolved.Cause))
}

// neverPropagated are rewritten by Karmada's installers, which must not wait for the guard.
var neverPropagated = []string{karmada.InstallNamespace, karmada.ClusterNamespace}

func lacksRequiredLabelsCEL(p *policy.Policy) string {
	unlabelled := match.All(match.Bool(p.OnControlPlane()),
		`role != ""`, "role != "+match.Quote(string(policy.ExecutionRole)), match.Not(match.In("name", neverPropagated)), match.Not(isLabelledCEL(p)))
	changes := func(key string) string {
		return match.All(match.HasKey(oldLabelsCEL, key), fmt.Sprintf(`labels[?%[1]s].orValue("") != %[2]s[%[1]s]`, match.Quote(key), oldLabelsCEL))
	}
	lacks := match.Any(unlabelled, match.All(mayBeOmittedCEL(p), `role == ""`, match.Any(changes(policy.RoleLabel), changes(karmada.SkipLabel))))
	if lacks == match.False {
		return match.False
	}
	return withRoleCEL("object", roleCEL(p, nil), lacks)
}

// requireLabels catches what the mutating webhook missed, or a later one undid.
// A namespace that is propagated for lack of a label cannot be called back, but
// elsewhere labels can wait: the guard's own pods may need that namespace first.
func requireLabels(p *policy.Policy, r policy.Request) policy.Decision {
	namespace := r.Object
	if !p.OnControlPlane() || slices.Contains(neverPropagated, namespace.Name) {
		return policy.Decision{}
	}
	role, cause, err := p.OwnRole(namespace, r.Lookups)
	if err != nil {
		return policy.Decision{Refusal: fmt.Sprintf(
			"namespace %s may be one that Karmada depends on, and the guard could not read the discovered namespaces: %v; try again",
			message.Quote(namespace.Name), err)}
	}
	edits := labelEdits(p, namespace, role, cause)
	if role == "" || role == policy.ExecutionRole || len(edits) == 0 {
		return policy.Decision{}
	}
	wanted := message.List(edits, func(e policy.Edit) string {
		if e.Remove {
			return "no " + e.Key
		}
		return e.Key + "=" + e.Value
	})
	return policy.Decision{Cause: cause, Unmutated: true, Refusal: fmt.Sprintf(
		"namespace %s is Karmada's %s namespace and must have the labels %s; "+
			"try again, and if this repeats, look for a mutating webhook that undoes the guard's labels",
		message.Quote(namespace.Name), role, strings.Join(wanted, ", "))}
}
