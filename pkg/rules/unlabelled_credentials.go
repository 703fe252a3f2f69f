package rules

import (
	"slices"

	"github.com/karmada-guard/karmada-guard/pkg/karmada"
	"github.com/karmada-guard/karmada-guard/pkg/match"
	"github.com/karmada-guard/karmada-guard/pkg/policy"
)

// UnlabelledCredentials is JoinCredentials for members joined by Karmada 1.10 or older, whose Secrets
// lack SystemLabel. Its condition cannot tell them from ordinary Secrets beside them, so it fails open.
const UnlabelledCredentials policy.Rule = "unlabelled-join-credentials"

var unlabelledJoinCredentials = rule{
	name:       UnlabelledCredentials,
	requests:   when((*policy.Policy).OnControlPlane, workWrites),
	validating: &phase{condition: workDeliversFromClusterNamespaceCEL, decide: judgeCredentials(unlabelledCredentials, passUnknownSecret)},
	rights:     func(*policy.Policy) []Right { return May(karmada.Clusters, "get") },
	overlaps:   true,
}

func isCustomClusterNamespace(p *policy.Policy, name string) bool {
	return (has(p.Discovered.Cluster, name) || p.Namespaces.Cluster.Matches(name)) && !slices.Contains(neverPropagated, name) && !p.Ignores(name)
}

func workDeliversFromClusterNamespaceCEL(p *policy.Policy) string {
	reserved := func(name string) bool { return slices.Contains(neverPropagated, name) }
	listed := slices.DeleteFunc(slices.Clone(p.Namespaces.Cluster.List()), func(pattern match.Pattern) bool { return reserved(pattern.Text) })
	custom := match.Any(match.NewPatterns(listed...).CEL("name").Expression, match.In("name", slices.DeleteFunc(slices.Clone(p.Discovered.Cluster), reserved)))
	if custom == match.False {
		return workIsTooLongToSearchCEL(p)
	}
	// Both sizes keep the patterns within the cost limit.
	from := match.Let("name", "m.metadata.namespace", match.All("type(name) == string", match.Any("size(name) > 63", "size("+manifestsCEL+") > 10", custom)))
	return onlyIfChangedCEL(anyManifestCEL(match.All(isSecretCEL, "has(m.metadata.namespace)", match.Not(hasSystemLabelCEL), from)))
}

// workIsTooLongToSearchCEL is needed only where no other condition uses anyManifestCEL, which asks about every long Work.
func workIsTooLongToSearchCEL(p *policy.Policy) string {
	if workHoldsExcludedKeyCEL(p) != match.False {
		return match.False
	}
	return onlyIfChangedCEL(match.All(deliversCEL("object"), hasMoreManifestsThanCEL(maxSearchedForCredentials)))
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

func passUnknownSecret(secret *policy.Object, err error) policy.Decision {
	return unchecked(secret, "whether a Cluster refers to it", err)
}
