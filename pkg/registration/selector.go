package registration

import (
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/karmada-guard/karmada-guard/pkg/karmada"
	"github.com/karmada-guard/karmada-guard/pkg/policy"
)

// selectors points into both configurations, by kind and webhook.
func (r Registration) selectors() map[string]**metav1.LabelSelector {
	found := map[string]**metav1.LabelSelector{}
	if r.Mutating != nil {
		for i, w := range r.Mutating.Webhooks {
			found["mutating "+w.Name] = &r.Mutating.Webhooks[i].NamespaceSelector
		}
	}
	if r.Validating != nil {
		for i, w := range r.Validating.Webhooks {
			found["validating "+w.Name] = &r.Validating.Webhooks[i].NamespaceSelector
		}
	}
	return found
}

// KeepExclusions gives want the stored selectors that differ only by a platform's harmless exclusions.
func KeepExclusions(want, live Registration, p *policy.Policy, namespaces func() []*policy.Object) {
	stored, verdicts := live.selectors(), map[string]bool{}
	for name, selector := range want.selectors() {
		if *selector = namespaceSelector(); stored[name] == nil || *stored[name] == nil {
			continue
		}
		theirs := *stored[name]
		if _, judged := verdicts[theirs.String()]; !judged {
			verdicts[theirs.String()] = theirs.String() != (*selector).String() && onlyExcludesOthers(theirs, p, namespaces())
		}
		if verdicts[theirs.String()] {
			*selector = theirs
		}
	}
}

func onlyExcludesOthers(theirs *metav1.LabelSelector, p *policy.Policy, namespaces []*policy.Object) bool {
	selector, err := metav1.LabelSelectorAsSelector(theirs)
	if err != nil || len(theirs.MatchLabels) > 0 {
		return false
	}
	// Besides those that exist, any name that it excludes, and the labels that the guard will set.
	namespaces = slices.Clone(namespaces)
	for _, term := range theirs.MatchExpressions {
		if term.Operator != metav1.LabelSelectorOpNotIn && term.Operator != metav1.LabelSelectorOpDoesNotExist {
			return false
		}
		if _, configured := p.Namespaces.Labels[term.Key]; configured || term.Key == policy.RoleLabel || term.Key == karmada.SkipLabel || term.Key == karmada.SystemLabel {
			return false
		}
		for _, value := range term.Values {
			if term.Key == nameLabel {
				namespaces = append(namespaces, &policy.Object{Name: value, Labels: labels.Set{nameLabel: value}})
			}
		}
	}
	ordinary := labels.Set{nameLabel: "an ordinary name", policy.ManagedByLabel: "karmada"}
	return selector.Matches(ordinary) &&
		!slices.ContainsFunc(policy.SkippedNamespaces, func(name string) bool { return selector.Matches(labels.Set{nameLabel: name}) }) &&
		!slices.ContainsFunc(namespaces, func(namespace *policy.Object) bool {
			return !selector.Matches(labels.Set(namespace.Labels)) && p.Guards(namespace)
		})
}
