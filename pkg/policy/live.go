package policy

// Live answers the questions that a request alone cannot. The policy asks only
// when its decision depends on the answer, and refuses if there is none.
type Live interface {
	// ClusterIsLive is false for a Cluster that is terminating or gone.
	ClusterIsLive(name string) (bool, error)
	// JoinedThrough returns the namespaces that a Cluster refers to, allowing a moment for a join to create it.
	JoinedThrough(cluster string) ([]string, error)
	// SystemAccounts names the namespace's ServiceAccounts that have SystemLabel.
	SystemAccounts(namespace string) ([]string, error)
	// Namespace returns nil if there is none of that name.
	Namespace(name string) (*Object, error)
	// Labelled returns the namespaces that have a label, with any value if value is empty.
	Labelled(key, value string) ([]*Object, error)
	// SubNamespace and Hierarchy return what a namespace declares to Accurate and to HNC.
	// Without such an object, it declares nothing.
	SubNamespace(parent, name string) (Declaration, error)
	Hierarchy(namespace string) (Declaration, error)
	// Remembered returns the names that the guard's replicas have discovered together.
	Remembered() (Discovered, error)
}
