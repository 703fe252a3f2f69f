package health

import (
	"context"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/karmada-guard/karmada-guard/pkg/karmada"
	"github.com/karmada-guard/karmada-guard/pkg/policy"
	"github.com/karmada-guard/karmada-guard/pkg/rules"
)

var apis = &source{what: "the unlocks on CRDs and the APIService", applies: onControlPlane, read: readAPIs}

type apiObject struct {
	resource karmada.Resource
	*policy.Object
}

func readAPIs(ctx context.Context, s *Snapshot) error {
	keep := func(resource karmada.Resource, o *policy.Object) {
		if o.Unlocked() {
			s.unlockedAPIs = append(s.unlockedAPIs, apiObject{resource, o})
		}
	}
	err := s.client.Objects(karmada.CRDs).MetadataOnly().Each(ctx, "", func(crd *policy.Object) {
		crd.Kind = "CustomResourceDefinition"
		keep(karmada.CRDs, crd)
	}, nextPage)
	if err != nil {
		return err
	}
	apiService, err := s.client.Objects(karmada.APIServices).Get(ctx, "", karmada.ClusterAPIService)
	if err == nil {
		keep(karmada.APIServices, apiService)
	} else if !apierrors.IsNotFound(err) {
		return err
	}
	return nil
}

func unlockedAPIs(s *Snapshot) (found findings) {
	for _, o := range s.unlockedAPIs {
		// Those of protection.objects have a check of their own.
		if _, isListed := rules.ProtectsObject(s.Policy, o.resource, o.Object); !isListed {
			found = append(found, s.unlocked(o.resource, o.Object)...)
		}
	}
	return found
}

func unlockedNamespaces(s *Snapshot) (found findings) {
	for _, namespace := range s.Namespaces {
		found = append(found, s.unlocked(karmada.Namespaces, namespace)...)
	}
	return found
}

func unlockedJoinSecrets(s *Snapshot) (found findings) {
	for _, secret := range s.joinSecrets {
		if secret.stored != nil {
			found = append(found, s.unlocked(karmada.Secrets, secret.stored)...)
		}
	}
	return found
}

func unlockedWork(s *Snapshot, work item) findings {
	return s.unlocked(karmada.Works, work.Object)
}

// unlocked reports an object that is protected but for its unlock.
func (s *Snapshot) unlocked(resource karmada.Resource, o *policy.Object) findings {
	if !o.Unlocked() {
		return nil
	}
	var lookups policy.Lookups = s.State
	// A Work needs its binding, and a namespace on a member its accounts.
	if resource == karmada.Works || s.Clusters == nil {
		lookups = s.lookups()
	}
	if rules.LeftUnlocked(s.Policy, resource, o, lookups) {
		return findings{about(o, "is unlocked, so anyone with the right can delete it", "run: "+rules.LockCommand(resource, o))}
	}
	if err := lookups.Err(); err != nil {
		return findings{unknown("the unlock on "+o.String()+" was not checked", err)}
	}
	return nil
}
