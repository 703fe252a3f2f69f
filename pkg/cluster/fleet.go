package cluster

import (
	"context"
	"slices"

	"k8s.io/apimachinery/pkg/api/validate/content"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/karmada-guard/karmada-guard/pkg/policy"
)

var _ policy.Fleet = (*lookups)(nil)

// maxConfirmations bounds the lookups for a policy that names many unknown Clusters. One is enough for a warning.
const maxConfirmations = 10

// MissingClusters spares the Cluster API a list for each write of a policy, and for each retry of the scheduler.
func (l *lookups) MissingClusters(names []string) (missing, live []string, err error) {
	if live, err = l.liveClusters(); err != nil {
		return nil, nil, err
	}
	slices.Sort(live)
	for _, name := range names {
		if _, found := slices.BinarySearch(live, name); found {
			continue
		}
		// The cache may have yet to see a join.
		if len(missing) < maxConfirmations && len(content.IsDNS1123Subdomain(name)) == 0 {
			if isLive, err := l.ClusterIsLive(name); err != nil {
				return nil, nil, err
			} else if isLive {
				continue
			}
		}
		missing = append(missing, name)
	}
	return missing, live, nil
}

func (l *lookups) liveClusters() (names []string, err error) {
	if cached := l.client.Cache.Clusters.Current(); cached.Err() == nil {
		for _, cluster := range cached.Items() {
			if !cluster.Terminating {
				names = append(names, cluster.Name)
			}
		}
		return names, nil
	}
	listed, err := l.list(ClusterResource, "", "")
	for _, cluster := range listed {
		if cluster.DeletionTimestamp == nil {
			names = append(names, cluster.Name)
		}
	}
	return names, err
}

func (l *lookups) PolicyIsUnlocked(at policy.Reference) (bool, error) {
	stored, err := l.metadata(PropagationPolicies.For(at.Namespace), at.Namespace, at.Name)
	return stored != nil && stored.Annotations[policy.UnlockAnnotation] == at.Name, err
}

func (l *lookups) HasWorks(namespace string) (bool, error) { return l.hasAny(Works, namespace) }

// hasAny reads the metadata of one object at most.
func (l *lookups) hasAny(resource Resource, namespace string) (bool, error) {
	return ask(l, question{resource: resource, namespace: namespace}, func(ctx context.Context) (bool, error) {
		list, err := l.client.lookups.Resource(resource).Namespace(namespace).List(ctx, metav1.ListOptions{Limit: 1})
		return err == nil && len(list.Items) > 0, err
	})
}
