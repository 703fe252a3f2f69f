package policy

import "github.com/karmada-guard/karmada-guard/pkg/internal/cel"

// ClusterAPIDeletion refuses to delete the APIService behind Karmada's Clusters.
const ClusterAPIDeletion Rule = "cluster-api-deletion"

// ClusterAPIService is registered by every Karmada installer, for a Service in the install namespace.
const ClusterAPIService = "v1alpha1.cluster.karmada.io"

// APIServiceResource is the aggregator's APIService.
var APIServiceResource = Resource{Group: "apiregistration.k8s.io", Name: "apiservices"}

var protectClusterAPI = setting{"protection.clusterAPI", func(p *Policy) Action { return p.Protection.ClusterAPI }}

var clusterAPIDeletion = rule{
	name:       ClusterAPIDeletion,
	setting:    protectClusterAPI,
	requests:   protectClusterAPI.covers(APIServiceResource, "v1"),
	validating: whileLocked(isClusterAPIService, protectClusterAPI.denies, judgeClusterAPIDeletion),
	verifyRights: func(*Policy) []Right {
		return []Right{{Resource: APIServiceResource, Name: ClusterAPIService, Verbs: []string{"get", "delete"}}}
	},
}

func isClusterAPIService(*Policy) string {
	return cel.All(
		"oldObject.metadata.name == "+cel.Quote(ClusterAPIService),
		cel.IsMap("oldObject.spec"),
		cel.IsMap("oldObject.spec.service"),
	)
}

func judgeClusterAPIDeletion(p *Policy, r Request) Decision {
	// One without a Service belongs to a CRD, and Kubernetes itself deletes it.
	if r.Old.Name != ClusterAPIService || !r.Old.HasService {
		return Decision{}
	}
	return protectClusterAPI.protect(p, r, risk{
		loss:   "serves Karmada's Clusters, and without it Karmada neither schedules nor delivers anything",
		wayOut: "to change it, apply the new version over it; " + onPurpose,
	})
}
