package karmada

// NewClusterMinutes is how long a Cluster counts as New.
const NewClusterMinutes = 3

// Cluster is the little that the guard reads of one.
type Cluster struct {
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
