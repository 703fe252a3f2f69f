package policy

import "github.com/karmada-guard/karmada-guard/pkg/karmada"

// Lookups answers the questions that a request alone cannot. A rule asks only when its decision depends on the answer.
type Lookups interface {
	// Cluster returns nil if there is none of that name.
	Cluster(name string) (*karmada.Cluster, error)
	// ClusterIsLive is false for a Cluster that is terminating or gone.
	ClusterIsLive(name string) (bool, error)
	// MissingClusters returns those of the names whose Cluster is terminating or gone, and the names of all live Clusters.
	// It may take a Cluster for live a moment too long.
	MissingClusters(names []string) (missing, live []string, err error)
	// JoinedThrough returns the namespaces that a Cluster refers to, allowing a moment for a join to create it.
	JoinedThrough(cluster string) ([]string, error)
	// ReferredTo is true for a Secret that some Cluster refers to.
	ReferredTo(secret karmada.Reference) (bool, error)

	// Binding and Work return nil if there is none. Without a namespace, the binding is a ClusterResourceBinding.
	Binding(at karmada.Reference) (*Object, error)
	Work(at karmada.Reference) (*Object, error)
	// WorksOf returns those that a binding has made for one member.
	WorksOf(binding *Object, member string) ([]*Object, error)
	// PolicyIsUnlocked is about a propagation policy. Without a namespace, it is a ClusterPropagationPolicy.
	PolicyIsUnlocked(at karmada.Reference) (bool, error)
	HasWorks(namespace string) (bool, error)

	// Namespace returns nil if there is none of that name.
	Namespace(name string) (*Object, error)
	// Labelled returns the namespaces that have a label, with any value if value is empty.
	Labelled(key, value string) ([]*Object, error)
	// HasChildren can often tell without a list whether any namespace has that label with this one's name as its value.
	HasChildren(label, namespace string) (found, known bool)
	// SubNamespace and Hierarchy return what a namespace declares to Accurate and to HNC.
	// Without such an object, it declares nothing.
	SubNamespace(parent, name string) (Declaration, error)
	Hierarchy(namespace string) (Declaration, error)
	// Remembered returns the names that the guard's replicas have discovered together.
	Remembered() (Discovered, error)

	// ServiceAccounts names those of a namespace, and SystemAccounts only those with karmada.SystemLabel.
	ServiceAccounts(namespace string) ([]string, error)
	SystemAccounts(namespace string) ([]string, error)
	// Exists is false for an object that is terminating.
	Exists(resource karmada.Resource, at karmada.Reference) (bool, error)

	// Find returns the first few objects of each resource that match, in a fixed order. After an error, it may have some.
	Find(search Search) ([]*Object, error)

	// Err returns the first lookup that failed, whatever the rule made of it.
	Err() error
}
