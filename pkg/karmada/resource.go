// Package karmada has the names, resources and fields that the guard reads: Karmada's own,
// and those of Kubernetes, Accurate and HNC.
package karmada

import (
	"cmp"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"
)

// Resource names a kind of API object. It has no version, so that any two requests for it compare equal.
type Resource struct {
	Group, Name string
}

// AnyNamespaced stands for every resource whose objects are in a namespace.
var AnyNamespaced = Resource{"*", "*"}

// Kubernetes' resources.
var (
	Namespaces          = Resource{Name: "namespaces"}
	Secrets             = Resource{Name: "secrets"}
	ConfigMaps          = Resource{Name: "configmaps"}
	Claims              = Resource{Name: "persistentvolumeclaims"}
	ServiceAccounts     = Resource{Name: "serviceaccounts"}
	Services            = Resource{Name: "services"}
	Events              = Resource{Name: "events"}
	Deployments         = Resource{"apps", "deployments"}
	Leases              = Resource{"coordination.k8s.io", "leases"}
	ClusterRoleBindings = Resource{"rbac.authorization.k8s.io", "clusterrolebindings"}
	CRDs                = Resource{"apiextensions.k8s.io", "customresourcedefinitions"}
	APIServices         = Resource{"apiregistration.k8s.io", "apiservices"}

	MutatingConfigurations   = Resource{"admissionregistration.k8s.io", "mutatingwebhookconfigurations"}
	ValidatingConfigurations = Resource{"admissionregistration.k8s.io", "validatingwebhookconfigurations"}
	AdmissionPolicies        = Resource{"admissionregistration.k8s.io", "validatingadmissionpolicies"}
	AdmissionPolicyBindings  = Resource{"admissionregistration.k8s.io", "validatingadmissionpolicybindings"}
)

// Karmada's resources.
var (
	Clusters                   = Resource{"cluster.karmada.io", "clusters"}
	Works                      = Resource{"work.karmada.io", "works"}
	ResourceBindings           = Resource{"work.karmada.io", "resourcebindings"}
	ClusterResourceBindings    = Resource{"work.karmada.io", "clusterresourcebindings"}
	PropagationPolicies        = Resource{"policy.karmada.io", "propagationpolicies"}
	ClusterPropagationPolicies = Resource{"policy.karmada.io", "clusterpropagationpolicies"}
	OverridePolicies           = Resource{"policy.karmada.io", "overridepolicies"}
	ClusterOverridePolicies    = Resource{"policy.karmada.io", "clusteroverridepolicies"}

	Bindings = Pair{ResourceBindings, ClusterResourceBindings}
	Policies = Pair{PropagationPolicies, ClusterPropagationPolicies}
)

// Accurate makes a sub-namespace from a SubNamespace in its parent, and HNC from an anchor.
var (
	SubNamespaces = Resource{"accurate.cybozu.com", "subnamespaces"}
	Anchors       = Resource{"hnc.x-k8s.io", "subnamespaceanchors"}
	Hierarchies   = Resource{"hnc.x-k8s.io", "hierarchyconfigurations"}
)

// versions holds those that are not v1.
var versions = map[Resource]string{
	Clusters:                   "v1alpha1",
	Works:                      "v1alpha1",
	ResourceBindings:           "v1alpha2",
	ClusterResourceBindings:    "v1alpha2",
	PropagationPolicies:        "v1alpha1",
	ClusterPropagationPolicies: "v1alpha1",
	OverridePolicies:           "v1alpha1",
	ClusterOverridePolicies:    "v1alpha1",
	SubNamespaces:              "v2",
	Anchors:                    "v1alpha2",
	Hierarchies:                "v1alpha2",
}

// Version is for the resources above. For one that a user names, ask the API server.
func (r Resource) Version() string { return cmp.Or(versions[r], "v1") }

// GVR is the resource at its Version, as client-go takes it.
func (r Resource) GVR() schema.GroupVersionResource {
	return schema.GroupVersionResource{Group: r.Group, Version: r.Version(), Resource: r.Name}
}

// APIVersion is that of its objects.
func (r Resource) APIVersion() string { return r.GVR().GroupVersion().String() }

// String is the name that kubectl takes, such as "works.work.karmada.io".
func (r Resource) String() string { return r.GVR().GroupResource().String() }

// ParseResource is the reverse of String. A CRD has such a name too.
func ParseResource(name string) Resource {
	resource := schema.ParseGroupResource(name)
	return Resource{resource.Group, resource.Resource}
}

// ClusterScoped holds the well-known resources whose objects are in no namespace.
var ClusterScoped = []Resource{
	CRDs, APIServices, ClusterRoleBindings, AdmissionPolicies, AdmissionPolicyBindings,
	ClusterPropagationPolicies, ClusterOverridePolicies,
	{Name: "nodes"},
	{Name: "persistentvolumes"},
	{"rbac.authorization.k8s.io", "clusterroles"},
	{"scheduling.k8s.io", "priorityclasses"},
	{"storage.k8s.io", "storageclasses"},
}

// Pair is a namespaced resource, and then its cluster-scoped twin.
type Pair [2]Resource

// For returns the resource of an object in that namespace, or in none.
func (p Pair) For(namespace string) Resource {
	if namespace == "" {
		return p[1]
	}
	return p[0]
}

// Reference names an object. Namespace is empty for a cluster-scoped one.
type Reference struct{ Namespace, Name string }

// Compare sorts by namespace, and then by name.
func (r Reference) Compare(other Reference) int {
	return cmp.Or(cmp.Compare(r.Namespace, other.Namespace), cmp.Compare(r.Name, other.Name))
}

// ResourcesFor guesses, for a kind that no API server can be asked about. A CRD chooses its own plural,
// so this returns each regular one.
func ResourcesFor(group, kind string) (guesses []Resource) {
	singular := strings.ToLower(kind)
	plurals := []string{singular + "s", singular + "es", singular}
	if stem, found := strings.CutSuffix(singular, "y"); found {
		plurals = append(plurals, stem+"ies")
	}
	for _, plural := range plurals {
		guesses = append(guesses, Resource{group, plural})
	}
	return guesses
}
