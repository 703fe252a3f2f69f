package rules

import (
	"regexp"

	"github.com/karmada-guard/karmada-guard/pkg/karmada"
	"github.com/karmada-guard/karmada-guard/pkg/match"
	"github.com/karmada-guard/karmada-guard/pkg/policy"
)

// A CRD's name is its plural, then its group.
var karmadaCRD = regexp.MustCompile(`^[^.]+\..+\.karmada\.io$`)

// simpleDeletions are the rules that can judge a deletion by the object alone.
var simpleDeletions = []deletion{
	// Admission never sees the objects that go with a CRD.
	{
		name:         "crd-deletion",
		setting:      setting{"protection.crds", func(p *policy.Policy) policy.Action { return p.Protection.CRDs }},
		resources:    []karmada.Resource{karmada.CRDs},
		conditionCEL: fixed("oldObject.metadata.name.matches(" + match.Quote(karmadaCRD.String()) + ")"),
		risk: func(_ *policy.Policy, r policy.Request) risk {
			if !karmadaCRD.MatchString(r.Old.Name) {
				return risk{}
			}
			loss := "is Karmada's, and deleting it deletes every object of that kind"
			if r.Old.Name == karmada.WorkCRD {
				loss += ", which removes every propagated object and namespace from every member"
			}
			return risk{loss: loss, wayOut: "to upgrade it, apply the new version over it; " + onPurpose}
		},
		sample:         karmada.Reference{Name: karmada.WorkCRD},
		ifSamplePasses: "the CRD of Works is unlocked or missing",
	},
	// An APIService without a Service belongs to a CRD, and Kubernetes itself deletes it.
	{
		name:      "cluster-api-deletion",
		setting:   setting{"protection.clusterAPI", func(p *policy.Policy) policy.Action { return p.Protection.ClusterAPI }},
		resources: []karmada.Resource{karmada.APIServices},
		conditionCEL: fixed(match.All(
			"oldObject.metadata.name == "+match.Quote(karmada.ClusterAPIService),
			match.IsMap("oldObject.spec"),
			match.IsMap("oldObject.spec.service"),
		)),
		risk: func(_ *policy.Policy, r policy.Request) risk {
			if r.Old.Name != karmada.ClusterAPIService || !r.Old.HasService {
				return risk{}
			}
			return risk{
				loss:   "serves Karmada's Clusters, and without it Karmada neither schedules nor delivers anything",
				wayOut: "to change it, apply the new version over it; " + onPurpose,
			}
		},
		sample:         karmada.Reference{Name: karmada.ClusterAPIService},
		ifSamplePasses: "the APIService is unlocked or missing, or has no Service",
	},
}
