package decode

import "encoding/json"

type target struct {
	Name string `json:"name"`
}

// BoundTo reads a binding, and returns the clusters in which Karmada keeps a Work for it.
func BoundTo(data []byte) (clusters []string, err error) {
	var binding struct {
		Metadata struct {
			DeletionTimestamp string `json:"deletionTimestamp"`
		} `json:"metadata"`
		Spec struct {
			Clusters   []target `json:"clusters"`
			RequiredBy []struct {
				Clusters []target `json:"clusters"`
			} `json:"requiredBy"`
			Evictions []struct {
				FromCluster string `json:"fromCluster"`
				PurgeMode   string `json:"purgeMode"`
			} `json:"gracefulEvictionTasks"`
		} `json:"spec"`
	}
	if err := json.Unmarshal(data, &binding); err != nil || binding.Metadata.DeletionTimestamp != "" {
		return nil, err
	}
	targets := binding.Spec.Clusters
	for _, other := range binding.Spec.RequiredBy {
		targets = append(targets, other.Clusters...)
	}
	for _, eviction := range binding.Spec.Evictions {
		if eviction.PurgeMode != "Directly" {
			targets = append(targets, target{eviction.FromCluster})
		}
	}
	for _, cluster := range targets {
		clusters = append(clusters, cluster.Name)
	}
	return clusters, nil
}
