package inspect

import (
	"cmp"
	"context"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/karmada-guard/karmada-guard/pkg/cluster"
	"github.com/karmada-guard/karmada-guard/pkg/karmada"
)

// affinityGroup is the entry of clusterAffinities by which a binding got its members.
type affinityGroup struct {
	binding karmada.Reference
	members []string
	// observed is the one that the scheduler has noted. It moves on even when the binding's update is refused, and never back.
	name, observed string
}

type groupedPlacement struct {
	Groups []clusterAffinity `json:"clusterAffinities"`
}

type clusterAffinity struct {
	Name          string                `json:"affinityName"`
	ClusterNames  []string              `json:"clusterNames"`
	Exclude       []string              `json:"exclude"`
	LabelSelector *metav1.LabelSelector `json:"labelSelector"`
	FieldSelector struct {
		MatchExpressions []corev1.NodeSelectorRequirement `json:"matchExpressions"`
	} `json:"fieldSelector"`
	Overflow []clusterAffinity `json:"overflowAffinities"`
}

// readAffinityGroups takes, for each binding that has a choice, the first group that admits all its members.
func readAffinityGroups(ctx context.Context, client *cluster.Client, settings map[string]*karmada.ClusterSettings) (groups []affinityGroup, err error) {
	add := func(b *binding[groupedPlacement]) {
		if b.Spec.Placement == nil || len(b.Spec.Placement.Groups) < 2 || b.Metadata.DeletionTimestamp != "" {
			return
		}
		members := b.Spec.Scheduled()
		for _, group := range b.Spec.Placement.Groups {
			if !slices.ContainsFunc(members, func(name string) bool { return !group.admits(name, settings[name]) }) {
				groups = append(groups, affinityGroup{binding: b.reference(), members: members, name: group.Name, observed: b.Status.AffinityName})
				return
			}
		}
	}
	for _, resource := range karmada.Bindings {
		if err := eachAs(ctx, client.Objects(resource), "", add); err != nil {
			return nil, err
		}
	}
	slices.SortFunc(groups, func(a, b affinityGroup) int { return a.binding.Compare(b.binding) })
	return groups, nil
}

func (a clusterAffinity) admits(name string, settings *karmada.ClusterSettings) bool {
	settings = cmp.Or(settings, &karmada.ClusterSettings{})
	if slices.ContainsFunc(a.Overflow, func(overflow clusterAffinity) bool { return overflow.admits(name, settings) }) {
		return true
	}
	if slices.Contains(a.Exclude, name) || len(a.ClusterNames) > 0 && !slices.Contains(a.ClusterNames, name) {
		return false
	}
	fields := map[string][]string{"provider": {settings.Spec.Provider}, "region": {settings.Spec.Region}, "zone": settings.Spec.Zones}
	for _, term := range a.FieldSelector.MatchExpressions {
		isListed := slices.ContainsFunc(fields[term.Key], func(value string) bool { return slices.Contains(term.Values, value) })
		// Karmada takes no other operator than In and NotIn.
		if isListed != (term.Operator == corev1.NodeSelectorOpIn) {
			return false
		}
	}
	selector, err := metav1.LabelSelectorAsSelector(cmp.Or(a.LabelSelector, &metav1.LabelSelector{}))
	return err == nil && selector.Matches(labels.Set(settings.Metadata.Labels))
}
