package policy

import "errors"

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

// Details is what a Live may answer besides. The released interface can gain no methods.
// Without them, each of these lookups fails, and the rule that needed it says so.
type Details interface {
	// Cluster returns nil if there is none of that name.
	Cluster(name string) (*Member, error)
	// ReferredTo is true for a Secret that some Cluster refers to.
	ReferredTo(secret Reference) (bool, error)
	// BoundTo returns the clusters in which a binding wants a Work: none, if it is terminating or gone.
	// Without a namespace, it is a ClusterResourceBinding.
	BoundTo(namespace, binding string) ([]string, error)
	// Exists is false for an object that is terminating.
	Exists(resource Resource, at Reference) (bool, error)
	// ServiceAccounts names them all, whatever their labels.
	ServiceAccounts(namespace string) ([]string, error)
}

// Fleet is what a Live may answer for the rules on bindings and policies. Without it, each of these lookups fails.
type Fleet interface {
	// MissingClusters returns those of the names whose Cluster is terminating or gone, and the names of all live Clusters.
	// It may take a Cluster for live a moment too long.
	MissingClusters(names []string) (missing, live []string, err error)
	// PolicyIsUnlocked is about a propagation policy. Without a namespace, it is a ClusterPropagationPolicy.
	PolicyIsUnlocked(at Reference) (bool, error)
	HasWorks(namespace string) (bool, error)
}

func fleetOf(live Live) Fleet {
	if fleet, found := live.(Fleet); found {
		return fleet
	}
	return noFleet{}
}

type noFleet struct{}

var errNoFleet = errors.New("the lookups do not implement policy.Fleet")

func (noFleet) MissingClusters([]string) (_, _ []string, _ error) { return nil, nil, errNoFleet }
func (noFleet) PolicyIsUnlocked(Reference) (bool, error)          { return false, errNoFleet }
func (noFleet) HasWorks(string) (bool, error)                     { return false, errNoFleet }

// ChildIndex is a Live that can often tell, without a list, whether Accurate has namespaces directly below one.
type ChildIndex interface {
	// HasChildren takes AccurateParent or AccurateTemplate.
	HasChildren(label, namespace string) (found, known bool)
}

func hasChildren(live Live, label, namespace string) (found, known bool) {
	if index, indexed := live.(ChildIndex); indexed {
		return index.HasChildren(label, namespace)
	}
	return false, false
}

func detailsOf(live Live) Details {
	if details, found := live.(Details); found {
		return details
	}
	return noDetails{}
}

// noDetails fails each lookup. An empty answer would turn a rule off in silence.
type noDetails struct{}

var errNoDetails = errors.New("the lookups do not implement policy.Details")

func (noDetails) Cluster(string) (*Member, error)          { return nil, errNoDetails }
func (noDetails) ReferredTo(Reference) (bool, error)       { return false, errNoDetails }
func (noDetails) BoundTo(string, string) ([]string, error) { return nil, errNoDetails }
func (noDetails) Exists(Resource, Reference) (bool, error) { return false, errNoDetails }
func (noDetails) ServiceAccounts(string) ([]string, error) { return nil, errNoDetails }

// Reference names an object. Namespace is empty for a cluster-scoped one.
type Reference struct{ Namespace, Name string }

// NewClusterMinutes is how long a Cluster counts as New.
const NewClusterMinutes = 3

// Member is the little that the rules read of a Cluster.
type Member struct {
	Name, UID, Created string
	New, Terminating   bool
	// Pull is true for one that has an agent.
	Pull    bool
	Secrets []Reference
	// Settings is nil if the user has given the Cluster none.
	Settings *ClusterSettings
}

// ClusterSettings is what placements select a Cluster by. A join does not bring it back.
// Its JSON form is a merge patch that does.
type ClusterSettings struct {
	Metadata struct {
		Labels map[string]string `json:"labels,omitempty"`
	} `json:"metadata,omitzero"`
	Spec struct {
		Provider string   `json:"provider,omitempty"`
		Region   string   `json:"region,omitempty"`
		Zones    []string `json:"zones,omitempty"`
		Taints   []Taint  `json:"taints,omitempty"`
	} `json:"spec,omitzero"`
}

// Taint is one of a Cluster's.
type Taint struct {
	Key    string `json:"key"`
	Value  string `json:"value,omitempty"`
	Effect string `json:"effect"`
}
