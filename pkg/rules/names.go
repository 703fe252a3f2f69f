package rules

import (
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"
)

func sortedSet(lists ...[]string) []string { return sets.List(sets.New(slices.Concat(lists...)...)) }

// without returns the names that are in none of the other lists, in their order.
func without(names []string, others ...[]string) []string {
	return slices.DeleteFunc(slices.Clone(names), sets.New(slices.Concat(others...)...).Has)
}

func has(sorted []string, name string) bool {
	_, found := slices.BinarySearch(sorted, name)
	return found
}
