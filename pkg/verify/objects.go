package verify

import (
	"context"
	"strings"

	"github.com/karmada-guard/karmada-guard/pkg/cluster"
	"github.com/karmada-guard/karmada-guard/pkg/internal/health"
	"github.com/karmada-guard/karmada-guard/pkg/policy"
)

// listedObjects tries one object for each resource of each entry of protection.objects.
func (v *verifier) listedObjects(ctx context.Context) error {
	for _, entry := range v.policy.Objects {
		served, faults, err := health.ResolveEntry(ctx, v.client, entry)
		if err != nil {
			return err
		}
		if len(faults) > 0 {
			v.fail(policy.ObjectDeletion, strings.Join(faults, "; "), "a resource in protection.objects is wrong, or its CRD is missing")
		}
		for _, resource := range served {
			none := "no " + resource.Kind + " is protected by " + entry.Source + " at present"
			if err := v.protection(policy.ObjectDeletion, resource.Resource, v.listedBy(entry, resource), none).run(ctx); err != nil {
				return err
			}
		}
	}
	return nil
}

func (v *verifier) listedBy(entry policy.ProtectedObjects, resource cluster.Served) candidates {
	return func(ctx context.Context) ([]*policy.Object, error) {
		return firstMatching(ctx, v.client.Objects(resource.Resource).MetadataOnly(), func(o *policy.Object) bool {
			o.Kind = resource.Kind
			cause, _ := v.policy.ProtectsObject(cluster.Unversioned(resource.Resource), o)
			return cause == entry.Source
		})
	}
}
