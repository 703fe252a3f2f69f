package rules

import (
	"slices"

	"github.com/karmada-guard/karmada-guard/pkg/karmada"
	"github.com/karmada-guard/karmada-guard/pkg/match"
	"github.com/karmada-guard/karmada-guard/pkg/policy"
)

// UnlabelledCredentials is JoinCredentials for members joined by Karmada 1.10 or older, whose Secrets
// lack SystemLabel. Its condition cannot tell them from ordinary Secrets beside them, so it fails closed only for one with a token.
const UnlabelledCredentials policy.Rule = "unlabelled-join-credentials"

var unlabelledJoinCredentials = rule{
	name:     UnlabelledCredentials,
	requests: when((*policy.Policy).OnControlPlane, workWrites),
	validating: &phase{
		condition: workDeliversFromClusterNamespaceCEL,
		second:    &secondWebhook{suffix: "-token", condition: workDeliversTokenCEL, failClosed: true},
		decide:    judgeCredentials(unlabelledCredentials),
	},
	rights:   func(*policy.Policy) []Right { return May(karmada.Clusters, "get") },
	overlaps: true,
}

func isCustomClusterNamespace(p *policy.Policy, name string) bool {
	return (has(p.Discovered.Cluster, name) || p.Namespaces.Cluster.Matches(name)) && !slices.Contains(neverPropagated, name) && !p.Ignores(name)
}

// isCustomClusterNamespaceCEL tests the variable name.
func isCustomClusterNamespaceCEL(p *policy.Policy) string {
	reserved := func(name string) bool { return slices.Contains(neverPropagated, name) }
	listed := slices.DeleteFunc(slices.Clone(p.Namespaces.Cluster.List()), func(pattern match.Pattern) bool { return reserved(pattern.Text) })
	discovered := slices.DeleteFunc(slices.Clone(p.Discovered.Cluster), reserved)
	return match.Any(match.NewPatterns(listed...).CEL("name").Expression, match.In("name", discovered))
}

// These keep the patterns within the cost limit.
const (
	maxMatchedManifests = 10
	isTooLongCEL        = "size(name) > 63"
)

// isUnlabelledSecretCEL tests the manifest m. fromCEL tests its namespace, as the variable name.
func isUnlabelledSecretCEL(fromCEL string) string {
	return match.All(isSecretCEL, "has(m.metadata.namespace)", match.Not(hasSystemLabelCEL),
		match.Let("name", "m.metadata.namespace", match.All("type(name) == string", fromCEL)))
}

func workDeliversFromClusterNamespaceCEL(p *policy.Policy) string {
	custom := isCustomClusterNamespaceCEL(p)
	if custom == match.False {
		return workIsTooLongToSearchCEL(p)
	}
	mayBeCustom := match.Any(isTooLongCEL, hasMoreManifestsThanCEL(maxMatchedManifests), custom)
	return onlyIfChangedCEL(anyManifestCEL(isUnlabelledSecretCEL(mayBeCustom)))
}

// workDeliversTokenCEL goes by the key under which every join Secret has its token.
func workDeliversTokenCEL(p *policy.Policy) string {
	custom := isCustomClusterNamespaceCEL(p)
	if custom == match.False {
		return match.False
	}
	holdsToken := match.All(match.IsMap("m.data"), "has(m.data.token)", isUnlabelledSecretCEL(match.All(match.Not(isTooLongCEL), custom)))
	return onlyIfChangedCEL(boundedManifestCEL("object", maxMatchedManifests, holdsToken))
}

// workIsTooLongToSearchCEL is needed only where no other condition uses anyManifestCEL, which asks about every long Work.
func workIsTooLongToSearchCEL(p *policy.Policy) string {
	if workHoldsExcludedKeyCEL(p) != match.False {
		return match.False
	}
	return onlyIfChangedCEL(match.All(deliversCEL("object"), hasMoreManifestsThanCEL(maxSearchedManifests)))
}

// unlabelledCredentials returns the manifest that a Cluster refers to or, with an error, the one that could not be judged.
func unlabelledCredentials(p *policy.Policy, work *policy.Object, lookups policy.Lookups) (*policy.Object, error) {
	for i := range work.Manifests {
		if secret := &work.Manifests[i]; secret.IsSecret() && !secret.IsSystemSecret() && isCustomClusterNamespace(p, secret.Namespace) {
			if referred, err := lookups.ReferredTo(secret.Reference()); referred || err != nil {
				return secret, err
			}
		}
	}
	return nil, nil
}
