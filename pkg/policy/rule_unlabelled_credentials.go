package policy

import (
	"slices"

	"github.com/karmada-guard/karmada-guard/pkg/internal/cel"
)

// UnlabelledCredentials is JoinCredentials for members joined by Karmada 1.10 or older, whose Secrets
// lack SystemLabel. Its condition cannot tell them from ordinary Secrets beside them, so it fails open.
const UnlabelledCredentials Rule = "unlabelled-join-credentials"

var unlabelledCredentials = rule{
	name:         UnlabelledCredentials,
	requests:     when(onControlPlane, workWrites),
	validating:   &phase{condition: workDeliversFromClusterNamespace, decide: judgeUnlabelledCredentials},
	rights:       func(*Policy) []Right { return may(true, clusters, "get") },
	verifyRights: func(*Policy) []Right { return may(true, WorkResource, "create") },
	overlaps:     true,
}

func (p *Policy) isCustomClusterNamespace(name string) bool {
	return (has(p.Discovered.Cluster, name) || p.Namespaces.Cluster.Matches(name)) && !slices.Contains(neverPropagated, name) && !p.ignores(name)
}

func workDeliversFromClusterNamespace(p *Policy) string {
	reserved := func(name string) bool { return slices.Contains(neverPropagated, name) }
	listed := slices.DeleteFunc(slices.Clone(p.Namespaces.Cluster.List()), func(pattern Pattern) bool { return reserved(pattern.Text) })
	custom := cel.Any(NewPatterns(listed...).match("name").Expression, cel.In("name", slices.DeleteFunc(slices.Clone(p.Discovered.Cluster), reserved)))
	if custom == cel.False {
		return workIsTooLongToSearch(p)
	}
	// Both sizes keep the patterns within the cost limit.
	from := cel.Let("name", "m.metadata.namespace", cel.All("type(name) == string", cel.Any("size(name) > 63", "size("+manifests+") > 10", custom)))
	return onlyIfChanged(anyManifest(cel.All(isSecret, "has(m.metadata.namespace)", cel.Not(hasSystemLabel), from)))
}

// workIsTooLongToSearch is needed only where no other condition uses anyManifest, which asks about every long Work.
func workIsTooLongToSearch(p *Policy) string {
	if workHoldsExcludedKey(p) != cel.False {
		return cel.False
	}
	return onlyIfChanged(cel.All(delivers("object"), hasMoreManifestsThan(maxSearchedForCredentials)))
}

// unlabelledCredentials returns the manifest that a Cluster refers to or, with an error, the one that could not be judged.
func (p *Policy) unlabelledCredentials(work *Object, live Live) (*Object, error) {
	for i := range work.Manifests {
		if secret := &work.Manifests[i]; secret.IsSecret() && !secret.IsSystemSecret() && p.isCustomClusterNamespace(secret.Namespace) {
			if referred, err := detailsOf(live).ReferredTo(Reference{secret.Namespace, secret.Name}); referred || err != nil {
				return secret, err
			}
		}
	}
	return nil, nil
}

func judgeUnlabelledCredentials(p *Policy, r Request) Decision {
	if !outbound(r.Object) || r.SameManifests && outbound(r.Old) {
		return Decision{}
	}
	switch secret, err := p.unlabelledCredentials(r.Object, r.Live); {
	case err != nil:
		return unchecked(secret, "whether a Cluster refers to it", err)
	case secret != nil:
		return refuseCredentials(secret)
	}
	return Decision{}
}
