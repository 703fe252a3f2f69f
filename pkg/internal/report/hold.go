package report

import (
	"encoding/json"

	"github.com/karmada-guard/karmada-guard/pkg/policy"
)

// HeldCluster is the value of policy.HoldAnnotation: what it takes to join the member again as it was.
type HeldCluster struct {
	Pull bool `json:"pull,omitempty"`
	// Namespace is where its join Secrets were.
	Namespace string                  `json:"namespace,omitempty"`
	Settings  *policy.ClusterSettings `json:"settings,omitempty"`
}

// HeldClusterOf takes nil for a Cluster that nobody saw before it went.
func HeldClusterOf(cluster *policy.Member) HeldCluster {
	if cluster == nil {
		return HeldCluster{}
	}
	held := HeldCluster{Pull: cluster.Pull, Settings: cluster.Settings}
	if len(cluster.Secrets) > 0 {
		held.Namespace = cluster.Secrets[0].Namespace
	}
	return held
}

func (h HeldCluster) String() string {
	text, _ := json.Marshal(h) // Strings always encode.
	return string(text)
}

// ParseHeldCluster takes a damaged annotation for an empty one.
func ParseHeldCluster(annotation string) (held HeldCluster) {
	if json.Unmarshal([]byte(annotation), &held) != nil {
		return HeldCluster{}
	}
	return held
}
