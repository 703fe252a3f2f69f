package verify

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/karmada-guard/karmada-guard/pkg/cluster"
	"github.com/karmada-guard/karmada-guard/pkg/karmada"
	"github.com/karmada-guard/karmada-guard/pkg/policy"
	"github.com/karmada-guard/karmada-guard/pkg/rules"
)

// maxCandidates bounds the lookups that a probe spends on finding a protected object.
const maxCandidates = 20

// candidates returns objects that a rule may protect.
type candidates func(*verifier, context.Context) ([]*policy.Object, error)

// sampleProbes are those of the simple deletion rules.
func sampleProbes() (all []probe) {
	for _, sample := range rules.Samples() {
		find := func(v *verifier, ctx context.Context) ([]*policy.Object, error) {
			object, err := v.client.Objects(sample.Resource).Get(ctx, sample.Namespace, sample.Name)
			if err != nil {
				return nil, err
			}
			return []*policy.Object{object}, nil
		}
		all = append(all, probe{
			rule:    sample.Rule,
			run:     deleting(sample.Rule, sample.Resource, find, sample.IfPasses),
			rights:  rules.MayNamed(sample.Resource, sample.Name, "get", "delete"),
			looksUp: true,
		})
	}
	return all
}

var joinSecretProbe = probe{
	rule:          rules.JoinSecretDeletion,
	run:           deleting(rules.JoinSecretDeletion, karmada.Secrets, (*verifier).storedJoinSecrets, "no join Secret is protected at present"),
	rights:        rules.May(karmada.Secrets, "get", "delete"),
	looksUp:       true,
	needsClusters: true,
}

var workProbe = probe{
	rule:          rules.WorkDeletion,
	run:           deleting(rules.WorkDeletion, karmada.Works, worksOf(joined), "no Work is protected at present"),
	rights:        rules.May(karmada.Works, "list", "delete"),
	looksUp:       true,
	needsClusters: true,
}

var strippedWorkProbe = probe{
	rule:          rules.StrippedWorkDeletion,
	run:           (*verifier).strippedWork,
	rights:        rules.May(karmada.Works, "list", "delete"),
	needsClusters: true,
}

// strippedWork checks that a move which waits for the guard gets its answer.
func (v *verifier) strippedWork(ctx context.Context) error {
	found, err := worksOf(joined)(v, ctx)
	i := slices.IndexFunc(found, func(work *policy.Object) bool {
		return len(work.Manifests) == 1 && work.Manifests[0].Has(policy.Annotations, policy.StrippedAnnotation)
	})
	if i >= 0 {
		outcome, deleteErr := v.client.Objects(karmada.Works).DryRun().DeleteLikeKarmada(ctx, found[i])
		want := expectation{rule: rules.StrippedWorkDeletion, attempt: "deleting " + found[i].String() + " as a move does", action: policy.Allow}
		err = v.judge(want, outcome, deleteErr)
	}
	return v.conclude(rules.StrippedWorkDeletion, i >= 0, err, "no Work that was tried depends on the guard")
}

var heldSpaceProbe = probe{
	rule:          rules.HeldSpace,
	run:           deleting(rules.HeldSpace, karmada.Namespaces, spacesOf(held), "no member is held at present"),
	needsClusters: true,
}

var heldWorksProbe = probe{
	rule:          rules.HeldWorks,
	run:           deleting(rules.HeldWorks, karmada.Works, worksOf(held), "no Work is held at present"),
	rights:        rules.May(karmada.Works, "list", "delete"),
	needsClusters: true,
}

// deleting makes a probe's run from tryDeletion. none says why there may be nothing to try.
func deleting(rule policy.Rule, resource karmada.Resource, find candidates, none string) func(*verifier, context.Context) error {
	return func(v *verifier, ctx context.Context) error {
		return v.tryDeletion(ctx, rule, cluster.Served{Resource: resource, Version: resource.Version()}, find, none)
	}
}

// tryDeletion takes the first candidate that the rule protects.
func (v *verifier) tryDeletion(ctx context.Context, rule policy.Rule, served cluster.Served, find candidates, none string) error {
	found, err := find(v, ctx)
	i := slices.IndexFunc(found, func(o *policy.Object) bool { return v.protects(ctx, rule, served.Resource, o) })
	if i >= 0 {
		outcome, deleteErr := v.client.ObjectsOf(served).DryRun().Delete(ctx, found[i])
		want := expectation{rule: rule, attempt: "deleting " + found[i].String(), action: rules.ActionOf(v.policy, rule)}
		err = v.judge(want, outcome, deleteErr)
	}
	return v.conclude(rule, i >= 0, err, none)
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

func (v *verifier) protects(ctx context.Context, rule policy.Rule, resource karmada.Resource, o *policy.Object) bool {
	return v.breaks(ctx, rule, policy.Request{Operation: policy.Delete, Resource: resource, Old: o, Named: true, SetsPropagation: true})
}

// breaks is true if the rule would refuse the request, or warn of it.
func (v *verifier) breaks(ctx context.Context, rule policy.Rule, request policy.Request) bool {
	request.Lookups = v.client.Lookups(ctx, cluster.RequestTimeout)
	decision := rules.Validate(v.policy, request)
	v.lookupErr = cmp.Or(v.lookupErr, request.Lookups.Err())
	// A warning without a cause is about a lookup that failed.
	return decision.Rule == rule && decision.Cause != ""
}

func (v *verifier) joinSecrets() (secrets []karmada.Reference) {
	for _, name := range slices.Sorted(maps.Keys(v.snapshot.Clusters)) {
		secrets = append(secrets, v.snapshot.Clusters[name].Secrets...)
	}
	return secrets
}

func (v *verifier) storedJoinSecrets(ctx context.Context) (found []*policy.Object, err error) {
	secrets := v.joinSecrets()
	for _, at := range secrets[:min(len(secrets), maxCandidates)] {
		secret, err := v.client.Objects(karmada.Secrets).MetadataOnly().Get(ctx, at.Namespace, at.Name)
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

// worksOf reads one page of each of the first few execution spaces.
func worksOf(which members) candidates {
	return func(v *verifier, ctx context.Context) (found []*policy.Object, err error) {
		namespaces := v.spaces(which)
		for _, space := range namespaces[:min(len(namespaces), maxCandidates)] {
			err := v.client.Objects(karmada.Works).In(space.Name).Each(ctx, "", func(work *policy.Object) {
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

// members selects those whose Cluster is live, or those whose Cluster was deleted.
type members bool

const joined, held members = false, true

// spaces returns the execution spaces that are locked.
func (v *verifier) spaces(which members) []*policy.Object {
	return slices.DeleteFunc(slices.Clone(v.managed), func(space *policy.Object) bool {
		state := v.policy.HoldState(space, v.snapshot.Clusters[strings.TrimPrefix(space.Name, karmada.ExecutionPrefix)])
		return state == policy.NotHoldable || (state == policy.Joined) != (which == joined)
	})
}

func spacesOf(which members) candidates {
	return func(v *verifier, _ context.Context) ([]*policy.Object, error) { return v.spaces(which), nil }
}
