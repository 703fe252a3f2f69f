package policy

import (
	"encoding/json"

	"github.com/karmada-guard/karmada-guard/pkg/karmada"
)

// HoldAnnotation is on the execution space of a held member. The leader writes it when the Cluster is deleted,
// and removes it when the hold ends. It is the last known state, and holds what the way back must restore.
const HoldAnnotation = "karmada-guard.io/held-cluster"

// HoldState is how a member stands for protection.members.
type HoldState int

const (
	// NotHoldable is for a namespace that is no execution space, or is terminating or unlocked.
	NotHoldable HoldState = iota
	// Joined is a member with a live Cluster.
	Joined
	// ClusterMissing has no record of a hold, so its Cluster may be gone or yet to be made.
	ClusterMissing
	// ClusterTerminating is held, though the leader has yet to record that.
	ClusterTerminating
	// Held has a record, and no live Cluster.
	Held
	// Rejoined has a record and a live Cluster. It stays held while that Cluster is new.
	Rejoined
)

// IsHeld is true from the Cluster's deletion until the hold ends.
func (s HoldState) IsHeld() bool { return s == ClusterTerminating || s == Held || s == Rejoined }

// HoldsMembers is false under Warn, which only says what a hold would refuse.
func (p *Policy) HoldsMembers() bool { return p.OnControlPlane() && p.Protection.Members == Deny }

// HoldState takes nil for a Cluster that is gone or unknown. It is the state that the member has if HoldsMembers is true.
func (p *Policy) HoldState(space *Object, cluster *karmada.Cluster) HoldState {
	isLive := cluster != nil && !cluster.Terminating
	switch isRecorded := space.Has(Annotations, HoldAnnotation); {
	case !p.IsExecutionSpace(space.Name) || space.Terminating || space.Unlocked():
		return NotHoldable
	case isRecorded && isLive:
		return Rejoined
	case isRecorded:
		return Held
	case isLive:
		return Joined
	case cluster == nil:
		return ClusterMissing
	}
	return ClusterTerminating
}

// HeldCluster is the value of HoldAnnotation: what it takes to join the member again as it was.
type HeldCluster struct {
	Pull bool `json:"pull,omitempty"`
	// Namespace is where its join Secrets were.
	Namespace string                   `json:"namespace,omitempty"`
	Settings  *karmada.ClusterSettings `json:"settings,omitempty"`
}

// HeldClusterOf takes nil for a Cluster that nobody saw before it went.
func HeldClusterOf(cluster *karmada.Cluster) HeldCluster {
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
