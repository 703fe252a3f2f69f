package health

import (
	"context"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/karmada-guard/karmada-guard/pkg/cluster"
	"github.com/karmada-guard/karmada-guard/pkg/policy"
)

var apis = &source{what: "the unlocks on CRDs and the APIService", applies: onControlPlane, read: readAPIs}

type apiObject struct {
	resource policy.Resource
	*policy.Object
}

func readAPIs(ctx context.Context, s *Snapshot) error {
	keep := func(resource policy.Resource, o *policy.Object) {
		if o.Unlocked() {
			s.unlockedAPIs = append(s.unlockedAPIs, apiObject{resource, o})
		}
	}
	err := s.client.Objects(cluster.V1(policy.CRDResource)).MetadataOnly().Each(ctx, "", func(crd *policy.Object) {
		crd.Kind = "CustomResourceDefinition"
		keep(policy.CRDResource, crd)
	}, nextPage)
	if err != nil {
		return err
	}
	apiService, err := s.client.Objects(cluster.V1(policy.APIServiceResource)).Get(ctx, "", policy.ClusterAPIService)
	if err == nil {
		keep(policy.APIServiceResource, apiService)
	} else if !apierrors.IsNotFound(err) {
		return err
	}
	return nil
}

func unlockedAPIs(s *Snapshot) (found findings) {
	for _, o := range s.unlockedAPIs {
		// Those of protection.objects have a check of their own.
		if _, isListed := s.Policy.ProtectsObject(o.resource, o.Object); !isListed {
			found = append(found, s.unlocked(o.resource, o.Object)...)
		}
	}
	return found
}

func unlockedNamespaces(s *Snapshot) (found findings) {
	for _, namespace := range s.Namespaces {
		found = append(found, s.unlocked(policy.NamespaceResource, namespace)...)
	}
	return found
}

func unlockedJoinSecrets(s *Snapshot) (found findings) {
	for _, secret := range s.joinSecrets {
		if secret.stored != nil {
			found = append(found, s.unlocked(policy.SecretResource, secret.stored)...)
		}
	}
	return found
}

func unlockedWork(s *Snapshot, work item) findings {
	return s.unlocked(policy.WorkResource, work.Object)
}

// unlocked reports an object that is protected but for its unlock.
func (s *Snapshot) unlocked(resource policy.Resource, o *policy.Object) findings {
	if !o.Unlocked() {
		return nil
	}
	var live policy.Live = s.State
	// A Work needs its binding, and a namespace on a member its accounts.
	if resource == policy.WorkResource || s.Clusters == nil {
		live = s.live()
	}
	if s.Policy.LeftUnlocked(resource, o, live) {
		return findings{about(o, "is unlocked, so anyone with the right can delete it", "run: "+policy.LockCommand(resource, o))}
	}
	if lookups, reports := live.(interface{ Err() error }); reports && lookups.Err() != nil {
		return findings{unknown("the unlock on "+o.String()+" was not checked", lookups.Err())}
	}
	return nil
}
