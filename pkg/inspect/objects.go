package inspect

import (
	"context"
	"fmt"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/karmada-guard/karmada-guard/pkg/cluster"
	"github.com/karmada-guard/karmada-guard/pkg/karmada"
	"github.com/karmada-guard/karmada-guard/pkg/match"
	"github.com/karmada-guard/karmada-guard/pkg/policy"
	"github.com/karmada-guard/karmada-guard/pkg/rules"
)

var _ = register(topic[[]string]{
	order:   150,
	what:    "the resources of protection.objects",
	applies: listsObjects,
	read:    readEntryFaults,
	checks:  checks[[]string]{{"objects-setup", inBoth, unmatchableResources}},
})

var listedObjects = register(topic[coveredObjects]{
	order:      160,
	what:       "the objects of protection.objects",
	applies:    listsObjects,
	namespaced: true,
	read:       readListedObjects,
	checks:     checks[coveredObjects]{{"unlocked", inBoth, unlockedListedObjects}},
})

func listsObjects(s *Snapshot) bool { return len(s.Policy.Objects) > 0 }

// ListedObjects is an entry of protection.objects, and what it covers at present.
type ListedObjects struct {
	Entry      string   `json:"entry"`
	Resources  []string `json:"resources"`
	Names      []string `json:"names,omitempty"`
	Namespaces []string `json:"namespaces,omitempty"`
	Selector   string   `json:"selector,omitempty"`
	// Covered counts its objects by kind. Incomplete is true if some could not be listed.
	Covered    map[string]int `json:"covered"`
	Incomplete bool           `json:"incomplete,omitzero"`
}

type coveredObjects struct {
	// byEntry has the counts by kind, in the order of the config. It lacks those after a read that failed.
	byEntry  []map[string]int
	unlocked []apiObject
	// forbidden has an error for each resource that this user may not list.
	forbidden []error
}

func readEntryFaults(ctx context.Context, s *Snapshot) (all []string, _ error) {
	for _, entry := range s.Policy.Objects {
		_, faults, err := ResolveEntry(ctx, s.client, entry)
		if err != nil {
			return nil, err
		}
		all = append(all, faults...)
	}
	return all, nil
}

// ResolveEntry returns the resources that an entry of protection.objects names and can match, and what is wrong with each of the others.
func ResolveEntry(ctx context.Context, client *cluster.Client, entry policy.ProtectedObjects) (served []cluster.Served, faults []string, err error) {
	all, unserved, err := client.Resolve(ctx, entry.NamedResources()...)
	for _, cause := range unserved {
		faults = append(faults, fmt.Sprintf("%s: %v", entry.Source, cause))
	}
	for _, resource := range all {
		if resource.Namespaced || entry.Namespaces.Empty() {
			served = append(served, resource)
		} else {
			faults = append(faults, fmt.Sprintf("%s: %q is in no namespace, so an entry with namespaces never matches it",
				entry.Source, resource.Resource))
		}
	}
	return served, faults, err
}

func readListedObjects(ctx context.Context, s *Snapshot) (all coveredObjects, _ error) {
	for _, entry := range s.Policy.Objects {
		search := rules.SearchFor(s.Policy, entry)
		search.Namespace = s.namespace
		resources, err := s.client.Searched(ctx, search)
		if err != nil {
			return all, err
		}
		counts := map[string]int{}
		for _, served := range resources {
			err := s.client.ObjectsOf(served).FromCache().EachMatch(ctx, served, search, func(o *policy.Object) {
				counts[served.Kind]++
				// Only the first entry that covers an object reports its unlock.
				if cause, _ := rules.ProtectsObject(s.Policy, served.Resource, o); o.Unlocked() && cause == entry.Source {
					all.unlocked = append(all.unlocked, apiObject{served.Resource, o})
				}
			}, nextPage)
			if apierrors.IsForbidden(err) {
				all.forbidden = append(all.forbidden, err)
			} else if err != nil {
				return all, err
			}
		}
		all.byEntry = append(all.byEntry, counts)
	}
	return all, nil
}

func summariseEntries(s *Snapshot) (all []ListedObjects) {
	read := listedObjects.data(s)
	for i, entry := range s.Policy.Objects {
		if s.namespace != "" && !entry.AppliesIn(s.namespace) {
			continue
		}
		listed := ListedObjects{
			Entry: entry.Source, Names: textsOf(entry.Names), Namespaces: textsOf(entry.Namespaces), Selector: entry.Selector.String(),
			Incomplete: i >= len(read.byEntry) || len(read.forbidden) > 0,
		}
		for _, resource := range entry.Resources {
			if resource == karmada.AnyNamespaced {
				listed.Resources = append(listed.Resources, resource.Name)
			} else {
				listed.Resources = append(listed.Resources, resource.String())
			}
		}
		if i < len(read.byEntry) {
			listed.Covered = read.byEntry[i]
		}
		all = append(all, listed)
	}
	return all
}

func textsOf(patterns match.Patterns) (texts []string) {
	for _, pattern := range patterns.List() {
		texts = append(texts, pattern.Text)
	}
	return texts
}

func unmatchableResources(_ *Snapshot, faults []string) (found findings) {
	for _, fault := range faults {
		found = append(found, problem(fault, "correct that entry of the config, or install the resource's CRD")...)
	}
	return found
}

func unlockedListedObjects(s *Snapshot, all coveredObjects) (found findings) {
	for _, o := range all.unlocked {
		found = append(found, s.unlocked(o.resource, o.Object)...)
	}
	if count := len(all.forbidden); count > 0 {
		what := fmt.Sprintf("%d of the resources of protection.objects were not checked", count)
		found = append(found, unknown(what, all.forbidden[0]))
	}
	return found
}
