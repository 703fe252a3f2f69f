package verify

import (
	"context"
	"strings"

	"github.com/karmada-guard/karmada-guard/pkg/cluster"
	"github.com/karmada-guard/karmada-guard/pkg/inspect"
	"github.com/karmada-guard/karmada-guard/pkg/karmada"
	"github.com/karmada-guard/karmada-guard/pkg/policy"
	"github.com/karmada-guard/karmada-guard/pkg/rules"
)

// wildcardSample stands in for "*", so that verify needs no right to delete everything.
var wildcardSample = cluster.Served{Resource: karmada.Services, Version: "v1", Kind: "Service", Namespaced: true}

func listedObjectsProbe(p *policy.Policy) probe {
	var rights []rules.Right
	for _, entry := range p.Objects {
		for _, resource := range entry.Resources {
			if resource == karmada.AnyNamespaced {
				resource = wildcardSample.Resource
			}
			rights = append(rights, rules.May(resource, "list", "delete")...)
		}
	}
	return probe{rule: rules.ObjectDeletion, run: (*verifier).listedObjects, rights: rights}
}

// listedObjects tries one object for each resource of each entry of protection.objects.
func (v *verifier) listedObjects(ctx context.Context) error {
	for _, entry := range v.policy.Objects {
		served, faults, err := inspect.ResolveEntry(ctx, v.client, entry)
		if err != nil {
			return err
		}
		if len(faults) > 0 {
			v.fail(rules.ObjectDeletion, strings.Join(faults, "; "), "a resource in protection.objects is wrong, or its CRD is missing")
		}
		if entry.HasWildcard() {
			served = append(served, wildcardSample)
		}
		for _, resource := range served {
			none := "no " + resource.Kind + " is protected by " + entry.Source + " at present"
			if err := v.tryDeletion(ctx, rules.ObjectDeletion, resource, listedBy(entry, resource), none); err != nil {
				return err
			}
		}
	}
	return nil
}

func listedBy(entry policy.ProtectedObjects, resource cluster.Served) candidates {
	return func(v *verifier, ctx context.Context) ([]*policy.Object, error) {
		return firstMatching(ctx, v.client.ObjectsOf(resource).MetadataOnly(), func(o *policy.Object) bool {
			o.Kind = resource.Kind
			cause, _ := rules.ProtectsObject(v.policy, resource.Resource, o)
			return cause == entry.Source
		})
	}
}
