package inspect

import (
	"context"
	"fmt"
	"slices"

	"github.com/karmada-guard/karmada-guard/pkg/cluster"
	"github.com/karmada-guard/karmada-guard/pkg/policy"
	"github.com/karmada-guard/karmada-guard/pkg/rules"
)

var listedResources = register(topic[resolvedEntries]{
	order:   150,
	what:    "the resources of protection.objects",
	applies: listsObjects,
	read:    resolveEntries,
	checks:  checks[resolvedEntries]{{"objects-setup", inBoth, unmatchableResources}},
})

var _ = register(topic[[]apiObject]{
	order:   160,
	what:    "the unlocks on the objects of protection.objects",
	applies: listsObjects,
	after:   listedResources.source,
	read:    readUnlockedListedObjects,
	checks:  checks[[]apiObject]{{"unlocked", inBoth, unlockedListedObjects}},
})

func listsObjects(s *Snapshot) bool { return len(s.Policy.Objects) > 0 }

type resolvedEntries struct {
	served []cluster.Served
	faults []string
}

func resolveEntries(ctx context.Context, s *Snapshot) (all resolvedEntries, _ error) {
	for _, entry := range s.Policy.Objects {
		served, faults, err := ResolveEntry(ctx, s.client, entry)
		if err != nil {
			return all, err
		}
		for _, resource := range served {
			if !slices.Contains(all.served, resource) {
				all.served = append(all.served, resource)
			}
		}
		all.faults = append(all.faults, faults...)
	}
	return all, nil
}

// ResolveEntry returns the resources that an entry of protection.objects can match, and what is wrong with each of the others.
func ResolveEntry(ctx context.Context, client *cluster.Client, entry policy.ProtectedObjects) (served []cluster.Served, faults []string, err error) {
	all, unserved, err := client.Resolve(ctx, entry.Resources...)
	for _, cause := range unserved {
		faults = append(faults, fmt.Sprintf("%s: %v", entry.Source, cause))
	}
	for _, resource := range all {
		if resource.Namespaced || entry.Namespaces.List() == nil {
			served = append(served, resource)
		} else {
			faults = append(faults, fmt.Sprintf("%s: %q is in no namespace, so an entry with namespaces never matches it",
				entry.Source, resource.Resource))
		}
	}
	return served, faults, err
}

func readUnlockedListedObjects(ctx context.Context, s *Snapshot) (unlocked []apiObject, _ error) {
	for _, served := range listedResources.data(s).served {
		resource := served.Resource
		err := s.client.ObjectsOf(served).MetadataOnly().FromCache().Each(ctx, "", func(o *policy.Object) {
			if _, isListed := rules.ProtectsObject(s.Policy, resource, o); isListed && o.Unlocked() && !o.Skipped() {
				o.Kind = served.Kind
				unlocked = append(unlocked, apiObject{resource, o})
			}
		}, nextPage)
		if err != nil {
			return nil, err
		}
	}
	return unlocked, nil
}

func unmatchableResources(_ *Snapshot, all resolvedEntries) (found findings) {
	for _, fault := range all.faults {
		found = append(found, problem(fault, "correct that entry of the config, or install the resource's CRD")...)
	}
	return found
}

func unlockedListedObjects(s *Snapshot, unlocked []apiObject) (found findings) {
	for _, o := range unlocked {
		found = append(found, s.unlocked(o.resource, o.Object)...)
	}
	return found
}
