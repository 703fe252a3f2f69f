package cluster

import (
	"context"
	"slices"
	"strings"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/validate/content"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/karmada-guard/karmada-guard/pkg/decode"
	"github.com/karmada-guard/karmada-guard/pkg/karmada"
	"github.com/karmada-guard/karmada-guard/pkg/policy"
)

func (l *lookups) ClusterIsLive(name string) (bool, error) {
	cluster, err := l.metadata(karmada.Clusters, "", name)
	return cluster != nil && cluster.DeletionTimestamp == nil, err
}

func (l *lookups) JoinedThrough(name string) ([]string, error) {
	// karmadactl was seen to create the Cluster 50 ms after its Secrets.
	const maxPauses, pause = 4, 200 * time.Millisecond
	for {
		cluster, err := ask(l, question{resource: karmada.Clusters, name: name}, func(ctx context.Context) (*unstructured.Unstructured, error) {
			return l.client.Dynamic.Resource(karmada.Clusters.GVR()).Get(ctx, name, metav1.GetOptions{})
		})
		switch {
		case err == nil:
			return SecretNamespaces(l.client.clusterOf(cluster)), nil
		case isGone(err, name) && l.pauses < maxPauses:
			l.pauses++
			time.Sleep(pause)
		// Without the Cluster API, no join can be under way.
		case apierrors.IsNotFound(err):
			return nil, nil
		default:
			return nil, err
		}
	}
}

func (l *lookups) Cluster(name string) (*karmada.Cluster, error) {
	return read(l, karmada.Clusters, "", name, func(body []byte) (*karmada.Cluster, error) {
		var cluster unstructured.Unstructured
		if err := cluster.UnmarshalJSON(body); err != nil {
			return nil, err
		}
		return l.client.clusterOf(&cluster), nil
	})
}

func (l *lookups) ReferredTo(secret karmada.Reference) (bool, error) {
	// A join names its Secrets after the Cluster. Only the cache knows of other names.
	candidates := []string{secret.Name, strings.TrimSuffix(secret.Name, "-impersonator")}
	for _, cluster := range l.client.Cache.Clusters.Items() {
		if slices.Contains(cluster.Secrets, secret) {
			candidates = append(candidates, cluster.Name)
		}
	}
	for _, name := range slices.Backward(slices.Compact(candidates)) {
		if cluster, err := l.Cluster(name); err != nil || cluster != nil && slices.Contains(cluster.Secrets, secret) {
			return err == nil, err
		}
	}
	return false, nil
}

func (l *lookups) Binding(at karmada.Reference) (*policy.Object, error) {
	return read(l, karmada.Bindings.For(at.Namespace), at.Namespace, at.Name, decode.Object)
}

func (l *lookups) Work(at karmada.Reference) (*policy.Object, error) {
	return read(l, karmada.Works, at.Namespace, at.Name, decode.Object)
}

func (l *lookups) WorksOf(binding *policy.Object, member string) ([]*policy.Object, error) {
	key := karmada.BindingLabels[0]
	if binding.Namespace == "" {
		key = karmada.BindingLabels[1]
	}
	q := question{
		resource: karmada.Works, namespace: karmada.ExecutionPrefix + member, selector: labels.Set{key: binding.Labels[key]}.String(), whole: true,
	}
	return ask(l, q, func(ctx context.Context) (found []*policy.Object, err error) {
		add := func(work *policy.Object) { found = append(found, work) }
		err = l.client.Objects(karmada.Works).In(q.namespace).Each(ctx, q.selector, add, func() error { return nil })
		return found, err
	})
}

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
	if cached := l.client.Cache.Clusters; cached.Err() == nil {
		for _, cluster := range cached.Items() {
			if !cluster.Terminating {
				names = append(names, cluster.Name)
			}
		}
		return names, nil
	}
	listed, err := l.list(karmada.Clusters, "", "")
	for _, cluster := range listed {
		if cluster.DeletionTimestamp == nil {
			names = append(names, cluster.Name)
		}
	}
	return names, err
}

func (l *lookups) PolicyIsUnlocked(at karmada.Reference) (bool, error) {
	stored, err := l.metadata(karmada.Policies.For(at.Namespace), at.Namespace, at.Name)
	return stored != nil && stored.Annotations[policy.UnlockAnnotation] == at.Name, err
}

func (l *lookups) HasWorks(namespace string) (bool, error) { return l.hasAny(karmada.Works, namespace) }
