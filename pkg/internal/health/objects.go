package health

import (
	"context"
	"fmt"
	"slices"

	"github.com/karmada-guard/karmada-guard/pkg/cluster"
	"github.com/karmada-guard/karmada-guard/pkg/policy"
	"github.com/karmada-guard/karmada-guard/pkg/rules"
)

var (
	listedResources = &source{
		what:    "the resources of protection.objects",
		applies: func(s *Snapshot) bool { return len(s.Policy.Objects) > 0 },
		read:    readListedResources,
	}
	listedObjects = &source{
		what:    "the unlocks on the objects of protection.objects",
		applies: listedResources.applies,
		after:   listedResources,
		read:    readListedObjects,
	}
)

// listed is what is kept of protection.objects.
type listed struct {
	served   []cluster.Served
	faults   findings
	unlocked []apiObject
}

func readListedResources(ctx context.Context, s *Snapshot) error {
	for _, entry := range s.Policy.Objects {
		served, faults, err := ResolveEntry(ctx, s.client, entry)
		if err != nil {
			return err
		}
		for _, resource := range served {
			if !slices.Contains(s.listed.served, resource) {
				s.listed.served = append(s.listed.served, resource)
			}
		}
		for _, fault := range faults {
			s.listed.faults = append(s.listed.faults, problem(fault, "correct that entry of the config, or install the resource's CRD")...)
		}
	}
	return nil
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

func readListedObjects(ctx context.Context, s *Snapshot) error {
	for _, served := range s.listed.served {
		resource := served.Resource
		err := s.client.ObjectsOf(served).MetadataOnly().FromCache().Each(ctx, "", func(o *policy.Object) {
			if _, isListed := rules.ProtectsObject(s.Policy, resource, o); isListed && o.Unlocked() && !o.Skipped() {
				o.Kind = served.Kind
				s.listed.unlocked = append(s.listed.unlocked, apiObject{resource, o})
			}
		}, nextPage)
		if err != nil {
			return err
		}
	}
	return nil
}

func unmatchableResources(s *Snapshot) findings { return s.listed.faults }

func unlockedListedObjects(s *Snapshot) (found findings) {
	for _, o := range s.listed.unlocked {
		found = append(found, s.unlocked(o.resource, o.Object)...)
	}
	return found
}
