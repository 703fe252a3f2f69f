package inspect

import (
	"context"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/karmada-guard/karmada-guard/pkg/karmada"
	"github.com/karmada-guard/karmada-guard/pkg/policy"
	"github.com/karmada-guard/karmada-guard/pkg/rules"
)

var _ = register(topic[[]apiObject]{
	order:   130,
	what:    "the unlocks on CRDs and the APIService",
	applies: onControlPlane,
	read:    readUnlockedAPIs,
	checks:  checks[[]apiObject]{{"unlocked", inBoth, unlockedAPIs}},
})

var _ = register(topic[none]{
	order:      140,
	namespaced: true,
	checks:     checks[none]{{"unlocked", inBoth, unlockedNamespaces}},
})

type apiObject struct {
	resource karmada.Resource
	*policy.Object
}

func readUnlockedAPIs(ctx context.Context, s *Snapshot) (unlocked []apiObject, _ error) {
	keep := func(resource karmada.Resource, o *policy.Object) {
		if o.Unlocked() {
			unlocked = append(unlocked, apiObject{resource, o})
		}
	}
	err := s.client.Objects(karmada.CRDs).MetadataOnly().Each(ctx, "", func(crd *policy.Object) {
		crd.Kind = "CustomResourceDefinition"
		keep(karmada.CRDs, crd)
	}, nextPage)
	if err != nil {
		return nil, err
	}
	apiService, err := s.client.Objects(karmada.APIServices).Get(ctx, "", karmada.ClusterAPIService)
	if err == nil {
		keep(karmada.APIServices, apiService)
	} else if !apierrors.IsNotFound(err) {
		return nil, err
	}
	return unlocked, nil
}

func unlockedAPIs(s *Snapshot, unlocked []apiObject) (found findings) {
	for _, o := range unlocked {
		// Those of protection.objects have a check of their own.
		if _, isListed := rules.ProtectsObject(s.Policy, o.resource, o.Object); !isListed {
			found = append(found, s.unlocked(o.resource, o.Object)...)
		}
	}
	return found
}

func unlockedNamespaces(s *Snapshot, _ none) (found findings) {
	for _, namespace := range s.Namespaces {
		found = append(found, s.unlocked(karmada.Namespaces, namespace)...)
	}
	return found
}

// unlocked reports an object that is protected but for its unlock.
func (s *Snapshot) unlocked(resource karmada.Resource, o *policy.Object) findings {
	if !o.Unlocked() {
		return nil
	}
	var lookups policy.Lookups = s.State
	// A Work needs its binding, a namespace on a member its accounts, and a namespace or a CRD its listed objects.
	mayHoldListed := listsObjects(s) && (resource == karmada.Namespaces || resource == karmada.CRDs)
	if resource == karmada.Works || s.Clusters == nil || mayHoldListed {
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
