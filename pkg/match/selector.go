package match

import (
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/selection"
)

// SelectorCEL tests a map of labels. For > and < it tests only that the key is there, so it can be true too often.
func SelectorCEL(selector labels.Selector, container string) string {
	requirements, _ := selector.Requirements()
	var terms []string
	for _, r := range requirements {
		hasKey := HasKey(container, r.Key())
		hasValue := All(hasKey, In(container+"["+Quote(r.Key())+"]", r.Values().List()))
		switch r.Operator() {
		case selection.Equals, selection.DoubleEquals, selection.In:
			terms = append(terms, hasValue)
		case selection.NotEquals, selection.NotIn:
			terms = append(terms, Not(hasValue))
		case selection.DoesNotExist:
			terms = append(terms, Not(hasKey))
		default:
			terms = append(terms, hasKey)
		}
	}
	return All(terms...)
}
