package verify

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/karmada-guard/karmada-guard/pkg/cluster"
	"github.com/karmada-guard/karmada-guard/pkg/policy"
)

// maxCandidates bounds the lookups that a probe spends on finding a protected object.
const maxCandidates = 20

// candidates returns objects that a rule may protect.
type candidates func(context.Context) ([]*policy.Object, error)

// protection tries to delete the first candidate that the rule protects.
func (v *verifier) protection(rule policy.Rule, resource cluster.Resource, find candidates, none string) probe {
	return probe{rule, func(ctx context.Context) error {
		found, err := find(ctx)
		i := slices.IndexFunc(found, func(o *policy.Object) bool { return v.protects(ctx, rule, resource, o) })
		if i >= 0 {
			outcome, deleteErr := v.client.Objects(resource).DryRun().Delete(ctx, found[i])
			err = v.judge(expectation{rule: rule, attempt: "deleting " + found[i].String(), action: v.policy.ActionOf(rule)}, outcome, deleteErr)
		}
		return v.conclude(rule, i >= 0, err, none)
	}}
}

// conclude records why a probe that looked for an object has no result, if it has none.
func (v *verifier) conclude(rule policy.Rule, tried bool, err error, none string) error {
	switch {
	// A user without the rights for one probe can still run the others.
	case apierrors.IsForbidden(err):
		v.unknown(rule, "", err)
	case err != nil && !apierrors.IsNotFound(err):
		return err
	case !tried && v.lookupErr != nil:
		v.unknown(rule, "a lookup failed", v.lookupErr)
	case !tried || err != nil:
		v.skip(rule, none)
	}
	return nil
}

func (v *verifier) protects(ctx context.Context, rule policy.Rule, resource cluster.Resource, o *policy.Object) bool {
	return v.breaks(ctx, rule, policy.Request{Operation: policy.Delete, Resource: cluster.Unversioned(resource), Old: o})
}

// breaks is true if the rule would refuse the request, or warn of it.
func (v *verifier) breaks(ctx context.Context, rule policy.Rule, request policy.Request) bool {
	request.Live = v.client.Live(ctx, cluster.RequestTimeout)
	decision := v.policy.Validate(request)
	if lookups, reports := request.Live.(interface{ Err() error }); reports {
		v.lookupErr = cmp.Or(v.lookupErr, lookups.Err())
	}
	// A warning without a cause is about a lookup that failed.
	return decision.Rule == rule && decision.Cause != ""
}

func (v *verifier) named(resource cluster.Resource, name string) candidates {
	return func(ctx context.Context) ([]*policy.Object, error) {
		object, err := v.client.Objects(resource).Get(ctx, "", name)
		if err != nil {
			return nil, err
		}
		return []*policy.Object{object}, nil
	}
}

func (v *verifier) joinSecrets() (secrets []policy.Reference) {
	for _, name := range slices.Sorted(maps.Keys(v.snapshot.Clusters)) {
		secrets = append(secrets, v.snapshot.Clusters[name].Secrets...)
	}
	return secrets
}

func (v *verifier) storedJoinSecrets(ctx context.Context) (found []*policy.Object, err error) {
	secrets := v.joinSecrets()
	for _, at := range secrets[:min(len(secrets), maxCandidates)] {
		secret, err := v.client.Objects(cluster.V1(policy.SecretResource)).MetadataOnly().Get(ctx, at.Namespace, at.Name)
		if err == nil {
			secret.Kind = "Secret"
			found = append(found, secret)
		} else if !apierrors.IsNotFound(err) {
			return nil, err
		}
	}
	return found, nil
}

var errEnough = errors.New("one page is enough")

// worksIn reads one page of each of the first few execution spaces.
func (v *verifier) worksIn(spaces candidates) candidates {
	return func(ctx context.Context) (found []*policy.Object, err error) {
		namespaces, _ := spaces(ctx) // They have been listed already.
		for _, space := range namespaces[:min(len(namespaces), maxCandidates)] {
			err := v.client.Objects(cluster.Works).In(space.Name).Each(ctx, "", func(work *policy.Object) {
				if len(found) < maxCandidates && !work.Terminating && !work.Suspended {
					found = append(found, work)
				}
			}, func() error { return errEnough })
			if !errors.Is(err, errEnough) {
				return nil, err
			}
			if len(found) == maxCandidates {
				break
			}
		}
		return found, nil
	}
}

func (v *verifier) held(space *policy.Object) bool {
	member := v.snapshot.Clusters[space.Name[len(policy.ExecutionPrefix):]]
	return member == nil || member.Terminating || space.Has(policy.Annotations, policy.HoldAnnotation)
}

// spaces returns the locked execution spaces of deleted Clusters, or of live ones.
func (v *verifier) spaces(held bool) candidates {
	return func(context.Context) ([]*policy.Object, error) {
		return slices.DeleteFunc(slices.Clone(v.managed), func(namespace *policy.Object) bool {
			return !strings.HasPrefix(namespace.Name, policy.ExecutionPrefix) || namespace.Unlocked() || v.held(namespace) != held
		}), nil
	}
}

func (v *verifier) unlabelledCredentials(ctx context.Context) error {
	for _, at := range v.joinSecrets() {
		work := &policy.Object{Manifests: []policy.Object{{Kind: "Secret", Namespace: at.Namespace, Name: at.Name}}}
		secret, _ := v.policy.DeliveredCredentials(work, policy.State{Clusters: v.snapshot.Clusters}) // A State never fails.
		if secret != nil {
			return v.tryWork(ctx, expectation{rule: policy.UnlabelledCredentials, attempt: fmt.Sprintf("propagating %s without its label", secret), action: policy.Deny},
				"Secret", metadata{Namespace: at.Namespace, Name: at.Name})
		}
	}
	v.skip(policy.UnlabelledCredentials, "no Cluster has its Secrets in a custom namespace")
	return nil
}
