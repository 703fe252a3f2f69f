package cluster

import (
	"slices"

	"k8s.io/apimachinery/pkg/labels"

	"github.com/karmada-guard/karmada-guard/pkg/decode"
	"github.com/karmada-guard/karmada-guard/pkg/karmada"
	"github.com/karmada-guard/karmada-guard/pkg/policy"
	"github.com/karmada-guard/karmada-guard/pkg/rules"
)

func (l *lookups) Namespace(name string) (*policy.Object, error) {
	namespace, err := l.metadata(karmada.Namespaces, "", name)
	if namespace == nil {
		return nil, err
	}
	return namespaceObject(namespace), nil
}

// HasChildren knows only of Accurate's labels. It spares a list, for which the API server reads every namespace.
func (l *lookups) HasChildren(label, name string) (found, known bool) {
	namespaces := l.client.Cache.Namespaces
	if namespaces.Err() != nil || !slices.Contains(indexedLabels, label) {
		return false, false
	}
	if namespaces.Count(label+"="+name) > 0 {
		return true, true
	}
	// The informer may be a moment behind. What comes before a child is read afresh.
	if label == rules.AccurateTemplate {
		namespace, _ := l.Namespace(name)
		return false, namespace != nil && namespace.Labels[rules.AccurateType] != "template"
	}
	hasAnchors, err := l.hasAny(karmada.SubNamespaces, name)
	return false, err == nil && !hasAnchors
}

func (l *lookups) Labelled(key, value string) ([]*policy.Object, error) {
	selector := key
	if value != "" {
		selector = labels.Set{key: value}.String()
	}
	list, err := l.list(karmada.Namespaces, "", selector)
	found := make([]*policy.Object, len(list))
	for i := range list {
		found[i] = namespaceObject(&list[i])
		// The walk up from each of them would otherwise ask for its parents one by one.
		l.answers[question{resource: karmada.Namespaces, name: found[i].Name}] = &list[i]
	}
	return found, err
}

func (l *lookups) SubNamespace(parent, name string) (policy.Declaration, error) {
	return read(l, karmada.SubNamespaces, parent, name, decode.SubNamespace)
}

func (l *lookups) Hierarchy(namespace string) (policy.Declaration, error) {
	return read(l, karmada.Hierarchies, namespace, "hierarchy", decode.Hierarchy)
}

func (l *lookups) Remembered() (policy.Discovered, error) {
	configuration, err := l.metadata(karmada.ValidatingConfigurations, "", Name)
	if configuration == nil {
		return policy.Discovered{}, err
	}
	return ParseDiscovered(configuration.Annotations[DiscoveredAnnotation]), nil
}

func (l *lookups) SystemAccounts(namespace string) ([]string, error) {
	return l.accounts(namespace, karmada.SystemLabel+"=true")
}

func (l *lookups) ServiceAccounts(namespace string) ([]string, error) {
	return l.accounts(namespace, "")
}

func (l *lookups) accounts(namespace, selector string) (names []string, err error) {
	accounts, err := l.list(karmada.ServiceAccounts, namespace, selector)
	for _, account := range accounts {
		if account.DeletionTimestamp == nil {
			names = append(names, account.Name)
		}
	}
	return names, err
}
